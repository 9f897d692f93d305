//! Removes the ways out of a call that it cannot take, and handlers that only raise again.

use keelback_ir::*;

use crate::context::Context;
use crate::edit::{Aliases, unreachable};

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    let returns = |inst: &Inst| !matches!(inst.op, Op::Call(it) if !cx.known.profiles[it].returns);
    let mut aliases = Aliases::default();
    let mut changed = false;
    for id in function.blocks.keys() {
        let block = &function.blocks[id];
        let last = block.insts.len().wrapping_sub(1);
        let dead_end = block.insts.iter().position(|inst| !returns(inst));

        if let Some(index) = dead_end.filter(|&index| Some(index) != block.caught_call()) {
            changed |= index != last || block.exit != unreachable();
            let block = &mut function.blocks[id];
            block.insts.truncate(index + 1);
            block.exit = unreachable();
        } else if let Exit::Catch { exception, returned, raised } = &block.exit {
            let handler = &function.blocks[raised.target];
            let caught = |operand: Operand| {
                let mut passed = handler.params.iter().zip(&raised.args);
                passed.find(|(param, _)| Some(**param) == operand.var()).map_or(operand, |it| *it.1)
            };
            let passes_on = handler.insts.is_empty()
                && matches!(handler.exit, Exit::Raise(it) if caught(it) == (*exception).into());
            if passes_on || !cx.known.effects.can_raise(block.insts[last].op) {
                aliases.set(*exception, Operand::Null);
                function.blocks[id].exit = Exit::Jump(returned.clone());
            } else if dead_end.is_some() && function.blocks[returned.target].exit != unreachable() {
                let trap = function.add_block(&[]);
                *function.blocks[id].exit.edge_mut(0) = Edge::to(trap);
                changed = true;
            }
        }
    }
    aliases.apply(function) || changed
}
