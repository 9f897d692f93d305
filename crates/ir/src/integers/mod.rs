//! Reasoning about integers, for the ahead-of-time optimiser and the trace optimiser alike.
//!
//! `tests/proofs` has Z3 prove the rules and the transfer functions as they are written here.

mod bits;
mod facts;
mod reciprocal;
mod rewrite;
pub mod rules;
mod words;

pub use facts::IntFacts;
pub use reciprocal::Reciprocal;
pub use rewrite::{Atom, Graph, Rewritten, rewrite};
