//! A page with no script. Each function is a listing with its jumps drawn in the margin, and each
//! quotation links to the whole source file further down.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{Result, Write};

use html_escape::encode_safe as escape;
use keelback_diagnostics::Sources;
use keelback_ir::FuncId;

use crate::place::Place;
use crate::view::{Row, View};

/// In pixels. The style sheet gives each row the same height.
const ROW: usize = 20;
const LANE: usize = 7;
/// Further jumps share the outermost lane.
const MAX_LANES: usize = 12;

struct Page<'a> {
    out: &'a mut String,
    sources: &'a Sources,
    shown: BTreeSet<FuncId>,
    /// The files that have been linked to, each with its number.
    files: BTreeMap<String, usize>,
}

pub fn write(out: &mut String, views: &[View], sources: &Sources, title: &str) -> Result {
    let (title, style) = (escape(title), include_str!("style.css"));
    write!(
        out,
        "<!doctype html>\n<html lang=en><meta charset=utf-8>\n\
         <meta name=viewport content='width=device-width, initial-scale=1'>\n\
         <meta http-equiv=Content-Security-Policy \
         content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{title}</title><style>\n{style}</style>\n<h1>{title}</h1>\n"
    )?;
    let shown = views.iter().map(|view| view.id).collect();
    let mut page = Page { out, sources, shown, files: BTreeMap::new() };
    let is_open = views.len() <= 3;
    let (mut own, library): (Vec<_>, Vec<_>) = views.iter().partition(|it| it.start().is_some());
    own.sort_by_key(|view| view.start());
    own.iter().try_for_each(|view| page.function(view, is_open))?;
    if !library.is_empty() {
        writeln!(page.out, "<h2>From the library</h2>")?;
    }
    library.iter().try_for_each(|view| page.function(view, is_open))?;
    page.files()
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Page<'_> {
    fn function(&mut self, view: &View, is_open: bool) -> Result {
        let rows = || view.blocks.iter().flat_map(|block| &block.rows);
        let counts = [
            counted(rows().filter(|row| matches!(row, Row::Code { .. })).count(), "operation"),
            counted(view.blocks.iter().filter(|block| block.is_loop_head).count(), "loop"),
            counted(rows().filter(|row| matches!(row, Row::Reason { .. })).count(), "allocation"),
        ];
        let open = if is_open { " open" } else { "" };
        let details = view.start().map(Place::to_string).into_iter().chain(counts);
        let details = Vec::from_iter(details).join(" · ");
        let (name, details, id) = (escape(&view.name), escape(&details), view.id);
        writeln!(
            self.out,
            "<details{open}><summary><b>{name}</b> <small>{details}</small></summary>"
        )?;
        writeln!(self.out, "<p id={id}>{}</p><div class=graph>", escape(&view.header))?;
        self.jumps(view)?;
        writeln!(self.out, "<div class=blocks>")?;
        for block in &view.blocks {
            let (depth, cold) = (block.depth.min(3), if block.is_cold { " cold" } else { "" });
            writeln!(self.out, "<section id={id}-{} class='depth{depth}{cold}'>", block.id)?;
            write!(
                self.out,
                "<div><b>{}</b> <small>{}</small>",
                escape(&block.label),
                block.remarks()
            )?;
            let targets: BTreeSet<_> =
                block.edges.iter().map(|it| view.blocks[it.target].id).collect();
            writeln!(self.out, "</div>")?;
            for (index, row) in block.rows.iter().enumerate() {
                self.row(row)?;
                if index + 1 == block.rows.len() {
                    for target in &targets {
                        write!(self.out, " <a href='#{id}-{target}'>→{target}</a>")?;
                    }
                }
                writeln!(self.out, "</div>")?;
            }
            writeln!(self.out, "</section>")?;
        }
        writeln!(self.out, "</div></div></details>")
    }

    /// Leaves the row's element open.
    fn row(&mut self, row: &Row) -> Result {
        match row {
            Row::Source(place) => {
                let link = self.link(place);
                write!(
                    self.out,
                    "<div class=source>  {link}  {}",
                    escape(place.quote(self.sources))
                )
            }
            Row::Code { text, callee: Some(callee) } if self.shown.contains(callee) => {
                write!(self.out, "<div>    <a href='#{callee}'>{}</a>", escape(text))
            }
            Row::Code { text, .. } => write!(self.out, "<div>    {}", escape(text)),
            Row::Reason { text, place } => {
                let link = place.as_ref().map(|place| self.link(place)).unwrap_or_default();
                write!(
                    self.out,
                    "<div class=reason>      ↳ {} {link}",
                    escape(&text.replace(char::is_control, " "))
                )
            }
        }
    }

    fn link(&mut self, place: &Place) -> String {
        let count = self.files.len();
        let number = *self.files.entry(place.file.to_string()).or_insert(count);
        format!("<a href='#s{number}-{}'>{}</a>", place.line, escape(&place.to_string()))
    }

    /// Shorter jumps get the inner lanes. One to the next block needs no line.
    fn jumps(&mut self, view: &View) -> Result {
        let mut tops = vec![0];
        view.blocks.iter().for_each(|block| tops.push(tops[tops.len() - 1] + 1 + block.rows.len()));
        let mut jumps = BTreeSet::new();
        for (rank, block) in view.blocks.iter().enumerate() {
            let ends = block
                .edges
                .iter()
                .filter(|it| it.target != rank + 1)
                .map(|it| (tops[rank + 1] - 1, tops[it.target]));
            jumps.extend(ends.map(|(from, to)| (from.abs_diff(to), from, to)));
        }
        let mut lanes: Vec<BTreeMap<usize, usize>> = vec![BTreeMap::new(); MAX_LANES];
        let mut place = |(_, from, to): (usize, usize, usize)| {
            let (top, bottom) = (from.min(to), from.max(to));
            let is_free = |lane: &BTreeMap<_, _>| {
                lane.range(..=bottom).next_back().is_none_or(|(_, &end)| end < top)
            };
            let lane = lanes.iter().position(is_free).unwrap_or(MAX_LANES - 1);
            lanes[lane].insert(top, bottom);
            (lane, from, to)
        };
        let jumps: Vec<_> = jumps.into_iter().map(&mut place).collect();
        let width = (jumps.iter().map(|jump| jump.0).max().unwrap_or(0) + 3) * LANE;
        writeln!(
            self.out,
            "<svg width={width} height={} aria-hidden=true>",
            tops[tops.len() - 1] * ROW
        )?;
        for (lane, from, to) in jumps {
            let (x, class) = (width - (lane + 2) * LANE, if to <= from { "back" } else { "forth" });
            let [from, to] = [from, to].map(|row| row * ROW + ROW / 2);
            writeln!(
                self.out,
                "<path class={class} d='M{width} {from}H{x}V{to}H{width}m-5 -3l5 3l-5 3'/>"
            )?;
        }
        writeln!(self.out, "</svg>")
    }

    fn files(&mut self) -> Result {
        writeln!(self.out, "<h2>Source</h2>")?;
        for (file, number) in &self.files {
            writeln!(self.out, "<details><summary>{}</summary><ol>", escape(file))?;
            for (line, text) in (1..).zip(self.sources.lines(file)) {
                writeln!(self.out, "<li id=s{number}-{line}>{}</li>", escape(text))?;
            }
            writeln!(self.out, "</ol></details>")?;
        }
        Ok(())
    }
}
