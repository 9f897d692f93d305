//! Whole-program type inference.
//!
//! A worklist evaluates each reachable node of each flow graph to a [`Term`]: a typed tree of
//! primitives and calls, which says both what the node's type is and how to compute it. A node is
//! evaluated again when anything that it read has changed, until nothing does. Types only widen
//! where paths meet (parameters, results, attributes, items), so this ends.
//!
//! Nothing is an error before the fixed point: a node that cannot be typed just waits. What still
//! waits at the end, in code that the entry point still reaches, is reported and poisoned, and
//! inference goes on to find the errors that do not follow from it.
//!
//! Built-in types are mostly not here but in the prelude (`python/rpython/_prelude`), which is
//! inferred like the program. This crate knows nothing of layouts or machine operations.

mod attributes;
mod binding;
mod blame;
mod boxes;
mod builtins;
mod c;
mod calls;
mod classes;
mod closures;
mod comparisons;
mod constants;
mod contracts;
mod describe;
mod dispatch;
mod drivers;
mod engine;
mod exceptions;
mod fields;
mod generics;
mod heap_intrinsics;
mod initialised;
mod instances;
mod intrinsics;
mod join;
mod loans;
mod narrowing;
mod nodes;
mod numbers;
mod operators;
mod provenance;
mod reflection;
mod sequences;
mod sharing;
mod specialisation;
mod term;
mod types;
mod verdict;

use keelback_diagnostics::Diagnostic;
use keelback_flow::{Catches, World};
use keelback_host::{Dialect, Handle, Host};
use keelback_ir::Failure;
use rustc_hash::FxHashMap;

pub use classes::{Attribute, AttributeId, Class, ClassId, Classes};
pub use closures::Wrappers;
pub use drivers::Driver;
pub use instances::{Instance, InstanceId, Instances, Outcome};
pub use term::{Callee, Form, Prim, Shared, Targets, Term};
pub use types::*;

/// A program in which everything reachable has a type.
pub struct Program {
    pub dialect: Dialect,
    pub types: Types,
    pub classes: Classes,
    pub instances: Instances,
    /// The instances that can run, starting with the one that the runtime calls.
    pub reachable: Vec<InstanceId>,
    pub drivers: Vec<Driver>,
    /// The type that each identity of `rerased` stands for.
    pub erasures: FxHashMap<Handle, CellId>,
    /// The failed checks that each handler sees.
    pub seen_by: FxHashMap<Catches, Vec<Failure>>,
    /// The exception of each check that can raise.
    pub failure_classes: FxHashMap<Failure, ClassId>,
    pub has_prebuilt_weak_refs: bool,
    pub wrappers: Wrappers,
    /// Takes an exception that nothing catches, and tells the runtime its message.
    pub explain: Option<InstanceId>,
    /// About hints, which matter only with a JIT.
    pub warnings: Vec<Diagnostic>,
    /// The functions that C may call, each with the address of its arguments.
    pub callbacks: Vec<(Handle, InstanceId)>,
}

pub fn infer(host: &mut dyn Host, has_jit: bool) -> Result<Program, Vec<Diagnostic>> {
    let mut engine = engine::Engine::new(World::new(host), has_jit);
    let mut errors = Vec::new();
    loop {
        let outcome = engine.run();
        let mut copies = engine.copies.same_attempt();
        if !engine.withdraw_changed_containers() {
            match outcome {
                Ok(verdict) => return Ok(engine.into_program(verdict)),
                // A guess that does not help must not change what is reported.
                Err(found) if !engine.copies.has_guesses() => errors = found,
                Err(_) => {}
            }
            let next = engine.copies.next_attempt().or_else(|| engine.attempt_with_boxes());
            let Some(next) = next else { return Err(errors) };
            (copies, engine.world.tries_harder) = (next, engine.world.is_python3());
        }
        engine = engine::Engine::new(engine.world, has_jit);
        engine.copies = copies;
    }
}
