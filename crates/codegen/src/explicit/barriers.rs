//! The `write-barriers` pass: which stores need a barrier.
//!
//! An object needs none from its allocation, or from a field barrier, until the next operation that
//! can collect. An item barrier covers only its own card, so it excuses no other store.

use keelback_ir::analysis::Cfg;
use keelback_ir::*;
use rustc_hash::FxHashSet;

use super::plan::{Step, Steps};

type Excused = FxHashSet<Operand>;

pub fn place(function: &Function, cfg: &Cfg, steps: &mut Steps, elide: bool) {
    // `None` stands for every object, until a path to the block has been seen.
    let mut at_start: SecondaryMap<BlockId, Option<Excused>> = SecondaryMap::new();
    at_start[function.entry()] = Some(Excused::default());
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &id in cfg.order() {
            let block = &function.blocks[id];
            let mut excused = at_start[id].clone().unwrap_or_default();
            for (inst, step) in block.insts.iter().zip(&mut steps[id]) {
                if step.can_collect() || !elide {
                    excused.clear();
                }
                if stores_reference(function, inst) && !excused.contains(&inst.args[0]) {
                    *step = Step::Barrier;
                    excused.extend(matches!(inst.op, Op::SetField(_)).then_some(inst.args[0]));
                }
                match (inst.op, inst.result.map(Operand::Var)) {
                    (Op::New(_) | Op::NewArray(_), result) => excused.extend(result),
                    (_, Some(result)) => _ = excused.remove(&result),
                    _ => {}
                }
            }
            for edge in block.exit.edges() {
                let arriving = across(function, edge, &excused);
                let known = at_start[edge.target].get_or_insert_with(|| arriving.clone());
                let before = known.len();
                known.retain(|object| arriving.contains(object));
                changed |= known.len() != before && cfg.retreats(id, edge.target);
            }
        }
    }
}

/// Null and prebuilt objects are neither young nor ever unmarked, so they do not count.
fn stores_reference(function: &Function, inst: &Inst) -> bool {
    let is_reference =
        |operand: &Operand| operand.var().is_some_and(|value| function.values[value] == Kind::Ref);
    matches!(inst.op, Op::SetField(_) | Op::SetItem(_))
        && inst.args.last().is_some_and(is_reference)
}

fn across(function: &Function, edge: &Edge, excused: &Excused) -> Excused {
    let mut arriving = excused.clone();
    for (arg, &param) in edge.args.iter().zip(&function.blocks[edge.target].params) {
        if excused.contains(arg) {
            arriving.insert(param.into());
        } else {
            arriving.remove(&param.into());
        }
    }
    arriving
}
