//! Facts about functions and modules. Each is a snapshot, which a change to the IR makes stale.

mod calls;
mod cfg;
mod cold;
mod dominators;
mod effects;
mod liveness;
mod locations;
mod loops;

pub use calls::CallGraph;
pub use cfg::Cfg;
pub use cold::cold_blocks;
pub use dominators::Dominators;
pub use effects::{Effects, Summary, every_location};
pub use liveness::Liveness;
pub use locations::LocationSet;
pub use loops::{Loop, LoopId, Loops};
