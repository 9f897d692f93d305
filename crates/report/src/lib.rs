//! Explains what the JIT did, from the log that `PYPYLOG=jit:FILE` writes.
//!
//! [`log`] reads the log into a [`Profile`], [`advice`] finds what the interpreter's author could
//! change, and [`text`], [`html`] and [`json`](mod@json) show both. Text from the log or from a
//! source file is never trusted to be markup.
//!
//! Nothing here knows how traces are made: it sees only their text and the JIT's notes on it.

mod advice;
mod escape;
mod finding;
mod folding;
mod html;
mod json;
mod log;
mod numbers;
mod op;
mod profile;
mod text;

pub use html::page;
pub use json::json;
pub use log::{LogError, read};
pub use profile::Profile;
pub use text::summary;
