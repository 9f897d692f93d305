//! Says why each allocation in a function is still there.

use keelback_ir::*;

use crate::edit::sites;
use crate::lifetime::is_escape;
use crate::slots::{MAX_ITEMS, Slots};

pub struct Reason {
    pub text: String,
    /// Where the object escapes, or else where it is allocated.
    pub pos: PosId,
}

/// By the value that each allocation defines.
pub fn allocation_reasons(module: &Module, function: &Function) -> Vec<(Value, Reason)> {
    let mut slots: SecondaryMap<Value, Option<Slots>> = SecondaryMap::new();
    let mut reasons = std::collections::BTreeMap::new();
    let mut give = |object: Value, text: String, pos| {
        _ = reasons.entry(object).or_insert(Reason { text, pos })
    };
    let allocations = || sites(function).filter(|(_, it)| it.op.effect() == Effect::Allocates);
    for (object, inst) in allocations().filter_map(|(_, inst)| Some((inst.result?, inst))) {
        slots[object] = Slots::of(module, inst);
        match (&slots[object], &inst.args[..]) {
            (Some(_), _) => {}
            (None, []) => give(object, "it has a finalizer".into(), inst.pos),
            (None, [Operand::Var(_)]) => {
                give(object, "its length is not a constant".into(), inst.pos)
            }
            (None, _) => give(object, format!("it has more than {MAX_ITEMS} items"), inst.pos),
        }
    }
    let tracked = |operand: &Operand| operand.var().and_then(|it| Some((it, slots[it].as_ref()?)));
    for block in function.blocks.values() {
        for inst in &block.insts {
            for (object, slots) in inst.args.iter().filter_map(tracked) {
                if is_escape(inst, object, slots) {
                    give(object, by_inst(module, inst, object), inst.pos);
                }
            }
        }
        for (object, _) in block.exit.operands().filter_map(tracked) {
            let text = match block.exit {
                Exit::Return(_) => "it is returned",
                Exit::Raise(_) | Exit::Trap(..) => "it is raised",
                _ => "it meets another value where paths join",
            };
            give(object, text.into(), block.exit_pos);
        }
    }
    for (object, inst) in allocations().filter_map(|(_, inst)| Some((inst.result?, inst))) {
        give(object, "it does not escape, but `remove-mallocs` has not run since".into(), inst.pos);
    }
    reasons.into_iter().collect()
}

fn by_inst(module: &Module, inst: &Inst, object: Value) -> String {
    match inst.op {
        Op::Call(callee) => {
            format!("it is passed to `{}`, which was not inlined", module.functions[callee].name)
        }
        Op::Dispatch(_) => "it is passed to a call with several possible targets".into(),
        Op::Native(native) => format!("it is passed to the runtime's `{}`", native.info().name),
        Op::SetField(field) if inst.args[1] == object.into() => {
            let Field { name, owner, .. } = &module.fields[field];
            format!("it is stored in `{}.{name}`", module.types[*owner].name)
        }
        Op::SetItem(_) | Op::FillItems(_) if inst.args.last() == Some(&object.into()) => {
            "it is stored in a list".into()
        }
        Op::GetItem(_) | Op::SetItem(_) => "it is indexed by a variable".into(),
        Op::CopyItems { .. } | Op::FillItems(_) => "its items are copied or filled in bulk".into(),
        op => format!("it is an operand of `{}`", op.name()),
    }
}
