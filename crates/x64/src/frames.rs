//! The frames of running traces, and how they are found.
//!
//! ```text
//! rbp + 8       return address
//! rbp           the caller's rbp
//! rbp - 8 * n   slot n, from 1
//!               ...unused, if the frame was larger in a unit that ran in it before
//! rsp           stack arguments of a C function
//! ```
//! Frames of traces that call each other form a run, linked by `rbp`. The outermost one was called
//! by the `enter` stub, whose own frame says where the run before it ends.

use std::num::NonZeroU16;
use std::ops::Range;

use crate::operands::Mem;
use crate::registers::{Reg, RegSet};
use crate::shared::Shared;

/// A word of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot(NonZeroU16);

impl Slot {
    /// The most that a frame has. It fits in the room that is left below the stack's limit.
    pub const LIMIT: usize = 1 << 14;

    /// Counting from zero. An index past the limit wraps, and its code must not be run.
    pub fn new(index: usize) -> Slot {
        Slot(NonZeroU16::MIN.saturating_add((index % Slot::LIMIT) as u16))
    }

    pub fn index(self) -> usize {
        usize::from(self.0.get()) - 1
    }

    pub fn mem(self) -> Mem {
        Mem::Base(Reg::Rbp, -8 * i32::from(self.0.get()))
    }

    pub fn address(self, frame_pointer: *mut u64) -> *mut u64 {
        frame_pointer.wrapping_sub(self.0.get().into())
    }
}

/// A call during which the collector may run.
#[derive(Clone, Debug)]
pub struct Site {
    /// The slots that hold references, in the unit's table of them.
    pub slots: Range<u32>,
    /// The registers that hold references, which the `reserve` stub has saved.
    pub regs: RegSet,
}

/// A frame that waits in a call.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// Null if there is no frame.
    pub base: *mut u64,
    /// The stack pointer before the call pushed its return address.
    pub end: *mut u64,
}

/// Where the `enter` stub keeps the frame that was innermost before, from its `rbp`.
pub const OUTER_FRAME_OFFSET: i32 = -(size_of::<Frame>() as i32);

impl Frame {
    /// # Safety
    /// The frame is live, and waits in a call.
    pub unsafe fn return_address(self) -> usize {
        // SAFETY: the call pushed it there.
        unsafe { self.end.sub(1).read() as usize }
    }

    /// Where the `reserve` stub has saved a register.
    pub fn saved(self, reg: Reg) -> *mut u64 {
        self.end.wrapping_sub(2 + reg as usize)
    }

    /// The frame that called the one at `base`.
    ///
    /// # Safety
    /// `base` is the frame pointer of a live frame.
    pub unsafe fn calling(base: *mut u64) -> Frame {
        // SAFETY: a frame pointer points to the caller's, with the return address above it.
        unsafe { Frame { base: base.read() as *mut u64, end: base.add(2) } }
    }
}

/// Visits each frame of a trace, innermost first, with the address that its call returns to.
///
/// # Safety
/// Every running trace waits in a call that can collect.
pub unsafe fn walk(shared: *const Shared, mut visit: impl FnMut(Frame, usize)) {
    // SAFETY: `top` is set before such a call, and frames are linked as this module says.
    unsafe {
        let mut frame = (*shared).top;
        while !frame.base.is_null() {
            let return_address = frame.return_address();
            if return_address == (*shared).entered {
                frame = frame.base.byte_offset(OUTER_FRAME_OFFSET as isize).cast::<Frame>().read();
            } else {
                visit(frame, return_address);
                frame = Frame::calling(frame.base);
            }
        }
    }
}
