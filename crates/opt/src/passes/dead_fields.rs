//! Drops the fields that nothing reads, with the stores to them, which makes objects smaller.

use keelback_ir::*;

pub fn run(module: &mut Module) {
    // Traces read what they please, at offsets that are already settled.
    if module.jit.is_some() {
        return;
    }
    let ops = module.functions.values().flat_map(Function::insts).map(|inst| inst.op);
    let mut kept = EntitySet::new();
    kept.extend(ops.filter_map(|op| if let Op::GetField(field) = op { Some(field) } else { None }));
    // Where the program can see an object die, holding a reference is a use of it.
    if module.sees_deaths() {
        kept.extend(
            module.fields.iter().filter(|(_, it)| it.storage == Storage::Ref).map(|(id, _)| id),
        );
    }
    let old = std::mem::take(&mut module.fields).into_iter();
    let numbers: Vec<_> =
        old.map(|(id, field)| kept.contains(id).then(|| module.fields.push(field))).collect();
    let renumber =
        |field: &mut FieldId| numbers[field.index()].map(|number| *field = number).is_some();
    for ty in module.types.values_mut() {
        if let Shape::Struct { fields, .. } = &mut ty.shape {
            fields.retain_mut(renumber);
        }
    }
    for object in module.objects.values_mut() {
        if let Contents::Fields(fields) = &mut object.contents {
            fields.retain_mut(|(field, _)| renumber(field));
        }
    }
    for block in module.functions.values_mut().flat_map(|function| function.blocks.values_mut()) {
        block.insts.retain_mut(|inst| match &mut inst.op {
            Op::GetField(field) | Op::SetField(field) => renumber(field),
            _ => true,
        });
    }
}
