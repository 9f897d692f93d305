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
