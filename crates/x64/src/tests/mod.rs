//! Runs compiled traces on the real collector.
//!
//! `random` compares them with a model, and `graphs` with the reference interpreter.

// Every address here is a live object of `world`, or compiled code.
#![allow(clippy::undocumented_unsafe_blocks)]

mod cases;
mod generator;
mod graphs;
mod machine;
mod model;
mod random;
mod world;

/// `KEELBACK_TEST_SEEDS=FIRST..END` tries other seeds than the first so many.
fn seeds(count: u64) -> std::ops::Range<u64> {
    let Ok(text) = std::env::var("KEELBACK_TEST_SEEDS") else { return 0..count };
    let (first, end) = text.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}
