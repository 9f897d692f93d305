//! Guesses at how often each block and function runs.

use keelback_ir::analysis::{self, CallGraph, Cfg, Dominators, Loops};
use keelback_ir::*;

use crate::edit::has_cycle;

/// Which blocks of a compact function seldom run. All do, in a function that can only fail.
pub fn cold_blocks(function: &Function) -> Vec<bool> {
    let returns = function.blocks.values().any(|block| matches!(block.exit, Exit::Return(_)));
    let fails = !returns && !has_cycle(function);
    let cold = analysis::cold_blocks(function, (0..function.blocks.len()).map(BlockId::new));
    function.blocks.keys().map(|block| fails || cold.contains(block)).collect()
}

/// A switch in a loop with this many cases is taken for an interpreter's.
const MANY_CASES: usize = 8;

/// The functions that recurse through a table or loop round a big switch, and those that they call.
pub fn core(module: &Module, calls: &CallGraph) -> EntitySet<FuncId> {
    let mut heart = EntitySet::new();
    heart.extend(
        module.tables.values().flat_map(Table::functions).filter(|&it| calls.is_recursive(it)),
    );
    heart.extend(module.functions.keys().filter(|&id| has_dispatch_loop(&module.functions[id])));
    let mut core = heart.clone();
    for inst in heart.iter().flat_map(|id| module.functions[id].insts()) {
        if let Op::Call(callee) = inst.op {
            core.insert(callee);
        }
    }
    core
}

fn has_dispatch_loop(function: &Function) -> bool {
    let is_big = |block: &Block| match &block.exit {
        Exit::Switch { cases, .. } => cases.len() >= MANY_CASES,
        _ => false,
    };
    let blocks = || function.blocks.values();
    blocks().any(is_big)
        && blocks().zip(loop_depths(function)).any(|(block, depth)| depth > 0 && is_big(block))
}

/// How many loops lie around each block.
pub fn loop_depths(function: &Function) -> Vec<u32> {
    if !has_cycle(function) {
        return vec![0; function.blocks.len()];
    }
    let cfg = Cfg::of(function);
    let loops = Loops::of(&cfg, &Dominators::of(&cfg));
    function.blocks.keys().map(|block| loops.depth(block)).collect()
}
