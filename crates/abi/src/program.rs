//! The tables with which a compiled program describes itself to the runtime.

use crate::object::{ITEMS_OFFSET, WORD};

/// The symbol of the one [`Program`].
pub const PROGRAM_SYMBOL: &str = "kb_program";

#[repr(C)]
pub struct Program {
    pub entry: unsafe extern "C" fn() -> Outcome,
    /// By type id.
    pub types: Span<TypeInfo>,
    /// What [`TypeInfo::first_ref`] indexes.
    pub ref_offsets: Span<u32>,
    /// By type id.
    pub finalizers: Span<Option<unsafe extern "C" fn(usize)>>,
    /// By type id.
    pub type_names: Span<Name>,
    /// By the IR's `PosId`.
    pub positions: Span<Position>,
    /// The UTF-8 that a [`Name`] indexes.
    pub names: Span<u8>,
    /// The machine code of every compiled function.
    pub code: Span<u8>,
    /// One for each call in `code`, in no order.
    pub sites: Span<Site>,
}

/// What a raising function with an integer result returns.
#[repr(C)]
pub struct Outcome {
    pub result: i64,
    pub exception: usize,
}

/// Constant data, by its two ends so that a linker can fill it in.
#[repr(C)]
pub struct Span<T> {
    start: *const T,
    end: *const T,
}

// SAFETY: the data never changes.
unsafe impl<T> Sync for Span<T> {}

impl<T> Span<T> {
    pub fn get(&self) -> &[T] {
        // SAFETY: only the compiler makes a span, from the two ends of one aligned table.
        unsafe {
            core::slice::from_raw_parts(self.start, self.end.offset_from_unsigned(self.start))
        }
    }
}

/// What the collector knows of a type.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TypeInfo {
    /// A struct's bytes, with its header; for an array, the bytes before the items.
    pub size: u32,
    /// Where the byte offsets of a struct's references start in the table of them.
    pub first_ref: u32,
    pub ref_count: u32,
    /// Zero for a struct.
    pub item_size: u16,
    pub items_are_refs: bool,
    pub has_finalizer: bool,
}

impl TypeInfo {
    pub const fn of_struct(size: u32, first_ref: u32, ref_count: u32) -> TypeInfo {
        let (items_are_refs, has_finalizer) = (false, false);
        TypeInfo { size, first_ref, ref_count, item_size: 0, items_are_refs, has_finalizer }
    }

    pub const fn of_array(item_size: u16, items_are_refs: bool) -> TypeInfo {
        TypeInfo { item_size, items_are_refs, ..TypeInfo::of_struct(ITEMS_OFFSET as u32, 0, 0) }
    }

    /// The start of every table: type zero, then [`crate::object::type_ids`].
    pub const BUILT_IN: [TypeInfo; 5] = [
        TypeInfo::of_struct(2 * WORD as u32, 0, 0),
        TypeInfo::of_array(1, false),
        TypeInfo::of_array(4, false),
        TypeInfo::of_array(8, false),
        TypeInfo::of_struct(2 * WORD as u32, 0, 0),
    ];
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub start: u32,
    pub length: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub file: Name,
    pub function: Name,
    /// Zero where a traceback shows no frame.
    pub line: u32,
    /// The position of the call that this one was inlined at, or zero.
    pub inlined_at: u32,
}

/// A call belongs to the first site at or after its return address.
#[repr(C)]
#[derive(Debug)]
pub struct Site {
    /// The site's address in the code, from this field's own.
    pub offset: i32,
    pub position: u32,
}
