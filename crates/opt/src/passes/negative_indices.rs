//! Makes Python's negative indices cost nothing where an index is not negative.
//!
//! Early on, `if i < 0: i += n` becomes a select, which other passes can share and fold. At the end,
//! a select that is left, with its bounds check, becomes one unsigned test with a cold path. That
//! takes the limit in a check for [`Failure::Index`] to be a length, and so not negative.

use keelback_ir::Scalar::*;
use keelback_ir::*;

use crate::context::Context;
use crate::edit::*;

fn operands(inst: &Inst, op: Scalar) -> Option<&[Operand]> {
    (inst.op == Op::Scalar(op)).then_some(&inst.args)
}

pub fn run(function: &mut Function, _: &mut Context) -> bool {
    let mut changed = false;
    for id in function.blocks.keys() {
        if let Some((condition, sum, at, mut edge)) = wrapping_at(function, id) {
            let mut emit = Emitter::at_end(function, id, sum.pos);
            let wrapped = emit.scalar(IntAdd, &sum.args);
            edge.args[at] = emit.scalar(IntSelect, &[condition, wrapped, edge.args[at]]);
            function.blocks[id].exit = Exit::Jump(edge);
            changed = true;
        }
    }
    changed
}

/// The condition, the sum, the argument that it replaces, and the edge that passes the index as is.
fn wrapping_at(function: &Function, id: BlockId) -> Option<(Operand, Inst, usize, Edge)> {
    let block = &function.blocks[id];
    let Exit::Branch { condition, then, otherwise } = &block.exit else { return None };
    let test = block.insts.last().filter(|test| test.result == condition.var())?;
    let &[index, Operand::Int(0)] = operands(test, IntLt)? else { return None };
    let Block { params, insts, exit: Exit::Jump(onward), .. } = &function.blocks[then.target]
    else {
        return None;
    };
    let [sum] = &insts[..] else { return None };
    let mut differences =
        (0..).zip(onward.args.iter().zip(&otherwise.args)).filter(|(_, (a, b))| a != b);
    let (at, (wrapped, plain)) = differences.next()?;
    let fits = params.is_empty()
        && onward.target == otherwise.target
        && operands(sum, IntAdd)?[0] == index
        && (wrapped.var(), *plain) == (sum.result, index)
        && differences.next().is_none();
    fits.then(|| (*condition, sum.clone(), at, otherwise.clone()))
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
        emit.effect(Op::Hint(Hint::Unlikely), &[]);
        // An index past the length is still out of range after this.
        let wrapped = emit.scalar(IntAdd, &[index, length]);
        let fits = emit.scalar(UintLt, &[wrapped, length]);
        emit.effect(check.op, &[fits]);
        function.blocks[cold].exit = jump(rest, [wrapped]);

        let condition = Emitter::at_end(function, id, check.pos).scalar(UintLt, &[index, length]);
        let then = Edge { target: rest, args: vec![index] };
        function.blocks[id].exit = Exit::Branch { condition, then, otherwise: Edge::to(cold) };
    }
    aliases.apply(function)
}
