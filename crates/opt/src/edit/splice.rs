//! Replaces calls by copies of their callees.

use keelback_ir::*;

use super::*;
use crate::context::Context;

/// Each site is a `Call` of a function that [`Context::body`] has.
pub fn inline_calls(function: &mut Function, cx: &mut Context, mut calls: Vec<Site>) -> bool {
    calls.sort_unstable();
    calls.dedup();
    let mut variables = Variables::default();
    // From the last, so that splitting a block moves no other site.
    for &site in calls.iter().rev() {
        let (call, rest) = split_block(function, site);
        let Op::Call(callee) = call.op else { unreachable!("only direct calls are inlined") };
        let after = &function.blocks[rest];
        let handler = match after.exit.clone() {
            Exit::Catch { exception, returned, raised } if after.insts.is_empty() => Some(
                Handler::new(function, &mut variables, &call, rest, exception, [returned, raised]),
            ),
            _ => {
                function.blocks[rest].params.extend(call.result);
                None
            }
        };
        let entry = copy_body(function, cx, callee, call.pos, rest, handler);
        function.blocks[site.0].exit = jump(entry, call.args);
    }
    variables.restore(function);
    !calls.is_empty()
}

/// The block that takes the exceptions of a call which a `Catch` followed.
#[derive(Clone, Copy)]
struct Handler(BlockId);

impl Handler {
    /// Also turns `rest` into the block that takes the call's result.
    fn new(
        function: &mut Function,
        variables: &mut Variables,
        call: &Inst,
        rest: BlockId,
        exception: Value,
        [returned, raised]: [Edge; 2],
    ) -> Handler {
        call.result.into_iter().chain([exception]).for_each(|value| variables.add(value));
        let on_return =
            new_block(vec![assign(exception, Operand::Null)], Exit::Jump(returned), call.pos);
        function.blocks[rest] = Block { params: call.result.into_iter().collect(), ..on_return };
        let zero = call.result.map(|result| assign(result, Operand::zero(function.values[result])));
        let on_raise = new_block(zero.into_iter().collect(), Exit::Jump(raised), call.pos);
        Handler(function.blocks.push(Block { params: vec![exception], ..on_raise }))
    }

    /// Sends here the exceptions of each call in a block.
    fn guard(self, function: &mut Function, cx: &Context, id: BlockId) {
        let block = &function.blocks[id];
        for index in (0..block.caught_call().unwrap_or(block.insts.len())).rev() {
            if cx.known.effects.can_raise(function.blocks[id].insts[index].op) {
                let (call, rest) = split_block(function, (id, index));
                let exception = function.values.push(Kind::Ref);
                let raised = Edge { target: self.0, args: vec![exception.into()] };
                let block = &mut function.blocks[id];
                block.exit = Exit::Catch { exception, returned: Edge::to(rest), raised };

                block.insts.push(call);
            }
        }
    }
}

/// Returns the copy of the entry block.
fn copy_body(
    function: &mut Function,
    cx: &mut Context,
    callee: FuncId,
    call: PosId,
    rest: BlockId,
    handler: Option<Handler>,
) -> BlockId {
    let module = cx.module;
    let callee = &module.functions[callee];
    let (first_block, first_value) = (function.blocks.len(), function.values.len());
    callee.values.values().for_each(|&kind| _ = function.values.push(kind));
    let shift = |value: &mut Value| *value = Value::new(value.index() + first_value);
    for mut block in callee.blocks.values().cloned() {
        block.definitions_mut().for_each(shift);
        for operand in block.operands_mut() {
            if let Operand::Var(value) = operand {
                shift(value);
            }
        }
        for edge in block.exit.edges_mut() {
            edge.target = BlockId::new(edge.target.index() + first_block);
        }
        for inst in &mut block.insts {
            inst.pos = cx.positions.inlined(module, inst.pos, call);
        }
        let pos = cx.positions.inlined(module, block.exit_pos, call);
        // Whether a raise has a position says whether its exception is new.
        let raises = matches!(block.exit, Exit::Raise(_) | Exit::Trap(Failure::Uncaught, _));
        if !raises || ![pos, block.exit_pos].contains(&PosId::UNKNOWN) {
            block.exit_pos = pos;
        }
        match (&block.exit, handler) {
            (Exit::Return(value), _) => block.exit = jump(rest, *value),
            (Exit::Raise(exception), Some(handler)) => {
                block.exit = jump(handler.0, [*exception]);
                if block.exit_pos != PosId::UNKNOWN {
                    let (op, args) = (Op::Hint(Hint::Raised), Operands::new());
                    block.insts.push(Inst { op, args, result: None, pos: block.exit_pos });
                }
            }
            _ => {}
        }
        function.blocks.push(block);
    }
    if let Some(handler) = handler {
        for index in first_block..function.blocks.len() {
            handler.guard(function, cx, BlockId::new(index));
        }
    }
    BlockId::new(first_block)
}
