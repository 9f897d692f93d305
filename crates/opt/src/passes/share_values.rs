//! Reuses the result of an earlier, equal operation, and what is known to be in memory.

use keelback_ir::analysis::{Cfg, Dominators, Loops};
use keelback_ir::*;
use rustc_hash::FxHashMap;

use super::memory::{Addresses, Memory};
use crate::context::Context;
use crate::edit::{Aliases, Emitter};

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Op(Op, Operands),
    /// A condition that was checked, for whatever failure.
    Holds(Operand),
    Fits(CheckedOp, [Operand; 2]),
}

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    let cfg = Cfg::of(function);
    let dominators = Dominators::of(&cfg);
    let loops = Loops::of(&cfg, &dominators);
    let mut addresses = Addresses::new(function);
    let mut memories: Vec<Memory> = vec![Memory::default(); function.blocks.len()];
    // In preorder, an entry whose block does not dominate this one will serve no later one either.
    let mut available: FxHashMap<Key, (BlockId, Operand)> = FxHashMap::default();
    let mut aliases = Aliases::default();
    let mut changed = false;
    for &id in dominators.preorder() {
        let mut memory = memory_at_start(function, cx, &cfg, &dominators, &loops, &memories, id);
        let mut reuse = |key, from, value| {
            let entry = available.entry(key).or_insert((from, value));
            if !dominators.dominates(entry.0, id) {
                *entry = (from, value);
            }
            Some(entry.1).filter(|&known| known != value)
        };
        let insts = std::mem::take(&mut function.blocks[id].insts);
        function.blocks[id].insts.reserve(insts.len());
        for (index, mut inst) in insts.into_iter().enumerate() {
            aliases.update(&mut inst.args);
            let mut emit = Emitter::at_end(function, id, inst.pos);
            let known = match (inst.op.effect(), inst.result) {
                (Effect::Pure, Some(result)) => reuse(key_of(&inst), id, result.into()),
                (Effect::Traps, _) => {
                    let this_check = Operand::Int((id.index() << 32 | index) as i64);
                    reuse(Key::Holds(inst.args[0]), id, this_check)
                }
                _ => memory.step(&inst, cx, &addresses, &mut emit),
            };
            changed |= known.is_some();
            match known {
                Some(known) => {
                    inst.result.into_iter().for_each(|result| aliases.set(result, known))
                }
                None => {
                    addresses.record(&inst);
                    emit.insts.push(inst);
                }
            }
        }
        let exit = &mut function.blocks[id].exit;
        aliases.update(exit.own_operands_mut());
        if let Exit::Checked { op, result, args, fits, .. } = exit
            && cfg.predecessors(fits.target).len() == 1
            && let Some(known) = reuse(Key::Fits(*op, *args), fits.target, (*result).into())
        {
            aliases.set(*result, known);
            *exit = Exit::Jump(fits.clone());
        }
        memories[id.index()] = memory;
    }
    aliases.apply(function) || changed
}

fn key_of(inst: &Inst) -> Key {
    let mut args = inst.args.clone();
    if matches!(inst.op, Op::Scalar(scalar) if scalar.commutes()) {
        args.sort_unstable();
    }
    Key::Op(inst.op, args)
}

fn memory_at_start(
    function: &Function,
    cx: &Context,
    cfg: &Cfg,
    dominators: &Dominators,
    loops: &Loops,
    memories: &[Memory],
    id: BlockId,
) -> Memory {
    let sources = cfg.predecessors(id).iter().copied();
    let mut forward =
        sources.clone().filter(|&it| !cfg.retreats(it, id)).map(|it| &memories[it.index()]);
    let mut memory = forward.next().cloned().unwrap_or_default();
    forward.for_each(|other| memory.intersect(other));
    if sources.clone().any(|source| cfg.retreats(source, id) && !dominators.dominates(id, source)) {
        return Memory::default();
    }
    if let Some(head) =
        loops.around(id).next().map(|it| &loops.all[it]).filter(|it| it.header == id)
    {
        let body = head.blocks.iter().flat_map(|&block| &function.blocks[block].insts);
        body.for_each(|inst| memory.forget_changed_by(inst.op, cx));
    }
    memory
}
