//! Reads the objects that were made at build time.

use keelback_ir::*;

use crate::edit::truncate_constant;

/// `None` if the object has no such field, as in code that a failed test makes dead.
pub fn field(module: &Module, object: &Object, field: FieldId) -> Option<Operand> {
    let Field { owner, storage, .. } = module.fields[field];
    let Contents::Fields(fields) = &object.contents else { return None };
    module.subtypes(owner).contains(&object.ty.as_u32()).then(|| {
        let listed = fields.iter().find(|(other, _)| *other == field);
        listed
            .map_or(Operand::zero(storage.kind()), |&(_, value)| truncate_constant(value, storage))
    })
}

pub fn item(module: &Module, object: &Object, ty: TypeId, index: i64) -> Option<Operand> {
    let index = usize::try_from(index).ok().filter(|_| object.ty == ty)?;
    match &object.contents {
        Contents::Fields(_) => None,
        Contents::Items(items) => {
            Some(truncate_constant(*items.get(index)?, module.item_storage(ty)))
        }
        Contents::Bytes(bytes) => Some(Operand::Int((*bytes.get(index)?).into())),
    }
}

/// The constants that an object lists, but for bytes.
pub fn operands_mut(object: &mut Object) -> impl Iterator<Item = &mut Operand> {
    let (fields, items): (&mut [_], &mut [_]) = match &mut object.contents {
        Contents::Fields(fields) => (fields, &mut []),
        Contents::Items(items) => (&mut [], items),
        Contents::Bytes(_) => (&mut [], &mut []),
    };
    fields.iter_mut().map(|(_, value)| value).chain(items)
}
