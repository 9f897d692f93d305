//! Remembers how the exits that failed last are rebuilt, since a guard that fails tends to again.

use std::rc::Rc;

use keelback_jitcode::protocol;
use keelback_trace::{EntityRef, ExitId, Trace, UnitId};
use keelback_traceopt::Optimizer;

const BITS: usize = 5;

/// The constants of each are those of its unit, which keeps them alive.
#[derive(Default)]
pub struct Replays([Option<(ExitId, Rc<Trace>)>; 1 << BITS]);

impl Replays {
    /// What [`Optimizer::replay`] writes.
    pub fn of(&mut self, exit: ExitId, optimizer: &Optimizer) -> Rc<Trace> {
        let hash = protocol::hash(exit.unit.index(), [exit.snapshot.index() as u64]);
        let entry = &mut self.0[hash as usize >> (64 - BITS)];
        let replay = match entry.take() {
            Some((known, replay)) if known == exit => replay,
            other => {
                let mut replay = other.map(|(_, replay)| replay).unwrap_or_default();
                let trace = Rc::make_mut(&mut replay);
                trace.clear();
                optimizer.replay(exit, trace);
                replay
            }
        };
        entry.insert((exit, replay)).1.clone()
    }

    pub fn forget(&mut self, unit: UnitId) {
        for entry in &mut self.0 {
            entry.take_if(|(exit, _)| exit.unit == unit);
        }
    }
}
