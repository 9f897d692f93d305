//! Lets CPython 3.9 and later import a built program, through the stable ABI.
//!
//! The program is as [`keelback_abi::extension`] describes it. The module's classes, exceptions and
//! keyword arguments are the work of Python source that the program supplies; this crate has what
//! must be fast or cannot be said in Python.
//!
//! # Invariants
//! - All of it runs with the global interpreter lock held, which guards [`state::State`].
//! - One call is in the program at a time, even if Python switches threads in the middle of it.

mod api;
mod calls;
mod handles;
mod module;
mod state;
mod values;

pub use module::initialize;
