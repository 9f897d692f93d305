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
//! - [`variants`] passes virtual objects to the loops that a trace calls or jumps to.
//! - [`resume`] keeps each unit's history, from which any exit is rebuilt and any bridge learns
//!   what its guard knew.
//!
//! Nothing here knows jitcodes, registers or when to compile. `docs/trace-optimiser.md` has more.

mod context;
mod driver;
mod facts;
mod finish;
mod loops;
mod passes;
mod resume;
mod variants;

use std::cell::RefCell;

use driver::Contracts;
use keelback_trace::{
    EntityRef, ExitId, Heap, Kind, LoopId, Origin, Program, SnapshotId, Trace, UnitId,
};
pub use passes::Passes;
use resume::{History, Walker};
use variants::Variants;

/// Keeps the resume data of every unit, and the way into every peeled loop.
#[derive(Default)]
pub struct Optimizer {
    histories: Histories,
    contracts: Contracts,
    variants: Variants,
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

#[derive(Debug)]
pub struct Optimized {
    pub trace: Trace,
    /// The constant objects that must live as long as the unit.
    pub references: Vec<u64>,
    pub virtuals_forced: usize,
    /// It goes round its loop by a path that the next turn cannot take.
    pub never_repeats: bool,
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
        let (optimized, history) = match request.origin {
            Origin::Entry(target) => {
                self.retire(target);
                let (optimized, history, contract) =
                    self.optimize_entry(program, heap, request, target)?;
                self.contracts.extend(contract.map(|contract| (target, (request.unit, contract))));
                (optimized, history)
            }
            Origin::Bridge(exit) => {
                let (optimized, history, _) = self.optimize_bridge(program, heap, request, exit)?;
                (optimized, history)
            }
        };
        let (histories, index) = (&mut self.histories.0, request.unit.index());
        histories.resize_with(histories.len().max(index + 1), || None);
        histories[index] = Some(Box::new(history));
        Ok(optimized)
    }

    /// Writes to an empty trace what a variant means: its inputs, whatever `start` adds, operations
    /// that build the objects, and a jump to its loop.
    pub fn expand_variant(&self, variant: LoopId, out: &mut Trace, start: impl FnOnce(&mut Trace)) {
        let signature = self.variants.signature(variant).expect("the loop is a variant");
        signature.open(out);
        start(out);
        signature.expand(out);
    }

    pub fn is_peeled(&self, target: LoopId) -> bool {
        self.contracts.contains_key(&target)
    }

    /// No code names the loop any more, and its id may be used again.
    pub fn forget_loop(&mut self, target: LoopId) {
        self.variants.forget(target);
    }

    /// Writes to an empty trace the inputs of an exit and the operations that rebuild its state,
    /// and gives the innermost frame. Its frames are its only snapshots, outermost first.
    pub fn replay(&self, exit: ExitId, out: &mut Trace) -> SnapshotId {
        self.histories.of(exit).replay(exit.snapshot, &mut self.walker.borrow_mut(), out)
    }

    /// Whether the exit is in a peeled loop's second iteration.
    pub fn follows_label(&self, exit: ExitId) -> bool {
        let history = self.histories.of(exit);
        history.label_time != 0 && history.exits[exit.snapshot].time >= history.label_time
    }

    /// For a guard on a promoted value, the value's place among the exit's.
    pub fn promoted(&self, exit: ExitId) -> Option<usize> {
        self.histories.of(exit).exits[exit.snapshot].promoted_at.map(|index| index as usize)
    }

    /// No later trace will join the loop's peeled code.
    pub fn retire(&mut self, target: LoopId) {
        self.contracts.remove(&target);
    }

    pub fn forget(&mut self, unit: UnitId) {
        self.contracts.retain(|_, (owner, _)| *owner != unit);
        if let Some(history) = self.histories.0.get_mut(unit.index()) {
            *history = None;
        }
    }
}

#[derive(Default)]
struct Histories(Vec<Option<Box<History>>>);

impl Histories {
    fn of(&self, exit: ExitId) -> &History {
        self.0[exit.unit.index()].as_ref().expect("the exit's unit is alive")
    }
}

fn references(history: &History) -> Vec<u64> {
    let objects = history.constants.iter().filter(|it| it.kind == Kind::Ref && it.bits != 0);
    objects.map(|constant| constant.bits).collect()
}
