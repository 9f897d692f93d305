//! Turns a branch that only chooses between integers into selects. It runs last, since jump
//! threading and range analysis learn more from the branch.

use keelback_ir::*;

use crate::context::Context;
use crate::edit::Emitter;

const MAX_SELECTS: usize = 2;

pub fn run(function: &mut Function, _: &mut Context) -> bool {
    let mut changed = false;
    for id in function.blocks.keys() {
        let block = &function.blocks[id];
        let Exit::Branch { condition, ref then, ref otherwise } = block.exit else { continue };
        let choices = || then.args.iter().zip(&otherwise.args).filter(|(a, b)| a != b);
        if then.target != otherwise.target
            || !(1..=MAX_SELECTS).contains(&choices().count())
            || choices().any(|(&arg, _)| function.kind_of(arg) != Kind::Int)
        {
            continue;
        }
        let (mut edge, others) = (then.clone(), otherwise.args.clone());
        let mut emit = Emitter::at_end(function, id, block.exit_pos);
        for (arg, other) in edge.args.iter_mut().zip(others).filter(|(a, b)| *a != b) {
            *arg = emit.scalar(Scalar::IntSelect, &[condition, *arg, other]);
        }
        function.blocks[id].exit = Exit::Jump(edge);
        changed = true;
    }
    changed
}
