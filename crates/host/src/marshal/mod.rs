//! Version 2 of Python's `marshal` format, which every host reads and writes in C with no import.
//!
//! A struct is a tuple of its fields. An enum is the name of its variant, or a tuple of that and
//! the fields. A [`Value`](crate::Value) is the number or string itself, `(handle,)`, or
//! `(value, bits, signed)`.

mod read;
mod write;

pub(crate) use read::from_bytes;
pub(crate) use write::{Encode, question};
