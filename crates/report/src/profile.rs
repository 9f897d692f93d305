//! What a log says: the compiled traces, how often each operation ran, and where the time went.

use std::collections::BTreeMap;
use std::rc::Rc;

use keelback_diagnostics::Sources;
use keelback_profile::{Note, SourceId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::numbers::{count, duration};
use crate::op::Op;

#[derive(Default)]
pub struct Profile {
    pub(crate) sources: FxHashMap<SourceId, Source>,
    /// In the order in which they were compiled, so a bridge follows its parent.
    pub(crate) units: Vec<Unit>,
    pub(crate) aborts: Vec<Abort>,
    pub(crate) spans: Vec<Span>,
    /// The fields that traces have changed, with `[*]` after those whose items they have.
    pub(crate) stored: FxHashSet<String>,
    /// The last time in the log, in nanoseconds.
    pub(crate) end: u64,
    /// False if the program ended before it could write how often its traces ran.
    pub(crate) has_counts: bool,
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Source {
    pub file: Rc<str>,
    pub line: u32,
    pub function: Rc<str>,
}

impl Source {
    /// Its line, without the indentation.
    pub fn quote<'a>(&self, files: &'a Sources) -> Option<&'a str> {
        files.line(&self.file, self.line).map(str::trim)
    }

    /// Without its folders.
    pub fn file_name(&self) -> &str {
        self.file.rsplit('/').next().unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Unit {
    pub number: u32,
    /// For a bridge, the parent and its guard among its operations.
    pub parent: Option<(usize, usize)>,
    pub location: String,
    pub bytes: u32,
    pub entered: u64,
    pub turns: u64,
    pub ops: Vec<Op>,
    /// The indices of the operations that are guards.
    pub guards: Vec<usize>,
    /// For the guards that have failed, by their index among the operations.
    pub exits: FxHashMap<usize, Exit>,
    pub bridges: Vec<usize>,
}

#[derive(Default)]
pub struct Exit {
    /// How often it went back to the interpreter.
    pub failures: u64,
    pub values: Vec<u64>,
    pub bridge: Option<usize>,
}

pub struct Abort {
    pub reason: String,
    pub location: String,
    pub length: u32,
    pub source: SourceId,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    Tracing,
    Compiling,
    Collecting,
}

pub const ACTIVITIES: [(Activity, &str); 3] = [
    (Activity::Tracing, "tracing"),
    (Activity::Compiling, "compiling"),
    (Activity::Collecting, "collecting"),
];

pub struct Span {
    pub activity: Activity,
    pub end: u64,
    pub length: u64,
}

impl Unit {
    /// The operation whose result an operand is, unless it is a constant.
    pub fn definition(&self, operand: &str) -> Option<&Op> {
        self.ops.get(Unit::index_of(operand)?)
    }

    pub fn index_of(operand: &str) -> Option<usize> {
        operand.strip_prefix('v')?.parse().ok()
    }

    /// How many operations it has run.
    pub fn work(&self) -> u64 {
        total(self.ops.iter().filter(|op| op.name() != "input").map(|op| op.runs))
    }

    pub fn title(&self) -> String {
        format!("{} {}", if self.parent.is_some() { "bridge" } else { "loop" }, self.number)
    }
}

/// A loop's entry, with the operations that it and its bridges have run.
pub struct Tree {
    pub root: usize,
    pub work: u64,
    pub bridges: usize,
}

impl Profile {
    /// Each operation runs as often as the one before it, less the times that that left the trace.
    pub(crate) fn count_runs(&mut self) {
        for index in 0..self.units.len() {
            let (earlier, later) = self.units.split_at_mut(index + 1);
            let unit = &mut earlier[index];
            let mut runs = unit.entered;
            for (at, op) in unit.ops.iter_mut().enumerate() {
                runs = if op.name() == "label" { unit.turns } else { runs };
                op.runs = runs;
                if let Some(exit) = unit.exits.get(&at) {
                    let bridged = exit.bridge.map_or(0, |bridge| later[bridge - index - 1].entered);
                    runs = runs.saturating_sub(exit.failures).saturating_sub(bridged);
                }
            }
        }
    }

    /// The interpreter's source, where its files still are where the log says.
    pub(crate) fn read_files(&self) -> Sources {
        Sources::read(self.sources.values().map(|source| &*source.file), Sources::from_disk)
    }

    /// Whether a trace has changed the field or the items that a load reads.
    pub(crate) fn is_changed(&self, load: &Op) -> bool {
        match load.note {
            Note::Mutable => self.stored.contains(&*load.field),
            Note::Item => self.stored.contains(&format!("{}[*]", load.field)),
            _ => false,
        }
    }

    /// How many compiled operations ran.
    pub(crate) fn work(&self) -> u64 {
        total(self.units.iter().map(Unit::work))
    }

    /// The busiest first.
    pub(crate) fn trees(&self) -> Vec<Tree> {
        let (mut trees, mut owners) = (Vec::new(), Vec::new());
        for (index, unit) in self.units.iter().enumerate() {
            let owner = unit.parent.map_or(trees.len(), |parent| owners[parent.0]);
            if unit.parent.is_none() {
                trees.push(Tree { root: index, work: 0, bridges: 0 });
            }
            trees[owner].work = trees[owner].work.saturating_add(unit.work());
            trees[owner].bridges += usize::from(unit.parent.is_some());
            owners.push(owner);
        }
        trees.sort_by_key(|tree| std::cmp::Reverse(tree.work));
        trees
    }

    /// The headline figures, each with its name.
    pub(crate) fn figures(&self) -> Vec<(&'static str, String)> {
        let loops = self.units.iter().filter(|unit| unit.parent.is_none()).count();
        let exits = self.units.iter().flat_map(|unit| unit.exits.values());
        let failures = total(exits.map(|exit| exit.failures));
        let mut figures = vec![("run time", duration(self.end))];
        figures.extend(ACTIVITIES.map(|(activity, name)| {
            let spans = self.spans.iter().filter(|span| span.activity == activity);
            (name, duration(total(spans.map(|span| span.length))))
        }));
        figures.extend([
            ("loops", count(loops as u64)),
            ("bridges", count((self.units.len() - loops) as u64)),
            ("abandoned traces", count(self.aborts.len() as u64)),
            ("exits to interpreter", count(failures)),
        ]);
        figures
    }

    /// How many traces were abandoned for each reason, also those that need no advice.
    pub(crate) fn reasons_for_aborts(&self) -> Option<String> {
        let mut counts = BTreeMap::new();
        for abort in &self.aborts {
            *counts.entry(&abort.reason).or_insert(0) += 1;
        }
        let parts = counts.iter().map(|(reason, &times)| format!("{reason} ×{}", count(times)));
        (!counts.is_empty()).then(|| format!("Abandoned: {}.", Vec::from_iter(parts).join(", ")))
    }

    /// What the reader must know before trusting the rest.
    pub(crate) fn caveat(&self) -> Option<&'static str> {
        match (self.units.is_empty(), self.has_counts) {
            (true, _) => Some(
                "Nothing was compiled: no loop ran often enough, or every trace was abandoned.",
            ),
            (_, false) => Some(
                "The log ends before the program did, so it does not say how often traces ran.",
            ),
            _ => None,
        }
    }
}

/// A damaged log may hold any numbers.
fn total(numbers: impl Iterator<Item = u64>) -> u64 {
    numbers.fold(0, u64::saturating_add)
}
