//! A guess at how often each block runs.

use keelback_ir::analysis::{self, Cfg, Dominators, Loops};
use keelback_ir::*;

use crate::edit::has_cycle;

/// Which blocks of a compact function seldom run. All do, in a function that can only fail.
pub fn cold_blocks(function: &Function) -> Vec<bool> {
    let returns = function.blocks.values().any(|block| matches!(block.exit, Exit::Return(_)));
    let fails = !returns && !has_cycle(function);
    let cold = analysis::cold_blocks(function, (0..function.blocks.len()).map(BlockId::new));
    function.blocks.keys().map(|block| fails || cold.contains(block)).collect()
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
