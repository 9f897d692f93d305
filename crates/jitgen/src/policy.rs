//! Which functions traces look inside.

use keelback_ir::analysis::Cfg;
use keelback_ir::*;
use rustc_hash::FxHashMap;

pub enum Policy {
    Follow,
    /// Each of its loops goes over a list that never changes, held by one of these fields of these
    /// parameters. So if they are constants the loops unroll without a guard, as if `unroll_safe`.
    FollowIfBounded(Vec<(u32, FieldId)>),
    Call,
}

pub fn policy(module: &Module, function: &Function) -> Policy {
    if is_opaque(function) {
        return Policy::Call;
    }
    let headers = loop_headers(function);
    if function.attributes.unroll_safe || headers.is_empty() {
        return Policy::Follow;
    }
    let definitions: FxHashMap<Operand, &Inst> =
        function.insts().filter_map(|inst| Some((inst.result?.into(), inst))).collect();
    let bound = |header: BlockId| {
        let Block { params, exit: Exit::Branch { condition, .. }, .. } = &function.blocks[header]
        else {
            return None;
        };
        let test = definitions.get(condition).filter(|it| it.op == Op::Scalar(Scalar::IntLt))?;
        test.args[0].var().filter(|counter| params.contains(counter))?;
        let length = definitions.get(&test.args[1]).filter(|it| it.op == Op::Length)?;
        let Inst { op: Op::GetField(field), args, .. } = definitions.get(&length.args[0])? else {
            return None;
        };
        let param = function.params().iter().position(|&param| args[0] == param.into())?;
        module.fields[*field].hints.immutable_items.then_some((param as u32, *field))
    };
    headers
        .into_iter()
        .map(bound)
        .collect::<Option<_>>()
        .map_or(Policy::Call, Policy::FollowIfBounded)
}

/// Whether a hint keeps traces out.
fn is_opaque(function: &Function) -> bool {
    let Attributes { elidable, loop_invariant, dont_look_inside, .. } = function.attributes;
    elidable || loop_invariant || dont_look_inside
}

fn loop_headers(function: &Function) -> Vec<BlockId> {
    let cfg = Cfg::of(function);
    let retreats =
        |&block: &BlockId| cfg.predecessors(block).iter().any(|&it| cfg.retreats(it, block));
    cfg.order().iter().copied().filter(retreats).collect()
}

/// Where the program's source has a loop that keeps traces out of a function with no hint.
pub fn opaque_loop(module: &Module, function: &Function) -> Option<PosId> {
    let has_hint = is_opaque(function) || function.attributes.unroll_safe;
    let headers = if has_hint { Vec::new() } else { loop_headers(function) };
    let mut positions = headers.into_iter().map(|header| function.blocks[header].exit_pos);
    positions.find(|&position| module.positions[position].line != 0)
}
