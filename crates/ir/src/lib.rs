//! The one IR between lowering and machine code: SSA with block parameters.
//!
//! Nothing here knows Python. Every check that makes a program safe is explicit, so the memory
//! operations themselves never test for null or for a bad index.

pub mod algebra;
pub mod analysis;
mod entities;
mod function;
pub mod integers;
mod layout;
mod module;
mod op;
mod operations;
mod scalar;
pub mod text;
mod verify;
mod walk;

pub use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap, entity_impl};
pub use entities::*;
pub use function::*;
pub use integers::IntFacts;
pub use keelback_abi::failure::Failure;
pub use keelback_abi::natives::Native;
pub use layout::Layout;
pub use module::*;
pub use op::*;
pub use operations::{Effect, Location, Signature};
pub use scalar::*;
pub use text::{ParseError, parse};
pub use verify::{Error, verify, verify_function};
pub use walk::Site;
