//! Differential testing: random well-typed programs must print the same on the host Python, in the
//! reference interpreter and in every build mode.
//!
//! `rules/` has the grammar, and a seed gives the same program on every machine. Many programs
//! share one executable, since a build has a fixed cost. This crate drives the `keelback` command
//! and knows nothing of its insides.

mod features;
mod generate;
mod grammar;
mod program;
mod run;

pub use generate::generate;
pub use program::Program;
pub use run::{Fault, Mode, Runner};

/// What the grammar must know of the host Python.
#[derive(Clone, Copy)]
pub struct Host {
    pub is_python_3: bool,
    pub has_match: bool,
}

impl Host {
    /// What a failed check may raise, each before its bases.
    fn checks(self) -> &'static [&'static str] {
        const CHECKS: &[&str] = &[
            "UnicodeDecodeError",
            "UnicodeEncodeError",
            "IndexError",
            "KeyError",
            "OverflowError",
            "ZeroDivisionError",
            "AttributeError",
            "ValueError",
            "AssertionError",
            // Only in Python 3:
            "TypeError",
            "StopIteration",
            "RuntimeError",
            "UnboundLocalError",
        ];
        if self.is_python_3 { CHECKS } else { &CHECKS[..9] }
    }
}
