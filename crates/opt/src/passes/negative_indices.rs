//! Makes Python's negative indices cost nothing where an index is not negative.
//!
//! Lowering tests an index as unsigned, and adds the length on a second path. Early on that becomes
//! a select and one check, which other passes can share and fold. At the end, those that are left
//! become two paths again, the second of them cold. The limit in a check for [`Failure::Index`] is
//! taken to be a length, and so not negative.

use keelback_ir::Scalar::*;
use keelback_ir::*;

use crate::context::Context;
use crate::edit::*;

fn operands(inst: &Inst, op: Scalar) -> Option<&[Operand]> {
    (inst.op == Op::Scalar(op)).then_some(&inst.args)
}

pub fn run(function: &mut Function, _: &mut Context) -> bool {
    let found = slow_paths(function).filter_map(|(id, slow, index, length)| {
        let Block { params, insts, exit: Exit::Jump(onward), .. } = &function.blocks[slow] else {
            return None;
        };
        let ([sum, test, check], edge) = (&insts[..], function.blocks[id].exit.edge(0)) else {
            return None;
        };
        let pairs = edge.args.iter().zip(&onward.args).enumerate();
        let mut differences = pairs.filter(|(_, (a, b))| a != b);
        let (at, (&plain, &wrapped)) = differences.next()?;
        let fits = params.is_empty()
            && onward.target == edge.target
            && (plain, wrapped.var()) == (index, sum.result)
            && differences.next().is_none()
            && operands(test, UintLt)? == [wrapped, length]
            && (check.op, check.args.first()?.var()) == (Op::Check(Failure::Index), test.result);
        fits.then(|| (id, index, length, check.pos, at, edge.clone()))
    });
    let found: Vec<_> = found.collect();
    let changed = !found.is_empty();
    for (id, index, length, pos, at, mut edge) in found {
        let mut emit = Emitter::at_end(function, id, pos);
        let is_negative = emit.scalar(IntLt, &[index, Operand::Int(0)]);
        let wrapped = emit.scalar(IntAdd, &[index, length]);
        edge.args[at] = emit.scalar(IntSelect, &[is_negative, wrapped, index]);
        let fits = emit.scalar(UintLt, &[edge.args[at], length]);
        emit.effect(Op::Check(Failure::Index), &[fits]);
        function.blocks[id].exit = Exit::Jump(edge);
    }
    changed
}

/// Each block that tests an index, the block that adds the length if that fails, and those two.
fn slow_paths(function: &Function) -> impl Iterator<Item = (BlockId, BlockId, Operand, Operand)> {
    let definitions = definitions(function);
    function.blocks.iter().filter_map(move |(id, block)| {
        let Exit::Branch { condition, otherwise, .. } = &block.exit else { return None };
        let &[index, length] = operands(definitions[condition.var()?.index()]?, UintLt)? else {
            return None;
        };
        let sum = operands(function.blocks[otherwise.target].insts.first()?, IntAdd)?;
        (sum == [index, length] || sum == [length, index]).then_some((
            id,
            otherwise.target,
            index,
            length,
        ))
    })
}

pub fn expand(function: &mut Function, _: &mut Context) -> bool {
    let definitions = definitions(function);
    let made_by = |operand: Operand, op| operands(definitions[operand.var()?.index()]?, op);
    let found = sites(function).filter_map(|((id, at), select)| {
        let &[condition, wrapped, index] = operands(select, IntSelect)? else { return None };
        let [test, check, ..] = &function.blocks[id].insts[at + 1..] else { return None };
        let &[checked, length] = operands(test, UintLt)? else { return None };
        let fits = checked.var() == select.result
            && check.op == Op::Check(Failure::Index)
            && check.args[0].var() == test.result
            && made_by(condition, IntLt)? == [index, Operand::Int(0)]
            && made_by(wrapped, IntAdd)? == [index, length];
        fits.then_some(((id, at + 2), index, length))
    });
    let found: Vec<_> = found.collect();
    let mut aliases = Aliases::default();
    for &((id, at), index, length) in found.iter().rev() {
        let (check, rest) = split_block(function, (id, at));
        let [select, test] = [at - 2, at - 1].map(|at| function.blocks[id].insts[at].result);
        function.blocks[id].insts.truncate(at - 2);
        function.blocks[rest].params.extend(select);
        test.into_iter().for_each(|test| aliases.set(test, Operand::Int(1)));

        let cold = function.add_block(&[]);
        let mut emit = Emitter::at_end(function, cold, check.pos);
        // An index past the length is still out of range after this.
        let wrapped = emit.scalar(IntAdd, &[index, length]);
        let fits = emit.scalar(UintLt, &[wrapped, length]);
        emit.effect(check.op, &[fits]);
        function.blocks[cold].exit = jump(rest, [wrapped]);

        let condition = Emitter::at_end(function, id, check.pos).scalar(UintLt, &[index, length]);
        let then = Edge { target: rest, args: vec![index] };
        function.blocks[id].exit = Exit::Branch { condition, then, otherwise: Edge::to(cold) };
    }
    aliases.apply(function);
    // These include the ones that raise, which never became selects.
    let slow: Vec<BlockId> = slow_paths(function).map(|(_, slow, ..)| slow).collect();
    for &id in &slow {
        function.blocks[id]
            .insts
            .insert(0, inst(Op::Hint(Hint::Unlikely), &[], None, PosId::UNKNOWN));
    }
    !slow.is_empty()
}
