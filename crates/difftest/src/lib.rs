//! Differential testing: random well-typed programs must print the same on the host Python, in the
//! reference interpreter and in every build mode.
//!
//! `rules.txt` is the grammar, and a seed gives the same program on every machine. Many programs
//! share one executable, since a build has a fixed cost. This crate drives the `keelback` command
//! and knows nothing of its insides.

mod generate;
mod grammar;
mod program;
mod run;

pub use generate::generate;
pub use program::Program;
pub use run::{Fault, Mode, Runner};
