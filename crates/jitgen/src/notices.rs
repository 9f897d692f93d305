//! Makes the program tell the JIT what it must hear of.

use keelback_ir::*;
use keelback_jitcode::protocol;

use crate::build::{Builder, int, split_block};

pub fn insert(module: &mut Module) {
    let mut watched_stores: SecondaryMap<FieldId, Option<FuncId>> = SecondaryMap::new();
    let functions: Vec<FuncId> = module.functions.keys().collect();
    for (id, field) in &module.fields {
        if field.hints.mutability == Mutability::QuasiImmutable {
            watched_stores[id] = Some(module.functions.push(watched_store(id, field)));
        }
    }
    let mut setter = None;
    for id in functions {
        let sets_param = |inst: &Inst| inst.op == Op::Hint(Hint::SetParam);
        if module.functions[id].insts().any(sets_param) {
            let setter = *setter.get_or_insert_with(|| module.functions.push(param_setter()));
            let settings = module.functions[id].insts_mut().filter(|inst| sets_param(inst));
            settings.for_each(|inst| inst.op = Op::Call(setter));
        }
        let function = &mut module.functions[id];
        for block in function.blocks.keys() {
            test_stores(function, block, &watched_stores);
        }
    }
}

/// A function that gives a notice. Traces call it, as jitcodes have no instruction for that.
fn notifier(name: String, params: &[Kind]) -> Function {
    let mut function = Function::new(name, params, None);
    function.attributes.dont_look_inside = true;
    function.attributes.inline = Inline::Never;
    function
}

/// `(driver or -1, name, value)`
fn param_setter() -> Function {
    let mut function = notifier("set a JIT parameter".into(), &[Kind::Int, Kind::Ref, Kind::Ref]);
    let entry = function.entry();
    let mut builder = Builder::at(&mut function, entry, PosId::UNKNOWN);
    let notice = [vec![Operand::Int(protocol::SET_PARAM)], builder.params()].concat();
    builder.inst(Op::Jit(JitOp::Notify), &notice, None);
    builder.exit(Exit::Return(None));
    function
}

/// Sends each store to a quasi-immutable field of a watched object through the field's function.
fn test_stores(
    function: &mut Function,
    block: BlockId,
    watched_stores: &SecondaryMap<FieldId, Option<FuncId>>,
) {
    for index in (0..function.blocks[block].insts.len()).rev() {
        let insts = &function.blocks[block].insts;
        let Op::SetField(field) = insts[index].op else { continue };
        let Some(watched_store) = watched_stores[field] else { continue };
        let Inst { args, pos, .. } = insts[index].clone();
        let mut since_last_call = insts[..index].iter().rev().take_while(|it| !it.op.is_call());
        if since_last_call.any(|it| matches!(it.op, Op::New(_)) && it.result == args[0].var()) {
            continue;
        }
        let rest = split_block(function, block, index + 1, &[]);
        let plain = split_block(function, block, index, &[]);
        let mut builder = Builder::at(function, block, pos);
        let watched = builder.value(Op::Jit(JitOp::IsWatched), &args[..1], Kind::Int);
        let unwatched = builder.scalar(Scalar::IntEq, &[watched, int(0)]);
        builder.leave_if(unwatched, Edge::to(plain));
        builder.inst(Op::Call(watched_store), &args, None);
        builder.jump(rest, Vec::new());
    }
}

/// `(object, value)`: the store, with a notice if it changes the field.
fn watched_store(id: FieldId, field: &Field) -> Function {
    let kind = field.storage.kind();
    let mut function = notifier(format!("change {}", field.name), &[Kind::Ref, kind]);
    let (entry, done) = (function.entry(), function.add_block(&[]));
    function.blocks[done].exit = Exit::Return(None);
    let mut builder = Builder::at(&mut function, entry, PosId::UNKNOWN);
    let params = builder.params();
    let mut values = [builder.value(Op::GetField(id), &params[..1], kind), params[1]];
    if kind == Kind::Float {
        values = values.map(|value| builder.scalar(Scalar::FloatToBits, &[value]));
    }
    let equal = if kind == Kind::Ref { Scalar::RefEq } else { Scalar::IntEq };
    let same = builder.scalar(equal, &values);
    builder.leave_if(same, Edge::to(done));
    let notice = [Operand::Int(protocol::INVALIDATE), params[0], int(id.index())];
    builder.inst(Op::Jit(JitOp::Notify), &notice, None);
    builder.inst(Op::SetField(id), &params, None);
    builder.jump(done, Vec::new());
    function
}
