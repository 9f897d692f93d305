//! What `jitgen` writes into a built program and the JIT reads back.
//!
//! A blob is an [`Image`] followed by a [`Code`] for each function that traces may look inside.
//! Nothing is decoded at start-up: the image is read when something first gets hot, and a code
//! when it is first run. [`protocol`] is how compiled functions count and call the JIT.
//!
//! Both ends are built from the same source, so the encoding has no version and is not validated.

mod code;
mod encoding;
mod image;
pub mod protocol;

pub use code::*;
pub use encoding::{decode, encode};
pub use image::*;
