//! Finds what the interpreter's author could change, and ranks it.
//!
//! A finding's cost is how often it happened times a rough weight, in simple operations.

use std::collections::BTreeSet;

use keelback_profile::{Note, SourceId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::profile::{Op, Profile, Source, Unit, count};

/// An opaque call also makes its arguments escape, and hides all that it calls.
const OPAQUE_CALL: u64 = 200;
const LOOKUP: u64 = 25;
const ALLOCATION: u64 = 8;
/// The load of a constant's field would fold, and so would much of what depends on it.
const LOAD_FROM_CONSTANT: u64 = 6;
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

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Finding {
    Opaque { function: String },
    SetOnce { field: String },
    Unchanging { field: String },
    UnchangingItems { field: String },
    Lookup,
    UnknownLength,
    Escape,
    Promotion,
    Abandoned { reason: String, location: String },
}

#[derive(Default)]
struct Tally {
    times: u64,
    cost: u64,
    /// The values that a promotion saw, or the operations of an abandoned trace.
    most: u64,
    /// Of the objects that escape.
    classes: BTreeSet<String>,
}

struct Adviser<'a> {
    profile: &'a Profile,
    tallies: FxHashMap<(Finding, Option<&'a Source>), Tally>,
}

/// The costliest first.
pub fn advise(profile: &Profile) -> Vec<Advice> {
    let mut adviser = Adviser { profile, tallies: FxHashMap::default() };
    for unit in &profile.units {
        for (index, op) in unit.ops.iter().enumerate().filter(|it| it.1.runs > 0) {
            adviser.examine(unit, index, op);
        }
    }
    for abort in &profile.aborts {
        let finding =
            Finding::Abandoned { reason: abort.reason.clone(), location: abort.location.clone() };
        let length = u64::from(abort.length);
        let tally = adviser.add(finding, abort.source, 1, length * RECORDED_OPERATION);
        tally.most = tally.most.max(length);
    }
    let work = profile.units.iter().fold(0u64, |sum, unit| sum.saturating_add(unit.work()));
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

    fn examine(&mut self, unit: &Unit, index: usize, op: &Op) {
        let (subject, operands) = op.parts();
        let on_constant = operands.first().is_some_and(|object| unit.stems_from_constant(object));
        let is_stored = |suffix| self.profile.stored.contains(&format!("{}{suffix}", op.field));
        let field = || op.field.to_string();
        let (finding, source, weight) = match (op.name(), op.note) {
            (_, Note::HasLoop) => {
                (Finding::Opaque { function: subject.into() }, op.other, OPAQUE_CALL)
            }
            (_, Note::SetOnce) => {
                let weight = if on_constant { LOAD_FROM_CONSTANT } else { 1 };
                (Finding::SetOnce { field: field() }, op.other, weight)
            }
            (_, Note::Mutable) if on_constant && !is_stored("") => {
                (Finding::Unchanging { field: field() }, op.other, LOAD_FROM_CONSTANT / 2)
            }
            ("get_field", _) if subject.starts_with("dict") && subject.ends_with("._index") => {
                (Finding::Lookup, op.source, LOOKUP)
            }
            ("get_item", Note::Item) if on_constant && !is_stored("[*]") => {
                (Finding::UnchangingItems { field: field() }, op.other, LOAD_FROM_CONSTANT)
            }
            ("new" | "new_array", Note::Escapes) => {
                let class = match (op.name(), subject) {
                    ("new", _) => subject,
                    (_, "text" | "bytes") => "string",
                    _ => "list",
                };
                let tally = self.add(Finding::Escape, op.other, op.runs, ALLOCATION);
                tally.classes.insert(format!("`{class}`"));
                return;
            }
            ("new_array", _) if operands.iter().any(|length| length.starts_with('v')) => {
                (Finding::UnknownLength, op.source, 2 * ALLOCATION)
            }
            ("guard_value", _) => return self.examine_promotion(unit, index),
            _ => return,
        };
        self.add(finding, source, op.runs, weight);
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

impl Finding {
    /// The problem and its remedy, unless it is the JIT's own business.
    fn explain(&self, tally: &Tally) -> Option<(String, String)> {
        let hint = |field: &str, mark: &str| {
            let (class, name) = field.rsplit_once('.').unwrap_or(("its class", field));
            format!("add \"{name}{mark}\" to `_immutable_fields_` in `{class}`")
        };
        Some(match self {
            Finding::Opaque { function } => (
                format!("calls of `{function}` stayed opaque, because it has a loop"),
                "if the guest's code and not its data decides how often the loop turns, decorate the function with `@jit.unroll_safe`".into(),
            ),
            Finding::SetOnce { field } => {
                (format!("`{field}` is loaded again and again, but never written after `__init__`"), hint(field, ""))
            }
            Finding::Unchanging { field } => (
                format!("`{field}` is loaded from a constant object, and no trace writes it"),
                format!("if it rarely changes, {}", hint(field, "?")),
            ),
            Finding::UnchangingItems { field } => (
                format!("the items of `{field}` are loaded from a constant object, and no trace writes them"),
                format!("if the list never changes once it is made, {}", hint(field, "[*]")),
            ),
            Finding::Lookup => (
                "a dictionary is searched here".into(),
                "if a key's answer never changes, search in a function decorated with `@jit.elidable`, and `jit.promote` the object that holds the dictionary".into(),
            ),
            Finding::UnknownLength => (
                "a list is allocated here, because the trace does not know its length".into(),
                "if the length comes from an object that rarely varies, `jit.promote` that object".into(),
            ),
            Finding::Escape => (
                format!("new objects escape here, and so are allocated: {}", Vec::from_iter(tally.classes.iter().cloned()).join(", ")),
                "an object stays unallocated until it is stored in an older one, passed to a call that is not followed, or carried out of the trace".into(),
            ),
            Finding::Promotion => (
                format!("this promotion saw {} values", count(tally.most)),
                "each value needs a bridge of its own: promote something that varies less, or nothing".into(),
            ),
            Finding::Abandoned { reason, location } => {
                let remedy = match reason.as_str() {
                    "trace too long" => "look for an `unroll_safe` loop that turns many times, or raise `trace_limit`",
                    "force quasi-immut" => "a field marked `?` changes too often: remove the mark",
                    "bad loop" => "a hint is untrue, or a new object is promoted",
                    "compiling" => "the memory for code is full, or the trace has too many live values",
                    _ => return None,
                };
                let length = count(tally.most);
                (format!("the trace of {location} was abandoned here after {length} operations: {reason}"), remedy.into())
            }
        })
    }
}
