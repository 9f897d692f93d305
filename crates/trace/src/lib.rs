//! What the parts of the JIT share: traces, the program's tables and the back end's interface.
//!
//! ```text
//! jitgen --jitcodes--> tracer --recorded trace--> traceopt --optimised trace--> back end
//!                        ^                           |                             |
//!                        +------ replay of an exit --+<------- a guard fails ------+
//! ```
//!
//! # Loops and units
//! A [`LoopId`] names a portal together with the values of its greens. It is a function of the
//! reds that runs the portal to its end, whether or not it has code. A [`UnitId`] names one
//! compiled trace: a loop's entry, or a bridge from an exit of another unit. Units run on the
//! native stack, and call each other with arguments in registers.
//!
//! # Constants do not move
//! The nursery is emptied before a trace is optimised, and old objects stay where they are. So to
//! the optimiser and the back end a constant reference is a plain address, and equal objects have
//! equal bits. The JIT keeps a unit's constants alive for as long as the unit.
//!
//! # Guards retry
//! A guard's snapshot is the interpreter's state *before* the decision that the guard stands for.
//! Resuming there is right whatever the guard found. Hence a guard may be strengthened in place,
//! may borrow an earlier snapshot if nothing with an effect lies between, and may fail for no
//! reason, as it does under `KEELBACK_STRESS=deopt=N`. The exception is a
//! [fatal](Snapshot::fatal) snapshot.
//!
//! # Exits are replayed as traces
//! The optimiser keeps each exit's resume data in a form of its own. Asked to replay an exit, it
//! writes a short trace: an `Input` for each live value, operations that rebuild virtual objects
//! and do pending stores, and the snapshot. The blackhole interpreter runs that trace. The tracer
//! runs it too and goes on recording after it, so it is also the start of a bridge.
//!
//! # Exceptions are values
//! `Caught` gives the exception of the call before it, or null, and an ordinary guard tests that.
//!
//! Nothing here knows jitcodes, counters or the collector.

mod backend;
mod op;
mod program;
mod signature;
pub mod text;
mod trace;
mod verify;

pub use backend::*;
pub use keelback_ir::integers::Reciprocal;
pub use keelback_ir::{CheckedOp, EntityRef, FieldId, Kind, PrimaryMap, Scalar, Storage, TypeId};
pub use op::*;
pub use program::*;
use serde::{Deserialize, Serialize};
pub use trace::*;

keelback_ir::entity_ids! {
    /// A portal with the values of its greens. Ids are dense.
    #[derive(Serialize, Deserialize)]
    LoopId "loop";
    /// A compiled trace. Ids are dense, and used again once freed.
    #[derive(Serialize, Deserialize)]
    UnitId "unit";
    /// A function that traces call without looking inside.
    #[derive(Serialize, Deserialize)]
    CallId "call";
    SnapshotId "snapshot";
}

/// A guard of a compiled unit, named by its snapshot in the optimised trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExitId {
    pub unit: UnitId,
    pub snapshot: SnapshotId,
}

/// Where a trace starts, which says what its inputs are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The inputs are the loop's arguments.
    Entry(LoopId),
    /// The inputs are the exit's live values, in order.
    Bridge(ExitId),
}
