//! How compiled code allocates and tells the collector of its stores.
//!
//! # Allocation
//! The nursery is already zero. A struct without a finalizer, or an array, of at most
//! [`MAX_INLINE_SIZE`] bytes is allocated inline. Several objects may share one such sequence.
//! ```text
//! if state.nursery_free + size > state.nursery_limit { Helper::Reserve(size) }
//! object = state.nursery_free
//! state.nursery_free = object + size
//! object.header = type id         (and an array's length)
//! ```
//! Code that itself writes every word, before anything can collect, may test `nursery_end` instead.
//! Everything else goes through [`Helper::New`] or [`Helper::NewArray`].
//!
//! # Write barrier
//! Next to a store of a reference, with nothing that can collect between the two:
//! ```text
//! if object.flags & BARRIER != 0 { Helper::FieldBarrier(object) }
//! if array.flags & BARRIER != 0 { Helper::ItemBarrier(array, index) }
//! ```
//! No barrier is needed to store null or a prebuilt object, nor for an object that was allocated
//! (by any means) or has passed a field barrier since the last operation that can collect.
//!
//! # Cards
//! A large array of references has a byte before its header for each `1 << CARD_SHIFT` items.
//! While it has [`flags::CARDS_DIRTY`], all that the item barrier does is
//! `bytes[array - 1 - (index >> CARD_SHIFT)] = 1`.

use crate::object::ITEMS_OFFSET;

/// The bits of [`crate::object::Header::flags`]. Those that compiled code tests are in the low
/// byte.
pub mod flags {
    /// The collector must hear of the next store of a reference.
    pub const BARRIER: u32 = 1 << 0;
    /// The array is on the collector's list of those with marked cards.
    pub const CARDS_DIRTY: u32 = 1 << 1;
    pub const HAS_CARDS: u32 = 1 << 2;
    /// An old object has one of the two marks; which one means "reached" alternates.
    pub const MARK_EVEN: u32 = 1 << 3;
    pub const MARK_ODD: u32 = 1 << 4;
    /// A prebuilt object that refers only to prebuilt objects, as it was never written.
    pub const PRISTINE: u32 = 1 << 5;
    /// A young object whose future address is settled, because its identity was taken.
    pub const HAS_HOME: u32 = 1 << 6;

    /// What an object made at build time starts with.
    pub const PREBUILT: u32 = BARRIER | MARK_EVEN | MARK_ODD | PRISTINE;

    /// No other object has both marks.
    pub const fn is_prebuilt(flags: u32) -> bool {
        flags & (MARK_EVEN | MARK_ODD) == MARK_EVEN | MARK_ODD
    }
}

pub const MAX_INLINE_SIZE: usize = 16 << 10;
pub const CARD_SHIFT: u32 = 7;

/// The most items of an array that is allocated inline.
pub const fn max_inline_length(item_size: usize) -> usize {
    (MAX_INLINE_SIZE - ITEMS_OFFSET) / item_size
}

/// How many cards lie before a large array of references.
pub const fn card_count(length: usize) -> usize {
    length.div_ceil(1 << CARD_SHIFT)
}

macro_rules! helpers {
    ($($(#[$doc:meta])* $variant:ident $name:literal $params:literal $returns:literal $preserves:literal;)*) => {
        /// An entry point of the runtime that only generated code calls. Every argument is a word.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Helper { $($(#[$doc])* $variant),* }

        impl Helper {
            pub const ALL: &[Helper] = &[$(Helper::$variant),*];

            pub fn symbol(self) -> &'static str {
                match self { $(Helper::$variant => concat!("kb_", $name)),* }
            }

            pub fn params(self) -> usize {
                match self { $(Helper::$variant => $params),* }
            }

            pub fn returns_object(self) -> bool {
                match self { $(Helper::$variant => $returns),* }
            }

            /// Whether it takes its arguments as C does, but changes no register except the flags
            /// and needs no alignment of the stack.
            pub fn preserves_registers(self) -> bool {
                match self { $(Helper::$variant => $preserves),* }
            }
        }
    };
}

helpers! {
    /// `(size)`: makes room for that many bytes in the nursery. It can collect.
    Reserve "reserve" 1 false true;
    /// `(type id) -> object`. It can collect.
    New "new" 1 true false;
    /// `(type id, length) -> array`. It can collect.
    NewArray "new_array" 2 true false;
    /// `(object)`
    FieldBarrier "field_barrier" 1 false true;
    /// `(array, index)`
    ItemBarrier "item_barrier" 2 false true;
    /// `(source, source_start, target, target_start, count)` for arrays of references, with the
    /// barrier. Other arrays are copied with `memmove`.
    CopyRefs "copy_refs" 5 false false;
    /// `(array, start, count, bits)` for any array, with the barrier.
    FillItems "fill_items" 4 false false;
    /// `(failure)`: stops the program.
    Fail "fail" 1 false false;
    /// `(failure, operand)`: stops the program, with the operand of the IR's `Trap`.
    Trap "trap" 2 false false;
}
