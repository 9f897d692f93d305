//! Removes dead operations and empty blocks, and merges a block into its only predecessor.

use keelback_ir::*;

use crate::context::Context;
use crate::edit::*;

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    let mut changed = remove_dead(function, cx);
    if function.blocks.len() > 1 {
        if bypass_empty(function) {
            compact(function);
            changed = true;
        }
        changed |= merge(function);
    }
    changed
}

fn remove_dead(function: &mut Function, cx: &Context) -> bool {
    let (definitions, incoming) = (definitions(function), incoming(function));
    let mut homes = vec![None; function.values.len()];
    let mut pending: Vec<Operand> = Vec::new();
    let mut live = vec![false; function.values.len()];
    for (id, block) in &function.blocks {
        for (index, param) in block.params.iter().enumerate() {
            homes[param.index()] = Some((id, index));
        }
        pending.extend(block.exit.own_operands());
        let caught = block.caught_call();
        for (index, inst) in block.insts.iter().enumerate() {
            if caught == Some(index) || !cx.known.is_removable(cx.module, inst.op) {
                inst.result.into_iter().for_each(|result| live[result.index()] = true);
                pending.extend(&inst.args);
            }
        }
    }
    while let Some(operand) = pending.pop() {
        let Some(value) = operand.var().filter(|value| !live[value.index()]) else { continue };
        live[value.index()] = true;
        if let Some(inst) = definitions[value.index()] {
            pending.extend(&inst.args);
        } else if let Some((block, index)) = homes[value.index()] {
            pending.extend(incoming[block.index()].iter().map(|args| args[index]));
        }
    }
    drop(incoming);
    let mut changed = retain_params(function, |param| live[param.index()]);
    for block in function.blocks.values_mut() {
        let (count, caught) = (block.insts.len(), block.caught_call());
        let mut indices = 0..;
        block.insts.retain(|inst| {
            let is_caught = indices.next() == caught;
            match inst.result {
                Some(result) => live[result.index()],
                None => is_caught || !cx.known.is_removable(cx.module, inst.op),
            }
        });
        changed |= block.insts.len() != count;
    }
    changed
}

/// Sends edges past the blocks that do nothing but pass on their parameters.
fn bypass_empty(function: &mut Function) -> bool {
    let mut outside = use_counts(function);
    let is_empty = |(id, block): (BlockId, &Block)| {
        if !block.insts.is_empty() || block.exit.edges().iter().any(|edge| edge.target == id) {
            return false;
        }
        let own = block.exit.operands().filter_map(|it| it.var());
        // A compact function numbers a block's parameters in a row.
        let is_param =
            |it: &Value| block.params.first() <= Some(it) && Some(it) <= block.params.last();
        own.filter(is_param).for_each(|value| outside[value.index()] -= 1);
        block.params.iter().all(|param| outside[param.index()] == 0)
    };
    let empty: Vec<bool> = function.blocks.iter().map(is_empty).collect();
    let mut changed = false;
    // From the last, so that a chain of them is skipped in one step.
    for id in function.blocks.keys().rev() {
        let mut exit = take_exit(&mut function.blocks[id]);
        let can_skip = |edge: &Edge| empty[edge.target.index()] && edge.target > id;
        for edge in exit.edges_mut().into_iter().filter(|edge| can_skip(edge)) {
            if let Some(onward) = onward(&function.blocks[edge.target], &edge.args) {
                *edge = onward;
                changed = true;
            }
        }
        if let Exit::Jump(edge) = &exit
            && let target = &function.blocks[edge.target]
            && can_skip(edge)
            && matches!(target.exit, Exit::Return(_))
        {
            let mut copy = target.exit.clone();
            copy.operands_mut().for_each(|it| *it = passed(target, &edge.args, *it));
            exit = copy;
            changed = true;
        }
        function.blocks[id].exit = exit;
    }
    changed
}

fn passed(block: &Block, args: &[Operand], operand: Operand) -> Operand {
    let index = operand.var().and_then(|value| block.params.binary_search(&value).ok());
    index.map_or(operand, |index| args[index])
}

/// Where an empty block leads if it is given some arguments.
fn onward(block: &Block, args: &[Operand]) -> Option<Edge> {
    let edge = match &block.exit {
        Exit::Jump(edge) => edge,
        Exit::Branch { condition, then, otherwise } => match passed(block, args, *condition) {
            Operand::Int(0) => otherwise,
            Operand::Int(_) => then,
            _ => return None,
        },
        _ => return None,
    };
    let args = edge.args.iter().map(|&arg| passed(block, args, arg)).collect();
    Some(Edge { target: edge.target, args })
}

fn merge(function: &mut Function) -> bool {
    let counts = edge_counts(function);
    let mut aliases = Aliases::default();
    let mut changed = false;
    for id in function.blocks.keys() {
        while let Exit::Jump(edge) = &function.blocks[id].exit
            && counts[edge.target.index()] == 1
        {
            let Edge { target, args } = edge.clone();
            let next = take_block(&mut function.blocks[target]);
            next.params.into_iter().zip(args).for_each(|(param, arg)| aliases.set(param, arg));
            let block = &mut function.blocks[id];
            block.insts.extend(next.insts);
            (block.exit, block.exit_pos) = (next.exit, next.exit_pos);
            changed = true;
        }
    }
    aliases.apply(function);
    changed
}
