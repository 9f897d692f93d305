//! Runs compiled traces on the real collector.
//!
//! `random` compares them with a model. For a long run:
//! `KEELBACK_SEEDS=100000 cargo test --release -p keelback-x64 random`.

// Every address here is a live object of `world`, or compiled code.
#![allow(clippy::undocumented_unsafe_blocks)]

mod cases;
mod generator;
mod machine;
mod model;
mod random;
mod world;
