//! The source functions that a compiled function is made of, for debuggers and profilers.

use keelback_ir::{Function, Module, PosId, Position};

/// One copy of a source function's body.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scope<'a> {
    pub file: &'a str,
    pub name: &'a str,
    /// The call that it was inlined at, unless that has no source.
    pub call: Option<PosId>,
}

impl<'a> Scope<'a> {
    pub fn of(position: &'a Position) -> Scope<'a> {
        Scope { file: &position.file, name: &position.function, call: position.inlined_at }
    }

    /// The function's own scope, within which all others are inlined, and its first line.
    pub fn outermost(module: &'a Module, function: &'a Function) -> (Scope<'a>, u32) {
        let exits = function.blocks.values().map(|block| block.exit_pos);
        let outermost = |pos| {
            let callers = |at: &&Position| at.inlined_at.map(|call| &module.positions[call]);
            std::iter::successors(Some(&module.positions[pos]), callers).last()
        };
        let mut positions =
            function.insts().map(|inst| inst.pos).chain(exits).filter_map(outermost);
        match positions.find(|at| at.line != 0 && function.is_named(&at.function)) {
            Some(position) => (Scope::of(position), position.line),
            None => (Scope { file: LIBRARY_FILE, name: &function.name, call: None }, 0),
        }
    }
}

/// Stands for the files of code that has no source of the user's.
pub const LIBRARY_FILE: &str = "<keelback>";
/// DWARF's code for C99. A debugger that is told of Python has no way to show a frame.
pub const LANGUAGE: u16 = 0x0c;
