//! The reference interpreter: what a [`Module`] means, on the real collector and the real native
//! functions. Tests use it to compare a module before and after a pass.
//!
//! It is slow and suspicious. Where compiled code would corrupt memory (a null object, an index out
//! of range, a field that the object lacks), it ends with [`End::Undefined`]. Raw memory and the
//! arguments of natives it must take on trust. It ignores the JIT's hints and rejects its
//! operations.

mod heap;
mod machine;
mod natives;
mod operations;

use keelback_ir::{Failure, Module};

#[derive(Clone, Debug)]
pub struct Options {
    pub arguments: Vec<Vec<u8>>,
    /// How many instructions and exits may run.
    pub fuel: u64,
    /// The depth of calls at which the stack overflows.
    pub max_depth: usize,
    /// Collect at every Nth allocation.
    pub collect_every: Option<u64>,
}

impl Default for Options {
    fn default() -> Options {
        Options { arguments: Vec::new(), fuel: u64::MAX, max_depth: 100_000, collect_every: None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Exited(i64),
    /// With the name of the exception's type.
    Uncaught(String),
    Trapped(Failure),
    OutOfFuel,
    /// The module broke a rule of the IR.
    Undefined(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub end: End,
    /// What the program wrote to standard output.
    pub output: Vec<u8>,
    /// How many `New` and `NewArray` operations ran.
    pub allocations: u64,
    /// How many instructions and exits ran.
    pub steps: u64,
}

/// Runs the entry function of a module that has been verified.
pub fn run(module: &Module, options: &Options) -> Outcome {
    machine::Machine::new(module, options).run()
}
