//! Estimates the work that would fold away with each load from a constant, were it immutable.
//!
//! The optimiser hoists such a load out of its loop, so it costs next to nothing itself. What it
//! costs is that all that is computed from it stays in the trace.

use keelback_profile::Note;

use crate::op::Op;
use crate::profile::{Profile, Unit};

/// A call or an allocation, in simple operations.
const HEAVY: u64 = 10;
/// A load is credited with what depends on it through at most this many further loads.
const MAX_CHAIN: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct Saving {
    /// In simple operations, over the whole run.
    pub work: u64,
    /// The runs of the busiest operation that would fold.
    pub times: u64,
}

/// For each operation of the unit.
pub fn savings(profile: &Profile, unit: &Unit) -> Vec<Saving> {
    let mut savings = vec![Saving::default(); unit.ops.len()];
    // For each value that could be a constant, the nearest unhinted load that it comes from.
    let mut loads: Vec<Option<usize>> = Vec::with_capacity(unit.ops.len());
    // For such a load, the one that its object comes from.
    let mut earlier = vec![None; unit.ops.len()];
    let mut carried = Vec::new().into_iter();
    for (index, op) in unit.ops.iter().enumerate() {
        let operands = op.parts().1;
        let origin = |operand: &&str| *loads.get(Unit::index_of(operand)?)?;
        let mut variables = operands.iter().filter(|it| Unit::index_of(it).is_some());
        let would_fold = variables.clone().all(|it| origin(it).is_some());
        let source = variables.find_map(origin).filter(|_| would_fold);
        let load = match (op.name(), op.note) {
            ("label", _) => {
                carried = Vec::from_iter(operands.iter().map(origin)).into_iter();
                None
            }
            ("input", _) => carried.next().flatten(),
            // No hint makes the contents of a dictionary constant.
            ("get_field", _) if op.loads_from_dictionary() => None,
            ("get_field" | "get_item", _) if !would_fold || profile.is_changed(op) => None,
            (_, Note::SetOnce | Note::Mutable | Note::Item) => {
                earlier[index] = source;
                Some(index)
            }
            _ => source,
        };
        loads.push(load);
        for load in std::iter::successors(load, |&it| earlier[it]).take(MAX_CHAIN) {
            let saving = &mut savings[load];
            saving.work = saving.work.saturating_add(op.runs.saturating_mul(weight(op)));
            saving.times = saving.times.max(if weight(op) > 0 { op.runs } else { 0 });
        }
    }
    savings
}

fn weight(op: &Op) -> u64 {
    match op.name() {
        "input" => 0,
        "call" | "new_array" => HEAVY,
        _ => 1,
    }
}
