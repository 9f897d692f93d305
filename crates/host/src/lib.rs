//! The Python process that imports the target and answers questions about its live objects.
//!
//! [`Host`] is what the front end may ask, and [`Python`] asks it of the agent in
//! `python/keelback_agent`. Nothing that the target does with its standard streams reaches the
//! conversation. This crate knows Python's objects and syntax, and nothing of RPython's types.

mod client;
mod load;
mod marshal;
mod object;
mod package;
mod process;
pub mod syntax;

use std::rc::Rc;

pub use client::Python;
pub use load::{Launch, Target};
pub use object::*;
pub use process::run_script;

/// The host's major version chooses what a program means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Python2,
    Python3,
}

/// An exception that a question raised in the host, as `Type: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Raised(pub String);

/// What the front end may ask. Answers are cached, and the same in every run of the same program.
/// If the process dies, [`Python::while_alive`] unwinds out of the question.
pub trait Host {
    fn dialect(&self) -> Dialect;

    /// The program's entry point.
    fn entry_point(&self) -> Handle;

    fn describe(&mut self, object: Handle) -> Rc<Object>;

    /// The syntax of an [`Object::Function`]. Fails if its source cannot be found.
    fn body(&mut self, function: Handle) -> Result<Rc<syntax::Body>, Raised>;

    /// `getattr(object, name)`. For the attribute of a class it gives what Python does: a plain
    /// function (never an unbound method), a bound class method, a property.
    fn attribute(&mut self, object: &Value, name: &str) -> Result<Value, Raised>;

    /// Calls the object. The program must behave the same if equal calls are made just once.
    fn call(&mut self, callable: &Value, args: &[Value]) -> Result<Value, Raised>;

    /// A module by its absolute name, imported if need be.
    fn module(&mut self, name: &str) -> Result<Value, Raised>;

    /// Runs an `import` statement inside `function`, and gives the value that it binds: the top
    /// package for `import a.b`, or else the member (which may be a submodule).
    fn import(&mut self, function: Handle, import: &syntax::Import) -> Result<Value, Raised>;

    /// A tuple of the values. Equal values give the same handle.
    fn tuple(&mut self, items: &[Value]) -> Value;
}
