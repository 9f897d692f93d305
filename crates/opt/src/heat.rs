//! A guess at how often each block runs.

use keelback_ir::analysis::{Cfg, Dominators, Loops};
use keelback_ir::*;

use crate::edit::has_cycle;

/// The blocks of a compact function that run only on the way to a failure, or after one.
pub fn cold_blocks(function: &Function) -> Vec<bool> {
    let mut doomed = vec![false; function.blocks.len()];
    for (id, block) in function.blocks.iter().rev() {
        doomed[id.index()] = !matches!(block.exit, Exit::Return(_))
            && block.exit.edges().iter().all(|edge| doomed[edge.target.index()]);
    }
    let mut cold = vec![true; function.blocks.len()];
    cold[0] = doomed[0];
    for (id, block) in &function.blocks {
        let usual = match block.exit {
            _ if cold[id.index()] => 0,
            Exit::Checked { .. } | Exit::Catch { .. } => 1,
            _ => usize::MAX,
        };
        for edge in block.exit.edges().iter().take(usual) {
            cold[edge.target.index()] = doomed[edge.target.index()];
        }
    }
    cold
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
