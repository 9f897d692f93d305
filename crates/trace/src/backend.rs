//! The interface of a machine back end.
//!
//! A back end owns the registers, the frames and the convention between units. Compiled code calls
//! back into the JIT, which then compiles and runs more code: so no borrow of the back end is held
//! while code runs, and the back end holds none of its own while it calls a [`Callbacks`] function.

use crate::{ExitId, Kind, LoopId, Origin, Program, Trace, UnitId};

/// How a loop ended. A float result is given as its bits.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub result: u64,
    /// Null, or the exception; the back end passes it on without looking at it.
    pub exception: u64,
}

/// Who gets the outcome of the running loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    /// The JIT, through [`Backend::runner`].
    Jit,
    /// A `CallLoop` of a trace.
    Trace,
}

/// How compiled code leaves the rest of a loop to the JIT. Each may collect, compile, free and run
/// other code; what it returns is the loop's outcome. By then the frame that called it is dead: the
/// collector does not scan it, and its unit may have been freed.
#[derive(Clone, Copy, Debug)]
pub struct Callbacks {
    /// A guard with no bridge failed, and these are its exit's values. They are not roots, and the
    /// JIT copies them before anything else. `spurious` is set if stress alone made it fail.
    pub exit: fn(exit: ExitId, values: &[u64], caller: Caller, spurious: bool) -> Outcome,
    /// A loop that has no code was called or jumped to.
    pub interpret: fn(target: LoopId, args: &[u64], caller: Caller) -> Outcome,
    /// A loop was called with the stack pointer below the limit.
    pub stack_overflow: fn(target: LoopId, args: &[u64]) -> Outcome,
}

/// Runs the code at an [address](Backend::address) on a loop's arguments.
pub type Runner = unsafe fn(address: usize, args: &[u64]) -> Outcome;

/// The code arena is full, or the trace needs more than the back end can address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge;

pub trait Backend {
    /// Introduces a loop, with no code, before any trace names it.
    fn declare(&mut self, target: LoopId, params: &[Kind]);

    /// Assembles an optimised trace and returns its size in bytes. Calls of an entry's loop and
    /// jumps to it go to the new code from now on; so does a bridge's guard.
    fn compile(
        &mut self,
        program: &Program,
        trace: &Trace,
        unit: UnitId,
        origin: Origin,
    ) -> Result<usize, TooLarge>;

    /// Takes a loop's code away from those that call it or jump to it. Running frames go on.
    fn unlink(&mut self, target: LoopId);

    /// Makes each `NotInvalidated` guard of the unit fail, in running frames too.
    fn invalidate(&mut self, unit: UnitId);

    /// Gives back a unit's memory. No frame runs it, and no code that can still run leads to it.
    fn free(&mut self, unit: UnitId);

    /// What [`Backend::runner`] takes to run a loop that has code.
    fn address(&self, target: LoopId) -> usize;

    fn runner(&self) -> Runner;

    /// Visits each slot of the live frames that holds a reference or null.
    fn walk_roots(&self, visit: &mut dyn FnMut(*mut u64));

    /// Visits the unit that each live frame is running.
    fn walk_units(&self, visit: &mut dyn FnMut(UnitId));

    /// The addresses of the unit's code.
    fn code(&self, unit: UnitId) -> std::ops::Range<usize>;

    /// How often the unit was entered and how often its label was passed, if code was asked to
    /// count.
    fn counts(&self, unit: UnitId) -> Option<[u64; 2]>;
}
