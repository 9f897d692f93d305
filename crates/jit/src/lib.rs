//! The meta-tracing JIT, compiled once and linked into each program that is built with one.
//!
//! A compiled portal counts at its merge point and calls [`control`] when it is hot. That enters
//! the loop's code if there is some, and otherwise has a [`machine`] run the portal's jitcodes
//! with a [`recorder`]. A finished trace goes to [`compile`]. When a guard fails, a machine picks
//! up from its snapshot: with a recorder if the guard is hot, which gives a bridge, and otherwise
//! without, as the *blackhole interpreter*, until compiled code can take over at a merge point.
//!
//! # Invariants
//! - The JIT is re-entered whenever the program runs. So no part of [`state::Jit`] is borrowed
//!   while it does, and references are in [`roots`] whenever the collector can run.
//! - The greens of a loop and the constants of compiled code are old objects, which never move.
//! - While a trace is recorded the heap is just what the interpreter would have made it, so
//!   recording can stop between any two instructions.
//!
//! Nothing here knows how a trace is optimised or what machine it runs on.

mod call;
mod compile;
mod control;
mod counters;
mod entry;
mod heap;
mod inlining;
mod joins;
mod loaded;
mod loops;
mod machine;
mod params;
mod perf_map;
mod profiler;
mod recorder;
mod replays;
mod report;
mod roots;
mod sleep;
mod slot;
mod state;
mod trees;
mod variants;
mod virtualizable;

pub use params::parse_settings;
