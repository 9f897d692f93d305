//! Makes one unsigned check of the two in `assert 0 <= i < len(items)`.

use keelback_ir::Scalar::*;
use keelback_ir::*;

use crate::context::Context;
use crate::edit::{Emitter, definitions, sites};

pub fn run(function: &mut Function, cx: &mut Context) -> bool {
    let definitions = definitions(function);
    let made =
        |operand: Operand| definitions[operand.var()?.index()].map(|it| (it.op, &it.args[..]));
    let line = |inst: &Inst| {
        cx.module.positions.get(inst.pos).map(|it| (&it.file, it.line, it.inlined_at))
    };
    let pairs = sites(function).filter_map(|((id, second), upper)| {
        let (Op::Check(_), Some((Op::Scalar(IntLt), &[index, limit]))) =
            (upper.op, made(*upper.args.first()?))
        else {
            return None;
        };
        // Nothing between the two may show, or rely on the first.
        let is_idle = |inst: &Inst| match inst.op {
            Op::Scalar(scalar) => !scalar.divides(),
            op => matches!(op, Op::GetField(_) | Op::Length),
        };
        let insts = &function.blocks[id].insts;
        let first = insts[..second].iter().rposition(|inst| !is_idle(inst))?;
        let fits = (insts[first].op, line(&insts[first])) == (upper.op, line(upper))
            && made(insts[first].args[0])? == (Op::Scalar(IntLe), &[Operand::Int(0), index])
            && matches!((limit, made(limit)), (Operand::Int(0..), _) | (_, Some((Op::Length, _))));
        fits.then_some((id, first, second, [index, limit]))
    });
    let pairs: Vec<_> = pairs.collect();
    for &(id, first, second, operands) in pairs.iter().rev() {
        let (insts, mut test) = (&mut function.blocks[id].insts, Vec::new());
        let mut emit =
            Emitter { values: &mut function.values, insts: &mut test, pos: insts[second].pos };
        insts[second].args[0] = emit.scalar(UintLt, &operands);
        insts.splice(second..second, test);
        insts.remove(first);
    }
    !pairs.is_empty()
}
