//! Finds what the interpreter's author could change, and ranks it.
//!
//! A finding's cost is how often it happened times a rough weight, in simple operations.

use keelback_profile::{Note, SourceId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::escape::Escape;
use crate::finding::{Finding, Tally};
use crate::folding::{Saving, savings};
use crate::op::Op;
use crate::profile::{Profile, Source, Unit};

/// An opaque call also makes its arguments escape, and hides all that it calls.
const OPAQUE_CALL: u64 = 200;
const LOOKUP: u64 = 25;
const ALLOCATION: u64 = 8;
/// More folds than the trace shows, such as allocations and whole branches.
const FOLDED_OPERATION: u64 = 3;
const EXIT_TO_INTERPRETER: u64 = 1500;
const RECORDED_OPERATION: u64 = 500;
/// A promotion that sees no more values than this is doing its job.
const FEW_VALUES: usize = 8;
/// Findings that cost less than the compiled code's work over this are left out.
const NOISE: u64 = 2000;

pub struct Advice {
    pub source: Option<Source>,
    pub problem: String,
    pub remedy: String,
    pub times: u64,
    pub cost: u64,
}

struct Adviser<'a> {
    profile: &'a Profile,
    tallies: FxHashMap<(Finding, Option<&'a Source>), Tally>,
    /// A line that stores new objects in each place.
    storing_lines: FxHashMap<Escape, SourceId>,
}

/// The costliest first.
pub fn advise(profile: &Profile) -> Vec<Advice> {
    let mut adviser =
        Adviser { profile, tallies: FxHashMap::default(), storing_lines: FxHashMap::default() };
    for unit in &profile.units {
        let savings = savings(profile, unit);
        for index in (0..unit.ops.len()).filter(|&index| unit.ops[index].runs > 0) {
            adviser.examine(unit, index, savings[index]);
        }
    }
    for abort in &profile.aborts {
        let finding =
            Finding::Abandoned { reason: abort.reason.clone(), location: abort.location.clone() };
        let length = u64::from(abort.length);
        let tally = adviser.add(finding, abort.source, 1, length * RECORDED_OPERATION);
        tally.most = tally.most.max(length);
    }
    let work = profile.work();
    let mut tallies: Vec<_> =
        adviser.tallies.into_iter().filter(|it| it.1.cost > work / NOISE).collect();
    tallies.sort_by(|a, b| b.1.cost.cmp(&a.1.cost).then_with(|| a.0.cmp(&b.0)));
    let advice = tallies.into_iter().filter_map(|((finding, source), tally)| {
        let (problem, remedy) = finding.explain(&tally)?;
        Some(Advice {
            source: source.cloned(),
            problem,
            remedy,
            times: tally.times,
            cost: tally.cost,
        })
    });
    advice.collect()
}

impl Adviser<'_> {
    fn add(&mut self, finding: Finding, source: SourceId, times: u64, weight: u64) -> &mut Tally {
        let tally = self.tallies.entry((finding, self.profile.sources.get(&source))).or_default();
        tally.times = tally.times.saturating_add(times);
        tally.cost = tally.cost.saturating_add(times.saturating_mul(weight));
        tally
    }

    fn examine(&mut self, unit: &Unit, index: usize, saving: Saving) {
        let op = &unit.ops[index];
        let (subject, operands) = op.parts();
        let could_fold = saving.times > 0;
        let field = || op.field.to_string();
        let (finding, source, weight) = match (op.name(), op.note) {
            (_, Note::HasLoop) => {
                (Finding::Opaque { function: subject.into() }, op.other, OPAQUE_CALL)
            }
            (_, Note::SetOnce) => (Finding::SetOnce { field: field() }, op.other, 1),
            (_, Note::Mutable) if could_fold => {
                (Finding::Unchanging { field: field() }, op.other, 1)
            }
            (_, Note::Item) if could_fold => {
                (Finding::UnchangingItems { field: field() }, op.other, 1)
            }
            _ if subject.ends_with("._index") && op.loads_from_dictionary() => {
                return self.examine_lookup(unit, op);
            }
            ("new" | "new_array", Note::Escapes) => return self.examine_escape(unit, index),
            ("new_array", _) if operands.iter().any(|length| length.starts_with('v')) => {
                (Finding::UnknownLength, op.source, 2 * ALLOCATION)
            }
            ("guard_value", _) => return self.examine_promotion(unit, index),
            _ => return,
        };
        let tally = self.add(finding, source, op.runs.max(saving.times), weight);
        tally.cost = tally.cost.saturating_add(saving.work.saturating_mul(FOLDED_OPERATION));
    }

    /// The load of a dictionary's index may have been hoisted out of a loop that still searches it,
    /// so the busiest operation of the line counts.
    fn examine_lookup(&mut self, unit: &Unit, load: &Op) {
        let of_line = unit.ops.iter().filter(|op| op.source == load.source);
        let is_repeated = |op: &Op| op.runs > load.runs && op.parts().0 == load.parts().0;
        let times = match of_line.clone().any(is_repeated) {
            true => load.runs,
            false => of_line.map(|op| op.runs).max().unwrap_or_default(),
        };
        let function = self.profile.sources.get(&load.source).map(|it| it.function.clone());
        self.add(Finding::Lookup { function }, load.source, times, LOOKUP);
    }

    fn examine_escape(&mut self, unit: &Unit, index: usize) {
        let (op, (escape, holder)) = (&unit.ops[index], Escape::of(unit, index));
        let class = match (holder.name(), holder.parts().0) {
            ("new", class) => class,
            (_, "text" | "bytes") => "string",
            _ => "list",
        };
        // A bridge makes the stores that its parent put off, and does not know their lines.
        let is_inherited = unit.parent.is_some() && op.source == op.other;
        let mut source = op.other;
        if matches!(escape, Escape::Stored { .. }) {
            let known = self.storing_lines.entry(escape.clone()).or_insert(source);
            source = if is_inherited { *known } else { source };
        }
        let tally = self.add(Finding::Escape(escape), source, op.runs, ALLOCATION);
        tally.classes.insert(format!("`{class}`"));
    }

    /// Follows the bridges that each test the same promotion for one more value.
    fn examine_promotion(&mut self, unit: &Unit, index: usize) {
        let (units, source) = (&self.profile.units, unit.ops[index].source);
        let first_promotion = |unit: &Unit| {
            unit.guards
                .first()
                .copied()
                .filter(|&at| unit.ops[at].name() == "guard_value" && unit.ops[at].source == source)
        };
        let continues =
            unit.parent.is_some_and(|(parent, guard)| units[parent].ops[guard].source == source);
        if continues && first_promotion(unit) == Some(index) {
            return;
        }
        let (mut values, mut cost, mut next) = (FxHashSet::default(), 0u64, unit.exits.get(&index));
        while let Some(exit) = next {
            values.extend(exit.values.iter().copied());
            let bridge = exit.bridge.map(|bridge| &units[bridge]);
            cost = cost.saturating_add(exit.failures.saturating_mul(EXIT_TO_INTERPRETER));
            cost = cost.saturating_add(bridge.map_or(0, |bridge| bridge.entered));
            next = bridge.and_then(|bridge| bridge.exits.get(&first_promotion(bridge)?));
        }
        if values.len() >= FEW_VALUES {
            let tally = self.add(Finding::Promotion, source, unit.ops[index].runs, 0);
            tally.cost = tally.cost.saturating_add(cost);
            tally.most = tally.most.max(values.len() as u64 + 1);
        }
    }
}
