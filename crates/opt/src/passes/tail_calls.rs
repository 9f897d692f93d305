//! Turns a function's tail calls to itself into a loop.

use keelback_ir::*;

use crate::context::Context;
use crate::edit::{jump, take_block};

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    let ends_in_tail_call = |block: &Block| match (block.insts.last(), &block.exit) {
        (Some(call), Exit::Return(value)) => {
            call.op == Op::Call(cx.id) && call.result.map(Operand::Var) == *value
        }
        _ => false,
    };
    let returns = function.blocks.values().filter(|block| matches!(block.exit, Exit::Return(_)));
    // Recursion that a handler may see overflow, or that has no way out, must still overflow.
    if function.attributes.overflow_raises
        || !returns.clone().any(ends_in_tail_call)
        || returns.clone().all(ends_in_tail_call)
    {
        return false;
    }
    let entry = function.entry();
    let body = take_block(&mut function.blocks[entry]);
    let params: Vec<Value> =
        body.params.iter().map(|&it| function.values.push(function.values[it])).collect();
    let head = function.blocks.push(body);
    function.blocks[entry].exit = jump(head, params.iter().copied().map(Operand::Var));
    function.blocks[entry].params = params;
    for block in function.blocks.values_mut().filter(|block| ends_in_tail_call(block)) {
        block.exit = jump(head, block.insts.pop().into_iter().flat_map(|call| call.args));
    }
    true
}
