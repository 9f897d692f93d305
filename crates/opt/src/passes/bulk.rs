//! Turns short copies and fills into loads and stores, for `fold-constants`.

use keelback_ir::*;

use crate::edit::Emitter;

/// Bulk operations on at most this many items become loads and stores.
const MAX_UNROLLED: i64 = 8;

pub fn unroll(function: &mut Function, id: BlockId, module: &Module) -> bool {
    let count_of = |inst: &Inst| match (inst.op, &inst.args[..]) {
        (Op::FillItems(_), &[_, Operand::Int(_), Operand::Int(count @ 0..=MAX_UNROLLED), _])
        | (Op::CopyItems { .. }, &[.., Operand::Int(count @ 0..=1)])
        | (
            Op::CopyItems { .. },
            &[_, Operand::Int(_), _, Operand::Int(_), Operand::Int(count @ 0..=MAX_UNROLLED)],
        ) => Some(count),
        _ => None,
    };
    if function.blocks[id].insts.iter().all(|inst| count_of(inst).is_none()) {
        return false;
    }
    let at = |start, offset| match start {
        Operand::Int(start) => Operand::Int(i64::wrapping_add(start, offset)),
        _ => start,
    };
    for inst in std::mem::take(&mut function.blocks[id].insts) {
        let mut emit = Emitter::at_end(function, id, inst.pos);
        match (inst.op, &inst.args[..], count_of(&inst)) {
            (Op::FillItems(ty), &[array, start, _, value], Some(count)) => {
                (0..count)
                    .for_each(|it| emit.effect(Op::SetItem(ty), &[array, at(start, it), value]));
            }
            (
                Op::CopyItems { source, target },
                &[from, from_start, to, to_start, _],
                Some(count),
            ) => {
                let kind = module.item_storage(source).kind();
                let load = |it| emit.value(Op::GetItem(source), &[from, at(from_start, it)], kind);
                let items: Vec<_> = (0..count).map(load).collect();
                for (it, item) in (0..).zip(items) {
                    emit.effect(Op::SetItem(target), &[to, at(to_start, it), item]);
                }
            }
            _ => emit.insts.push(inst),
        }
    }
    true
}
