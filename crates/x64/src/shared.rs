//! The writable data that lies next to the code: one [`Shared`], then a [`LoopCell`] for each loop.

use keelback_trace::{Callbacks, LoopId};

use crate::frames::Frame;

/// The most arguments that a loop can have, if code is to call it or be it.
pub const MAX_ARGS: usize = 1 << 13;

#[repr(C, align(64))]
pub struct Shared {
    pub sign_mask: [u64; 2],
    pub magnitude_mask: [u64; 2],
    /// The innermost frame of a trace. It is set before each call that can collect.
    pub top: Frame,
    /// Under stress, the guards left until one fails for no reason.
    pub countdown: u64,
    /// The stub through which Rust calls a loop, and the address to which that call returns.
    pub enter: usize,
    pub entered: usize,
    pub callbacks: Callbacks,
    /// A loop's arguments, by position, on their way to it. Traces pass the first ones in
    /// registers instead. The loop takes them out before anything can collect.
    pub args: [u64; MAX_ARGS],
}

/// Calls of a loop and jumps to it go through its cell, and pass the cell's address in the scratch
/// register. So giving a loop code, or taking it away, patches no instruction.
#[repr(C)]
pub struct LoopCell {
    pub entry: Entry,
    pub shared: *mut Shared,
    pub id: LoopId,
    pub params: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Checks the stack and opens a frame.
    pub call: usize,
    /// Takes over the frame of the trace that jumps here.
    pub jump: usize,
}
