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
    /// One past the last slot in use of the shadow stack, which grows upwards.
    pub shadow_top: usize,
    /// The native stack has overflowed once the stack pointer is below this address.
    pub stack_limit: usize,
}
