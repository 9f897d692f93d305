//! The trace optimiser: one forward sweep in which each operation flows through a chain of passes
//! that drop it, rewrite it or answer it with an earlier result.
//!
//! ```text
//! recorded                                optimised
//! box: ref = input                        v0: ref = input
//! n = get_field Box.value box             v1 = get_field Box.value v0
//! m = int_add n, 1                        v2 = int_add v1, 1
//! next = new Box                          label v2
//! set_field Box.value next, m             v4: int = input
//! jump loop0 next                         v5 = int_add v4, 1
//!                                         goto unit0 v5
//! ```
//!
//! - [`passes`] holds the chain, and [`context`] the values and facts that it works on.
//! - [`loops`] sweeps a loop a second time with what the first sweep learnt, and writes down what
//!   the second relied on, so that other traces can join it.
//! - [`resume`] keeps each unit's history, from which any exit is rebuilt and any bridge learns
//!   what its guard knew.
//!
//! Nothing here knows jitcodes, registers or when to compile. `docs/trace-optimiser.md` has more.

mod context;
mod facts;
mod finish;
mod loops;
mod passes;
mod resume;

use std::cell::RefCell;

use keelback_trace::{
    EntityRef, ExitId, Heap, Kind, LoopId, Op, Origin, Program, SnapshotId, Trace, UnitId,
};
use rustc_hash::FxHashMap;

use context::Context;
use loops::{Carry, Contract, PeelFailure};
pub use passes::Passes;
use resume::{History, Walker};

/// Keeps the resume data of every unit, and the way into every peeled loop.
#[derive(Default)]
pub struct Optimizer {
    histories: Vec<Option<Box<History>>>,
    contracts: FxHashMap<LoopId, (UnitId, Contract)>,
    walker: RefCell<Walker>,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub trace: &'a Trace,
    /// The value that each instruction had while it was recorded. It only guides guesses.
    pub observed: &'a [u64],
    pub unit: UnitId,
    pub origin: Origin,
    pub passes: Passes,
}

impl Request<'_> {
    /// The loop at whose head the trace both starts and ends.
    fn closed_loop(&self) -> Option<LoopId> {
        let Origin::Entry(target) = self.origin else { return None };
        (self.trace.insts.last()?.op == Op::Jump(target)).then_some(target)
    }
}

#[derive(Debug)]
pub struct Optimized {
    pub trace: Trace,
    /// The constant objects that must live as long as the unit.
    pub references: Vec<u64>,
    pub virtuals_forced: usize,
    /// One for each instruction.
    pub provenance: Vec<Provenance>,
}

/// The recorded instructions that an optimised one stems from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Provenance {
    pub made: u32,
    /// For an object that was virtual, where it escaped.
    pub placed: u32,
    pub was_virtual: bool,
}

/// The trace can never run to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contradiction;

type Outcome<T = keelback_trace::Val> = Result<T, Contradiction>;

impl Optimizer {
    /// A bridge from a guard that tried to join a peeled loop ignores the recorded trace: it just
    /// jumps to the loop's start.
    pub fn optimize(
        &mut self,
        program: &Program,
        heap: &mut dyn Heap,
        request: Request,
    ) -> Result<Optimized, Contradiction> {
        let (optimized, history, contract) = match request.closed_loop() {
            Some(target) => {
                let (optimized, history, contract) = optimize_loop(program, heap, request)?;
                (optimized, history, contract.map(|contract| (target, contract)))
            }
            None => {
                let (optimized, history) = self.optimize_path(program, heap, request)?;
                (optimized, history, None)
            }
        };
        if let Origin::Entry(target) = request.origin {
            self.retire(target);
        }
        self.contracts.extend(contract.map(|(target, it)| (target, (request.unit, it))));
        let index = request.unit.index();
        self.histories.resize_with(self.histories.len().max(index + 1), || None);
        self.histories[index] = Some(Box::new(history));
        Ok(optimized)
    }

    /// A trace that does not end where it began.
    fn optimize_path(
        &self,
        program: &Program,
        heap: &mut dyn Heap,
        request: Request,
    ) -> Outcome<(Optimized, History)> {
        let parent = match request.origin {
            Origin::Bridge(exit) => Some((self.history(exit), exit.snapshot)),
            Origin::Entry(_) => None,
        };
        let walker = &mut *self.walker.borrow_mut();
        let retreat = parent.and_then(|(history, exit)| history.retreat(exit, walker));
        let request =
            retreat.as_ref().map_or(request, |trace| Request { trace, observed: &[], ..request });
        let mut context = Context::new(program, heap, request);
        if let Some((history, exit)) = parent {
            context.inherit(history, exit, walker)?;
        }
        context.sweep()?;
        let contract = match context.recorded_end().op {
            Op::Jump(target) if retreat.is_none() => self.contracts.get(&target),
            _ => None,
        };
        if !contract.is_some_and(|(unit, contract)| context.join(*unit, contract)) {
            context.end_as_recorded()?;
        }
        let (optimized, history, _) = context.finish();
        Ok((optimized, history))
    }

    /// Writes to an empty trace the inputs of an exit and the operations that rebuild its state,
    /// and gives the innermost frame.
    pub fn replay(&self, exit: ExitId, out: &mut Trace) -> SnapshotId {
        self.history(exit).replay(exit.snapshot, &mut self.walker.borrow_mut(), out)
    }

    /// For a guard on a promoted value, the value's place among the exit's.
    pub fn promoted(&self, exit: ExitId) -> Option<usize> {
        self.history(exit).exits[exit.snapshot].promoted_at.map(|index| index as usize)
    }

    /// No later trace will join the loop's peeled code.
    pub fn retire(&mut self, target: LoopId) {
        self.contracts.remove(&target);
    }

    pub fn forget(&mut self, unit: UnitId) {
        self.contracts.retain(|_, (owner, _)| *owner != unit);
        if let Some(history) = self.histories.get_mut(unit.index()) {
            *history = None;
        }
    }

    fn history(&self, exit: ExitId) -> &History {
        self.histories[exit.unit.index()].as_ref().expect("the exit's unit is alive")
    }
}

/// Peels the loop, carrying as much round it as will fit, or else leaves it as it is.
fn optimize_loop(
    program: &Program,
    heap: &mut dyn Heap,
    request: Request,
) -> Outcome<(Optimized, History, Option<Contract>)> {
    let mut carry = request.passes.has(passes::Pass::Unroll).then_some(Carry::Stores);
    loop {
        let mut context = Context::new(program, heap, request);
        context.sweep()?;
        let Some(attempt) = carry.filter(|_| context.is_worth_peeling()) else {
            context.end_as_recorded()?;
            return Ok(context.finish());
        };
        carry = match context.peel(attempt) {
            Ok(()) => return Ok(context.finish()),
            Err(PeelFailure::Misfit) => attempt.less(),
            Err(PeelFailure::NeverRepeats) => None,
        };
    }
}

fn references(history: &History) -> Vec<u64> {
    let objects = history.constants.iter().filter(|it| it.kind == Kind::Ref && it.bits != 0);
    objects.map(|constant| constant.bits).collect()
}
