//! Where fields lie in their objects.

use keelback_abi::object::{HEADER_SIZE, MIN_OBJECT_SIZE, WORD};

use crate::{FieldId, Module, SecondaryMap, Shape, TypeId};

#[derive(Debug)]
pub struct Layout {
    offsets: SecondaryMap<FieldId, u32>,
    /// The end of the last field, where a subtype's fields start.
    used: SecondaryMap<TypeId, usize>,
}

impl Layout {
    pub fn of(module: &Module) -> Layout {
        let mut layout = Layout { offsets: SecondaryMap::new(), used: SecondaryMap::new() };
        for (id, ty) in &module.types {
            let Shape::Struct { base, fields, .. } = &ty.shape else { continue };
            let mut used = base.map_or(HEADER_SIZE, |base| layout.used[base]);
            let mut fields = fields.clone();
            fields.sort_by_key(|&field| std::cmp::Reverse(module.fields[field].storage.size()));
            for field in fields {
                let size = module.fields[field].storage.size();
                used = used.next_multiple_of(size);
                layout.offsets[field] = used as u32;
                used += size;
            }
            layout.used[id] = used;
        }
        layout
    }

    /// From the start of the object's header.
    pub fn offset(&self, field: FieldId) -> u32 {
        self.offsets[field]
    }

    /// The bytes that a struct takes, with its header.
    pub fn size(&self, ty: TypeId) -> u32 {
        self.used[ty].next_multiple_of(WORD).max(MIN_OBJECT_SIZE) as u32
    }
}
