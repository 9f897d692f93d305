//! The whole-program optimiser: IR in, faster IR out.
//!
//! Every pass is optional, and keeps what a run prints, raises and traps on. Each starts from a
//! compact function (all blocks reachable and in reverse postorder) and may leave dead blocks
//! behind. Functions change in parallel, with results that do not depend on the threads. Functions,
//! objects, tables and fields may be renumbered; types never are.
//!
//! Nothing here knows Python or the machine, and nothing takes the program's word: `elidable` and
//! field hints are ignored, and what is immutable is inferred from the stores.

mod context;
mod driver;
mod edit;
mod escape;
mod explain;
mod facts;
mod heat;
mod lifetime;
mod passes;
mod pipeline;
mod prebuilt;
mod profile;
mod slots;
mod sweep;

pub use explain::{Reason, allocation_reasons};
use keelback_ir::Module;
pub use passes::{PASSES, Pass, PassSet};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    /// Only what [`simplify`] does.
    O0,
    #[default]
    O2,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub level: Level,
    pub disabled: Vec<Pass>,
    /// Leaves out the passes that follow this one in [`Pass::ALL`].
    pub stop_after: Option<Pass>,
}

impl Options {
    fn enabled(&self) -> PassSet {
        let wanted = |pass: &Pass| {
            !self.disabled.contains(pass) && self.stop_after.is_none_or(|last| *pass <= last)
        };
        Pass::ALL.iter().copied().filter(wanted).collect()
    }
}

/// The cheap clean-up that the JIT's code is made from. It keeps every hint, and every call but
/// those of plain functions that are marked to be inlined.
pub fn simplify(module: &mut Module) {
    // Each call that is left costs the tracer a frame, and every guard inside it another.
    const SMALL: u32 = 24;
    pipeline::simplify(module, Options::default().enabled(), SMALL);
}

/// Prepares a module for code generation. It erases the JIT's hints and does what [`simplify`]
/// does, which therefore need not have run.
pub fn optimize(module: &mut Module, options: &Options) {
    passes::erase_hints::run(module);
    pipeline::simplify(module, options.enabled(), 0);
    if options.level == Level::O2 {
        pipeline::optimize(module, options.enabled());
    }
}

/// Runs just some passes, once each and in the order given, as tests of them do.
pub fn run_passes(module: &mut Module, passes: &[Pass]) {
    pipeline::run_passes(module, passes);
}
