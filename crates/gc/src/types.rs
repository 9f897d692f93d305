//! The table of types, which says how large objects are and where their references lie.

use std::ops::Range;

use keelback_abi::object::{ITEMS_OFFSET, WORD};
use keelback_abi::program::TypeInfo;

use crate::Ref;

/// Both tables are checked when they are made, so the collector indexes them freely.
#[derive(Clone, Copy, Debug)]
pub struct Types {
    infos: &'static [TypeInfo],
    ref_offsets: &'static [u32],
}

impl Types {
    /// `infos` starts with [`TypeInfo::BUILT_IN`].
    pub fn new(infos: &'static [TypeInfo], ref_offsets: &'static [u32]) -> Types {
        assert!(infos.starts_with(&TypeInfo::BUILT_IN));
        let end = |info: &TypeInfo| info.first_ref as usize + info.ref_count as usize;
        assert!(infos.iter().all(|info| end(info) <= ref_offsets.len()));
        Types { infos, ref_offsets }
    }

    /// For tables made at run time, which are never freed.
    pub fn leak(infos: Vec<TypeInfo>, ref_offsets: Vec<u32>) -> Types {
        Types::new(infos.leak(), ref_offsets.leak())
    }

    /// By type id.
    #[inline]
    pub fn infos(&self) -> &'static [TypeInfo] {
        self.infos
    }

    #[inline]
    pub(crate) fn of(&self, object: Ref) -> &'static TypeInfo {
        // SAFETY: a live object has the id of a type in the table.
        unsafe { self.infos.get_unchecked(object.header().type_id as usize) }
    }

    #[inline]
    fn ref_offsets(&self, info: &TypeInfo) -> &'static [u32] {
        let first = info.first_ref as usize;
        // SAFETY: `new` checked the range.
        unsafe { self.ref_offsets.get_unchecked(first..first + info.ref_count as usize) }
    }

    /// Calls `visit` with the offset of each reference in the object.
    #[inline(always)]
    pub(crate) fn each_ref(&self, object: Ref, mut visit: impl FnMut(usize)) {
        let info = self.of(object);
        if info.items_are_refs {
            item_offsets(0..object.raw_length()).for_each(visit);
        } else {
            self.ref_offsets(info).iter().for_each(|&offset| visit(offset as usize));
        }
    }
}

#[inline]
pub(crate) fn item_offsets(items: Range<usize>) -> impl Iterator<Item = usize> {
    items.map(|index| ITEMS_OFFSET + index * WORD)
}

#[inline]
pub(crate) fn size_of_object(info: &TypeInfo, object: Ref) -> usize {
    // A struct's second word is multiplied by zero, which is cheaper than a branch.
    let items = usize::from(info.item_size) * object.raw_length();
    (info.size as usize + items + WORD - 1) & !(WORD - 1)
}

#[inline]
pub(crate) fn holds_refs(info: &TypeInfo) -> bool {
    info.ref_count != 0 || info.items_are_refs
}
