//! Turns a function's tail calls to itself into a loop.
//!
//! The loop counts its turns, so that recursion without end still stops as a stack overflow.

use keelback_ir::*;

use crate::context::Context;
use crate::edit::{Emitter, jump, take_block};

/// About as many of the smallest frames as the stack holds.
const GREATEST_DEPTH: i64 = 4 << 20;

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
    let mut body = take_block(&mut function.blocks[entry]);
    let params: Vec<Value> =
        body.params.iter().map(|&it| function.values.push(function.values[it])).collect();
    let room = function.values.push(Kind::Int);
    body.params.push(room);
    let head = function.blocks.push(body);
    let args = params.iter().copied().map(Operand::Var);
    function.blocks[entry].exit = jump(head, args.chain([Operand::Int(GREATEST_DEPTH)]));
    function.blocks[entry].params = params;
    for block in function.blocks.keys() {
        if !ends_in_tail_call(&function.blocks[block]) {
            continue;
        }
        let call = function.blocks[block].insts.pop().expect("it ends in a call");
        let mut emit = Emitter::at_end(function, block, call.pos);
        let room = emit.scalar(Scalar::IntSub, &[Operand::Var(room), Operand::Int(1)]);
        let has_room = emit.scalar(Scalar::IntNe, &[room, Operand::Int(0)]);
        emit.effect(Op::Check(Failure::StackOverflow), &[has_room]);
        function.blocks[block].exit = jump(head, call.args.into_iter().chain([room]));
    }
    true
}
