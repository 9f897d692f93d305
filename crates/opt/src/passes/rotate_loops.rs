//! Copies the test at the head of a loop to its end, so that an iteration takes one jump less.

use keelback_ir::analysis::{Cfg, Dominators, Loops};
use keelback_ir::*;

use crate::context::Context;
use crate::edit::{Variables, has_cycle};
use crate::profile::block_size;

const MAX_HEAD_SIZE: u32 = 6;

pub fn run(function: &mut Function, _: &mut Context) -> bool {
    if !has_cycle(function) {
        return false;
    }
    let cfg = Cfg::of(function);
    let loops = Loops::of(&cfg, &Dominators::of(&cfg));
    let mut variables = Variables::default();
    let mut changed = false;
    for (id, body) in loops.all.iter().filter(|(_, body)| body.is_innermost) {
        let head = &function.blocks[body.header];
        let Exit::Branch { then, otherwise, .. } = &head.exit else { continue };
        let sources = cfg.predecessors(body.header).iter().copied();
        let latches: Vec<BlockId> = sources.filter(|&it| loops.contains(id, it)).collect();
        if loops.contains(id, then.target) == loops.contains(id, otherwise.target)
            || block_size(head) > MAX_HEAD_SIZE
            || !latches.iter().all(|&it| matches!(function.blocks[it].exit, Exit::Jump(_)))
        {
            continue;
        }
        let head = head.clone();
        head.definitions().for_each(|value| variables.add(value));
        let test = function.blocks.push(head);
        latches.iter().for_each(|&latch| function.blocks[latch].exit.edge_mut(0).target = test);
        changed = true;
    }
    variables.restore(function);
    changed
}
