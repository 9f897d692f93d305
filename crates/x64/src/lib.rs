//! The JIT's machine back end for x86-64: it turns an optimised trace into code, and runs it.
//!
//! # Compiling
//! A backward sweep (`compile::plan`) notes where each value is used, and which operations fold
//! into their users. Then one forward pass selects instructions, allocates registers and encodes.
//! Going forwards, a bridge simply starts with the places that its guard recorded. When registers
//! run out, the value that is needed last goes to a slot; being in a snapshot is no need.
//!
//! Whatever is rare goes to a cold section after the hot one: exits, the slow paths of allocation
//! and of the write barrier, and conditional calls. A cold path leaves every value where it was.
//!
//! # Conventions
//! - A loop takes its first 13 arguments in the general registers, floats as their bits, and the
//!   rest in a static buffer. It returns an [`keelback_trace::Outcome`] in `rax` and `rdx`, and
//!   preserves no register but `rbp` and `rsp`.
//! - Calls and jumps go through the loop's cell (`shared`). A jump keeps the frame, as bridges do.
//! - `r11` and `xmm15` are scratch registers.
//! - A failed guard pushes its number and jumps to a stub (`stubs`), which saves the registers and
//!   calls the JIT. A bridge replaces the target of the guard's own conditional jump.
//! - The collector finds the references in frames through a map for each return address (`frames`).
//!
//! # Invariants
//! - Code never moves, and no page is writable and executable at once (`arena`).
//! - The arena, its data and the runtime's state are within 32 bits of each other.
//! - A reference is in a register across a collection only where the `reserve` stub saves it.
//! - No instruction is newer than SSE2.
//!
//! The back end knows nothing of resume data, of when to compile, or of why a guard is there.

mod arena;
mod backend;
mod buffer;
mod compile;
mod frames;
mod instructions;
mod operands;
mod registers;
mod shared;
mod stubs;
#[cfg(test)]
mod tests;
mod unit;

pub use backend::{Options, Runtime, X64};
