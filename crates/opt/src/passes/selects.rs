//! Turns a branch that only chooses between two integers into a select. It runs last, since jump
//! threading and range analysis learn more from the branch.

use keelback_ir::*;

use crate::context::Context;
use crate::edit::Emitter;

pub fn run(function: &mut Function, _: &mut Context) -> bool {
    let mut changed = false;
    for id in function.blocks.keys() {
        let block = &function.blocks[id];
        let Exit::Branch { condition, then, otherwise } = &block.exit else { continue };
        let mut differences =
            (0..then.args.len()).filter(|&at| then.args.get(at) != otherwise.args.get(at));
        if let (Some(at), None) = (differences.next(), differences.next())
            && then.target == otherwise.target
            && function.kind_of(then.args[at]) == Kind::Int
        {
            let (operands, mut edge) =
                ([*condition, then.args[at], otherwise.args[at]], then.clone());
            edge.args[at] =
                Emitter::at_end(function, id, block.exit_pos).scalar(Scalar::IntSelect, &operands);
            function.blocks[id].exit = Exit::Jump(edge);
            changed = true;
        }
    }
    changed
}
