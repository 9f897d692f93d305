//! The leaf functions that built programs call: bulk work on strings, number conversion, big
//! integers and the operating system.
//!
//! Each is an ordinary function of slices that returns an owned value. [`symbols`] wraps each row
//! of the table in `keelback_abi::natives` around the function of its name, so the two cannot
//! disagree, and the heap is touched only after the function has let go of its arguments.
//!
//! None of them raises. The prelude first rules out, or afterwards tests for, what would fail.
//! Nothing here knows of lists, dicts or classes.

mod big;
mod classes;
mod codecs;
mod floats;
mod math;
mod parsing;
mod process;
mod search;
mod spec;
pub mod symbols;
mod system;
mod unit;

/// A string on its way to the heap.
type Buffer<T> = smallvec::SmallVec<[T; 128]>;
