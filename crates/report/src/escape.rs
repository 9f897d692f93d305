//! Finds, in a compiled trace, what made it allocate an object.

use crate::op::Op;
use crate::profile::Unit;

/// An allocation is placed just before the use that needs it, with only its contents between.
const MAX_DISTANCE: usize = 200;

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Escape {
    /// In this field, or else in a list.
    Stored {
        field: Option<String>,
    },
    Passed {
        function: String,
    },
    /// To a function or loop of the guest's that has a trace of its own.
    PassedToTrace,
    IndexedByVariable,
    /// To the next turn, or to another loop.
    Carried,
    /// As the result or the exception of the trace.
    Returned,
    Unknown,
}

impl Escape {
    /// Of the object that the operation at this index allocates. One that is stored in another
    /// new object escapes as that does, so this also gives the allocation that is to blame.
    pub fn of(unit: &Unit, allocation: usize) -> (Escape, &Op) {
        let (mut object, mut blamed) = (format!("v{allocation}"), &unit.ops[allocation]);
        for op in unit.ops.iter().skip(allocation + 1).take(MAX_DISTANCE) {
            let (subject, operands) = op.parts();
            if !operands.contains(&object.as_str()) {
                continue;
            }
            let escape = match (op.name(), &operands[..]) {
                ("get_item" | "set_item", &[list, index, ..])
                    if list == object && index.starts_with('v') =>
                {
                    Escape::IndexedByVariable
                }
                ("set_field" | "set_item" | "fill_items", &[owner, ..]) => {
                    if let Some(holder) = unit.definition(owner).filter(|it| it.was_virtual()) {
                        (object, blamed) = (owner.into(), holder);
                        continue;
                    }
                    Escape::Stored { field: (op.name() == "set_field").then(|| subject.into()) }
                }
                ("call" | "call_if" | "call_if_zero", _) => {
                    Escape::Passed { function: subject.into() }
                }
                ("call_loop", _) => Escape::PassedToTrace,
                ("label" | "goto" | "jump", _) => Escape::Carried,
                ("return" | "raise", _) => Escape::Returned,
                _ => continue,
            };
            return (escape, blamed);
        }
        (Escape::Unknown, blamed)
    }
}
