//! The layout of heap objects.
//!
//! An object is word-aligned and starts with a [`Header`]. A struct's fields follow it. An array
//! has its length next, then its items. Strings are arrays. A new object is all zeroes.

/// The first word of every object.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Header {
    /// Classes are numbered in preorder, so `isinstance` is a range test. Zero names no type.
    pub type_id: u32,
    /// The collector's bits. They are zero in an object fresh from the nursery.
    pub flags: u32,
}

pub const WORD: usize = 8;
pub const HEADER_SIZE: usize = size_of::<Header>();
pub const FLAGS_OFFSET: usize = core::mem::offset_of!(Header, flags);
pub const LENGTH_OFFSET: usize = HEADER_SIZE;
pub const ITEMS_OFFSET: usize = LENGTH_OFFSET + WORD;
/// Every object has room for a forwarding pointer.
pub const MIN_OBJECT_SIZE: usize = 2 * WORD;

/// The ids of the types that the runtime itself allocates. Every program has them.
pub mod type_ids {
    /// A byte string: an array of `u8`.
    pub const BYTES: u32 = 1;
    /// A text string: an array of `u32` code points.
    pub const TEXT: u32 = 2;
    /// An immutable array of `u64`, opaque outside native functions.
    pub const WORDS: u32 = 3;
    /// A struct with one word, which the collector updates or clears but does not keep alive.
    pub const WEAK_REF: u32 = 4;
}

/// The size in bytes of an array, or `None` if no address space could hold it.
pub fn array_size(item_size: usize, length: usize) -> Option<usize> {
    let size = item_size.checked_mul(length)?.checked_add(ITEMS_OFFSET + WORD - 1)? & !(WORD - 1);
    (size <= isize::MAX as usize).then_some(size)
}
