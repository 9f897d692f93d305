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
    /// One past the last slot in use of the shadow stack, which grows upwards.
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

/// The shadow stack is this many times the size of the native one. A function keeps its two frames
/// within that ratio, so one check guards both stacks.
pub const SHADOW_STACK_RATIO: usize = 2;

/// A word of the shadow stack is a reference, null, or a mask, which is odd. If bit `n` of a mask
/// is set, for `n` from 1 to this, the collector skips the word `n` places below it.
pub const SLOTS_PER_MASK: usize = 30;
