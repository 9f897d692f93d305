//! Flow graphs from syntax trees.
//!
//! One walk over a function's tree builds SSA form and folds constants as it goes: globals, frozen
//! objects, pure builtins, loops over `unrolling_iterable`. A branch that a constant rules out is
//! never visited. Nothing here knows a type, and nothing fails: what is not RPython becomes an
//! [`Op::Invalid`] node, which is an error only if inference reaches it.

mod assigned;
mod attribute_facts;
mod builder;
mod calls;
mod conditions;
mod display;
mod expressions;
mod fold;
mod formatting;
mod graph;
mod handlers;
mod loops;
mod prune;
mod specialize;
mod statements;
mod tested;
mod unchanging;
mod unpacking;
mod world;
mod wrapping;

pub use builder::{Variant, build};
pub use conditions::mirrored;
pub use fold::{operator_name, slice_range};
pub use graph::*;
pub use specialize::Specialize;
pub use unchanging::Containers;
pub use world::World;
