//! Which parts of a virtualizable a loop takes as arguments, after its reds.
//!
//! While the loop runs, those parts of the object may be out of date. They are stored before any
//! call that can reach them, as its read and write sets tell, and when the loop is left. So the
//! compiled interpreter uses the object like any other, and pays nothing.

use keelback_trace::{FieldId, Kind, Shape, TypeId};

use crate::heap;
use crate::loaded::Loaded;

/// A longer array stays in memory.
const MAX_ITEMS: u64 = 256;

/// Objects of another type, or with arrays of other lengths, have other loops.
#[derive(Debug, PartialEq, Eq)]
pub struct Layout {
    pub ty: TypeId,
    pub arrays: Vec<Array>,
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Array {
    pub field: FieldId,
    pub ty: TypeId,
    pub length: u64,
    /// The index of its first item among the parts.
    pub first: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Field(FieldId),
    Item(Array, u64),
}

impl Layout {
    /// `None` for null.
    pub fn of(loaded: &Loaded, object: u64) -> Option<Layout> {
        let ty = (object != 0).then(|| heap::type_of(object))?;
        let mut layout = Layout { ty, arrays: Vec::new(), parts: Vec::new() };
        for field in loaded.virtualizable_fields(ty) {
            let info = &loaded.program.fields[field];
            if let Some((ty, length)) = array_in(loaded, object, field, &layout.arrays) {
                let array = Array { field, ty, length, first: layout.parts.len() };
                layout.arrays.push(array);
                layout.parts.extend((0..array.length).map(|index| Part::Item(array, index)));
            } else if !info.immutable && !loaded.field_traits[field].virtualizable_items {
                layout.parts.push(Part::Field(field));
            }
        }
        Some(layout)
    }

    /// Whether [`Layout::of`] would give this. It is asked each time that a loop is entered.
    pub fn is_of(&self, loaded: &Loaded, object: u64) -> bool {
        let mut met = 0;
        let agrees = |field| {
            let known = self.arrays.get(met).filter(|array| array.field == field);
            let found = array_in(loaded, object, field, &self.arrays[..met]);
            met += usize::from(known.is_some());
            found == known.map(|array| (array.ty, array.length))
        };
        object != 0
            && heap::type_of(object) == self.ty
            && loaded.virtualizable_fields(self.ty).all(agrees)
    }
}

/// The type and length of the array in a field, if its items are to be parts.
#[inline]
fn array_in(
    loaded: &Loaded,
    object: u64,
    field: FieldId,
    earlier: &[Array],
) -> Option<(TypeId, u64)> {
    let contents = |field| heap::field(object, &loaded.program.fields[field]);
    let holds_array = loaded.field_traits[field].virtualizable_items;
    let array = holds_array.then(|| contents(field)).filter(|&array| array != 0)?;
    let ty = Some(heap::type_of(array)).filter(|ty| loaded.virtualizable_arrays.contains(ty))?;
    let changes = matches!(loaded.program.types[ty].shape, Shape::Array { immutable: false, .. });
    let is_shared = earlier.iter().any(|other| contents(other.field) == array);
    let length = heap::length(array);
    (changes && !is_shared && length <= MAX_ITEMS).then_some((ty, length))
}

impl Part {
    pub fn kind(self, loaded: &Loaded) -> Kind {
        match self {
            Part::Field(field) => loaded.program.fields[field].storage.kind(),
            Part::Item(array, _) => loaded.program.item_storage(array.ty).kind(),
        }
    }

    #[inline]
    pub fn read(self, loaded: &Loaded, object: u64) -> u64 {
        let program = &loaded.program;
        match self {
            Part::Field(field) => heap::field(object, &program.fields[field]),
            Part::Item(Array { field, ty, .. }, index) => {
                let array = heap::field(object, &program.fields[field]);
                heap::item(array, index, program.item_storage(ty))
            }
        }
    }

    pub fn write(self, loaded: &Loaded, object: u64, bits: u64) {
        let program = &loaded.program;
        match self {
            Part::Field(field) => heap::set_field(object, &program.fields[field], bits),
            Part::Item(Array { field, ty, .. }, index) => {
                let array = heap::field(object, &program.fields[field]);
                heap::set_item(array, index, program.item_storage(ty), bits);
            }
        }
    }
}
