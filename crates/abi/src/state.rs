//! The mutable state that compiled code reads and writes directly.

/// The symbol of the one [`State`].
pub const STATE_SYMBOL: &str = "kb_state";

#[repr(C)]
#[derive(Debug)]
pub struct State {
    /// The next free byte of the nursery.
    pub nursery_free: usize,
    /// An allocation that would end past this address takes the slow path.
    pub nursery_limit: usize,
    /// Likewise, for an allocation that needs no zeroed memory. It may leave `nursery_free` past
    /// `nursery_limit`.
    pub nursery_end: usize,
    /// The innermost frame of the shadow stack, or zero. See [`shadow`].
    pub shadow_top: usize,
    /// The native stack has overflowed once the stack pointer is below this address.
    pub stack_limit: usize,
    /// The position at which the latest exception was raised. Raising zeroes `trail_length`.
    pub raised_at: u32,
    /// How many calls that exception has come out of since.
    pub trail_length: u32,
    /// The positions of the last of those calls, as a ring.
    pub trail: [u32; TRAIL_CAPACITY],
}

pub const TRAIL_CAPACITY: usize = 64;

/// The shadow stack is a list of frames that lie in the native frames of compiled functions.
///
/// A frame is a word that links to the one outside it, then groups of words: a mask, and up to
/// [`shadow::SLOTS_PER_MASK`] slots. If bit `n` of the mask is set, slot `n` holds a reference or
/// null.
pub mod shadow {
    use crate::object::WORD;

    /// Few enough that a mask is a 32-bit immediate.
    pub const SLOTS_PER_MASK: usize = 30;
    /// The bit of a mask that says that another group follows.
    pub const MORE: usize = 1 << SLOTS_PER_MASK;

    pub const fn mask_offset(group: usize) -> usize {
        (1 + group * (1 + SLOTS_PER_MASK)) * WORD
    }

    pub const fn slot_offset(slot: usize) -> usize {
        mask_offset(slot / SLOTS_PER_MASK) + (1 + slot % SLOTS_PER_MASK) * WORD
    }
}
