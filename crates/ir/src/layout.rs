//! Where fields lie in their objects.

use keelback_abi::object::{HEADER_SIZE, MIN_OBJECT_SIZE, WORD};
use keelback_abi::program::TypeInfo;

use crate::{FieldId, Module, SecondaryMap, Shape, Storage, TypeId};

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

    /// What the collector needs to know: each type, and the offsets of references that those index.
    pub fn type_table(&self, module: &Module) -> (Vec<TypeInfo>, Vec<u32>) {
        let (mut infos, mut offsets) = (Vec::<TypeInfo>::new(), Vec::new());
        for (id, ty) in &module.types {
            infos.push(match &ty.shape {
                Shape::Array { item, .. } => {
                    TypeInfo::of_array(item.size() as u16, *item == Storage::Ref)
                }
                Shape::Struct { base, fields, finalizer, .. } => {
                    let start = offsets.len();
                    if let Some(base) = base.map(|base| infos[base.as_u32() as usize]) {
                        let first = base.first_ref as usize;
                        offsets.extend_from_within(first..first + base.ref_count as usize);
                    }
                    let is_ref = |&&field: &&FieldId| module.fields[field].storage == Storage::Ref;
                    offsets.extend(fields.iter().filter(is_ref).map(|&field| self.offset(field)));
                    let count = (offsets.len() - start) as u32;
                    let info = TypeInfo::of_struct(self.size(id), start as u32, count);
                    TypeInfo { has_finalizer: finalizer.is_some(), ..info }
                }
            });
        }
        (infos, offsets)
    }
}
