//! One digraph, with a cluster for each function.

use std::fmt::{Result, Write};

use keelback_diagnostics::Sources;

use crate::view::View;

/// Graphviz refuses very wide nodes, and a long switch shows its cases on its edges anyway.
const MAX_WIDTH: usize = 120;

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars().take(MAX_WIDTH) {
        match character {
            '"' | '\\' => escaped.extend(['\\', character]),
            '&' => escaped.push_str("&amp;"),
            _ => escaped.push(if character.is_control() { ' ' } else { character }),
        }
    }
    escaped + if text.chars().count() > MAX_WIDTH { "…" } else { "" }
}

pub fn write(out: &mut String, views: &[View], sources: &Sources) -> Result {
    writeln!(out, "digraph program {{")?;
    writeln!(out, "  fontname=monospace; edge [fontname=monospace];")?;
    writeln!(out, "  node [shape=box, style=filled, fillcolor=white, fontname=monospace];")?;
    for View { id, header, blocks, .. } in views {
        writeln!(out, "  subgraph cluster_{id} {{\n    label=\"{}\";", escape(header))?;
        for (rank, block) in blocks.iter().enumerate() {
            let title = format!("{}  {}", block.label, block.remarks());
            let rows = block.rows.iter().map(|row| row.plain(sources));
            let lines = [title.trim_end().into()].into_iter().chain(rows);
            let label: String = lines.map(|line| escape(&line) + "\\l").collect();
            let look = match (block.is_cold, block.is_loop_head, block.depth) {
                (true, ..) => ", color=gray50, fontcolor=gray40",
                (_, true, _) => ", fillcolor=lightblue1, penwidth=2",
                (_, _, 1..) => ", fillcolor=aliceblue",
                _ => "",
            };
            writeln!(out, "    {id}_{} [label=\"{label}\"{look}];", block.id)?;
            for edge in &block.edges {
                let look = if edge.target <= rank { ", color=blue, penwidth=2" } else { "" };
                let (source, target) = (block.id, blocks[edge.target].id);
                writeln!(
                    out,
                    "    {id}_{source} -> {id}_{target} [label=\"{}\"{look}];",
                    edge.label
                )?;
            }
        }
        writeln!(out, "  }}")?;
    }
    writeln!(out, "}}")
}
