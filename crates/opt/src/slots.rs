//! The fields of a struct, or the items of a short array, as numbered slots.

use keelback_ir::*;

/// Longer arrays are not taken apart.
pub const MAX_ITEMS: i64 = 16;

#[derive(Clone, PartialEq)]
pub enum Slots {
    Fields(Vec<FieldId>),
    Items(TypeId, usize),
}

/// A struct's fields, with those that it inherits.
pub fn all_fields(module: &Module, ty: TypeId) -> impl Iterator<Item = FieldId> {
    let lineage = std::iter::successors(Some(ty), |&ty| module.types[ty].base());
    lineage.flat_map(|ty| match &module.types[ty].shape {
        Shape::Struct { fields, .. } => fields.iter().copied(),
        Shape::Array { .. } => [].iter().copied(),
    })
}

pub fn storage_of(module: &Module, location: Location) -> Storage {
    match location {
        Location::Field(field) => module.fields[field].storage,
        Location::Items(ty) => module.item_storage(ty),
        Location::Raw => Storage::I64,
    }
}

impl Slots {
    /// `None` unless the instruction allocates an object that could be taken apart.
    pub fn of(module: &Module, inst: &Inst) -> Option<Slots> {
        match (inst.op, &inst.args[..]) {
            (Op::New(ty), _) if module.types[ty].finalizer().is_none() => {
                Some(Slots::Fields(all_fields(module, ty).collect()))
            }
            (Op::NewArray(ty), &[Operand::Int(length @ 0..=MAX_ITEMS)]) => {
                Some(Slots::Items(ty, length as usize))
            }
            _ => None,
        }
    }

    /// Whether an instruction uses one of its operands in a way that needs no real object.
    pub fn only_accesses(inst: &Inst, operand: usize) -> bool {
        match inst.op {
            Op::GetField(_) | Op::SetField(_) => operand == 0,
            Op::GetItem(_) | Op::SetItem(_) => operand == 0 && inst.args[1].var().is_none(),
            Op::Scalar(_) | Op::Length | Op::TypeOf | Op::IsInstance(_) | Op::KeepAlive => true,
            _ => false,
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Slots::Fields(fields) => fields.len(),
            Slots::Items(_, length) => *length,
        }
    }

    pub fn location(&self, slot: usize) -> Location {
        match self {
            Slots::Fields(fields) => Location::Field(fields[slot]),
            Slots::Items(ty, _) => Location::Items(*ty),
        }
    }

    /// The slot that a load or a store names.
    pub fn find(&self, inst: &Inst) -> Option<usize> {
        match (self, inst.op, &inst.args[..]) {
            (Slots::Fields(fields), Op::GetField(field) | Op::SetField(field), _) => {
                fields.iter().position(|&other| other == field)
            }
            (
                Slots::Items(ty, length),
                Op::GetItem(of) | Op::SetItem(of),
                &[_, Operand::Int(at), ..],
            ) => usize::try_from(at).ok().filter(|at| at < length && of == *ty),
            _ => None,
        }
    }

    pub fn load(&self, slot: usize, object: Operand) -> (Op, Operands) {
        match self {
            Slots::Fields(fields) => (Op::GetField(fields[slot]), [object][..].into()),
            Slots::Items(ty, _) => {
                (Op::GetItem(*ty), [object, Operand::Int(slot as i64)][..].into())
            }
        }
    }

    pub fn store(&self, slot: usize, object: Operand, value: Operand) -> (Op, Operands) {
        match self {
            Slots::Fields(fields) => (Op::SetField(fields[slot]), [object, value][..].into()),
            Slots::Items(ty, _) => {
                (Op::SetItem(*ty), [object, Operand::Int(slot as i64), value].into())
            }
        }
    }
}
