//! The report as one page, with no scripts and nothing to fetch.

use std::fmt::{self, Display, Formatter};

use html_escape::encode_text as escape;
use keelback_diagnostics::Sources;
use rustc_hash::FxHashSet;

use crate::advice::advise;
use crate::numbers::{count, duration, percent};
use crate::profile::{ACTIVITIES, Exit, Profile, Source, Tree, Unit};

/// A browser is slow with more, so only the busiest traces are listed in full.
const MAX_LISTED_OPS: usize = 20_000;
const MAX_LOOPS: usize = 200;
const MAX_BRIDGES: usize = 100;
const MAX_ADVICE: usize = 100;
/// The rest is folded, so that the loops are near.
const OPEN_ADVICE: usize = 4;
/// Bridges below this depth are indented no further.
const MAX_INDENT: usize = 8;
const TIMELINE_COLUMNS: usize = 240;

struct Page<'a> {
    profile: &'a Profile,
    files: Sources,
    /// The operations that each unit ran, and that all did.
    work: Vec<u64>,
    total: u64,
    /// The unit that is shown open.
    busiest: Option<usize>,
    listed: FxHashSet<usize>,
}

pub fn page(profile: &Profile, title: &str) -> impl Display {
    let work: Vec<u64> = profile.units.iter().map(Unit::work).collect();
    let mut busiest: Vec<usize> = (0..work.len()).collect();
    busiest.sort_by_key(|&unit| std::cmp::Reverse(work[unit]));
    let mut room = MAX_LISTED_OPS;
    busiest.retain(|&unit| {
        room.checked_sub(profile.units[unit].ops.len()).inspect(|&left| room = left).is_some()
    });
    let page = Page {
        profile,
        files: profile.read_files(),
        work,
        total: profile.work(),
        busiest: busiest.first().copied(),
        listed: busiest.into_iter().collect(),
    };
    fmt::from_fn(move |out| page.write(out, title))
}

/// Escaped, with what is between backquotes as code.
fn prose(text: &str) -> impl Display {
    fmt::from_fn(move |out| {
        text.split('`').enumerate().try_for_each(|(index, part)| match index % 2 {
            0 => escape(part).fmt(out),
            _ => write!(out, "<code>{}</code>", escape(part)),
        })
    })
}

impl Page<'_> {
    fn write(&self, out: &mut Formatter, title: &str) -> fmt::Result {
        let (title, style) = (escape(title), include_str!("page.css"));
        writeln!(
            out,
            "<!doctype html><html lang=en><meta charset=utf-8>\
             <meta name=viewport content='width=device-width, initial-scale=1'>\
             <meta http-equiv=Content-Security-Policy \
             content=\"default-src 'none'; style-src 'unsafe-inline'\">\
             <title>{title}: what the JIT did</title><style>{style}</style>\
             <h1>What the JIT did <small>{title}</small></h1><dl>"
        )?;
        for (name, figure) in self.profile.figures() {
            writeln!(out, "<div><dt>{name}<dd>{figure}</div>")?;
        }
        writeln!(out, "</dl>")?;
        if let Some(reasons) = self.profile.reasons_for_aborts() {
            writeln!(out, "<p><small>{}</small></p>", escape(&reasons))?;
        }
        if let Some(caveat) = self.profile.caveat() {
            writeln!(out, "<p class=caveat>{caveat}</p>")?;
        }
        self.timeline(out)?;
        self.advice(out)?;
        self.loops(out)
    }

    fn timeline(&self, out: &mut Formatter) -> fmt::Result {
        let width = self.profile.end / TIMELINE_COLUMNS as u64 + 1;
        writeln!(out, "<h2>Timeline</h2><div class=timeline>")?;
        for (activity, name) in ACTIVITIES {
            let mut busy = [0u64; TIMELINE_COLUMNS];
            for span in self.profile.spans.iter().filter(|span| span.activity == activity) {
                let start = span.end.saturating_sub(span.length);
                for column in start / width..=span.end / width {
                    let overlap = span.end.min((column + 1).saturating_mul(width))
                        - start.max(column * width);
                    busy[column as usize] = busy[column as usize].saturating_add(overlap);
                }
            }
            write!(
                out,
                "<span>{name}</span><svg class={name} viewBox='0 0 {TIMELINE_COLUMNS} 100' \
                 preserveAspectRatio=none role=img \
                 aria-label='The share of time spent {name}'><path d='"
            )?;
            for (column, &busy) in busy.iter().enumerate().filter(|it| *it.1 > 0) {
                write!(out, "M{column} 100h1v-{:.0}h-1z", percent(busy, width).clamp(6.0, 100.0))?;
            }
            writeln!(out, "'/></svg>")?;
        }
        writeln!(
            out,
            "<span></span><p><span>0</span><span>{}</span></p></div>",
            duration(self.profile.end)
        )
    }

    fn advice(&self, out: &mut Formatter) -> fmt::Result {
        let advice = advise(self.profile);
        let Some(worst) = advice.first() else {
            return writeln!(out, "<h2>Advice</h2><p>None.</p>");
        };
        writeln!(out, "<h2>Advice <small>the costliest first</small></h2><ol>")?;
        for (rank, advice) in advice.iter().enumerate().take(MAX_ADVICE) {
            if rank == OPEN_ADVICE {
                let start = rank + 1;
                writeln!(out, "</ol><details><summary>More advice</summary><ol start={start}>")?;
            }
            let (problem, times) = (prose(&advice.problem), count(advice.times));
            let cost = percent(advice.cost, worst.cost);
            write!(out, "<li><p class=cost title='Estimated cost' style='--cost:{cost:.0}%'>")?;
            write!(out, "<small>×{times}</small><p><b>{problem}</b>")?;
            if let Some(source) = &advice.source {
                write!(out, "<p class=source>{}", self.source(source, &source.file))?;
            }
            writeln!(out, "<p>{}", prose(&advice.remedy))?;
        }
        writeln!(out, "</ol>{}", if advice.len() > OPEN_ADVICE { "</details>" } else { "" })
    }

    fn source(&self, source: &Source, file: &str) -> String {
        let line = source.quote(&self.files).unwrap_or(&source.function);
        format!("<small>{}:{}</small> {}", escape(file), source.line, escape(line))
    }

    fn loops(&self, out: &mut Formatter) -> fmt::Result {
        let trees = self.profile.trees();
        writeln!(
            out,
            "<h2>Loops <small>by their share of the compiled operations that ran</small></h2>"
        )?;
        for (rank, tree) in trees.iter().take(MAX_LOOPS).enumerate() {
            let (location, share) =
                (escape(&self.profile.units[tree.root].location), percent(tree.work, self.total));
            let open = if rank == 0 { " open" } else { "" };
            writeln!(
                out,
                "<details class=tree{open}><summary><span class=share>{share:.1}%</span> \
                 <b>{location}</b> <small>bridges: {}</small></summary>",
                tree.bridges
            )?;
            let shown = self.units_of(tree);
            for &(unit, depth) in &shown {
                self.unit(out, unit, depth, &shown)?;
            }
            omitted(out, tree.bridges.saturating_sub(MAX_BRIDGES), "bridges")?;
            writeln!(out, "</details>")?;
        }
        omitted(out, trees.len().saturating_sub(MAX_LOOPS), "loops")
    }

    /// Those that the page has room for, in preorder with their depths. Busier bridges come first.
    fn units_of(&self, tree: &Tree) -> Vec<(usize, usize)> {
        let (mut shown, mut pending) = (Vec::new(), vec![(tree.root, 0)]);
        while let Some((unit, depth)) = pending.pop().filter(|_| shown.len() <= MAX_BRIDGES) {
            shown.push((unit, depth));
            let mut bridges = self.profile.units[unit].bridges.clone();
            bridges.sort_by_key(|&bridge| self.profile.units[bridge].entered);
            pending.extend(bridges.into_iter().map(|bridge| (bridge, depth + 1)));
        }
        shown
    }

    fn unit(
        &self,
        out: &mut Formatter,
        index: usize,
        depth: usize,
        shown: &[(usize, usize)],
    ) -> fmt::Result {
        let unit = &self.profile.units[index];
        let (share, indent) = (percent(self.work[index], self.total), depth.min(MAX_INDENT));
        let open = if self.busiest == Some(index) { " open" } else { "" };
        write!(
            out,
            "<details class=unit style='--depth:{indent}'{open}><summary>\
             <span class=share>{share:.1}%</span> {} <small>entered ×{}",
            unit.title(),
            count(unit.entered),
        )?;
        if unit.turns > 0 {
            write!(out, " · turned ×{}", count(unit.turns))?;
        }
        write!(out, " · {} operations", count(unit.ops.len() as u64))?;
        write!(out, " · {} bytes", count(unit.bytes.into()))?;
        let guard = unit.parent.map(|(parent, guard)| &self.profile.units[parent].ops[guard]);
        if let Some(source) = guard.and_then(|guard| self.profile.sources.get(&guard.source)) {
            write!(out, " · from {}:{}", escape(source.file_name()), source.line)?;
        }
        write!(out, "</small></summary><div id=u{index}>")?;
        if self.listed.contains(&index) {
            self.operations(out, unit, shown)?;
        } else {
            omitted(out, unit.ops.len(), "operations")?;
        }
        writeln!(out, "</div></details>")
    }

    fn operations(
        &self,
        out: &mut Formatter,
        unit: &Unit,
        shown: &[(usize, usize)],
    ) -> fmt::Result {
        writeln!(out, "<table><tr><th>runs<th>operation<th>interpreter")?;
        let (mut last_guest, mut last_source) = (None, None);
        for (at, op) in unit.ops.iter().enumerate() {
            let is_input = op.name() == "input";
            let guest = op.guest.as_deref().filter(|_| !is_input);
            if let Some(remark) = guest.filter(|_| guest != last_guest) {
                writeln!(out, "<tr class=guest><td><td colspan=2>{}", guest_location(remark))?;
            }
            let class = match op.name() {
                "new" | "new_array" | "call" | "call_if" | "call_if_zero" | "call_loop" => "costly",
                "label" | "goto" | "jump" => "flow",
                _ if is_input || op.is_guard() => "quiet",
                _ => "plain",
            };
            write!(out, "<tr class={class}><td>{}<td>{}", count(op.runs), escape(&op.text))?;
            if let Some(exit) = unit.exits.get(&at) {
                self.exit(out, exit, shown)?;
            }
            let source = self.profile.sources.get(&op.source).filter(|_| !is_input);
            let line = source.filter(|_| source != last_source);
            let line = line.map(|source| self.source(source, source.file_name()));
            write!(out, "<td>{}</td>", line.unwrap_or_default())?;
            (last_guest, last_source) = (guest, source);
        }
        writeln!(out, "</table>")
    }

    fn exit(&self, out: &mut Formatter, exit: &Exit, shown: &[(usize, usize)]) -> fmt::Result {
        let Some(index) = exit.bridge else {
            return write!(out, " <em>failed ×{}</em>", count(exit.failures));
        };
        let bridge = &self.profile.units[index];
        let label = format!("{} ×{}", bridge.title(), count(bridge.entered));
        match shown.iter().any(|&(unit, _)| unit == index) {
            true => write!(out, " <a href=#u{index}>{label}</a>"),
            false => write!(out, " <em>{label}</em>"),
        }
    }
}

/// The remark of a merge point starts with how deep the guest's calls are.
fn guest_location(remark: &str) -> String {
    match remark.split_once(' ').filter(|(depth, _)| depth.parse::<u32>().is_ok()) {
        Some((depth, location)) => {
            format!("{} <small>call depth {depth}</small>", escape(location))
        }
        None => escape(remark).into(),
    }
}

fn omitted(out: &mut Formatter, number: usize, what: &str) -> fmt::Result {
    match number {
        0 => Ok(()),
        _ => writeln!(
            out,
            "<p><small>Left out to keep the page small: {} {what}.</small></p>",
            count(number as u64)
        ),
    }
}
