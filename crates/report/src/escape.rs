//! Finds, in a compiled trace, what made it allocate an object.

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
    /// new object escapes as that does.
    pub fn of(unit: &Unit, allocation: usize) -> Escape {
        let mut object = format!("v{allocation}");
        for op in unit.ops.iter().skip(allocation + 1).take(MAX_DISTANCE) {
            let (subject, operands) = op.parts();
            if !operands.contains(&object.as_str()) {
                continue;
            }
            return match (op.name(), &operands[..]) {
                ("get_item" | "set_item", &[list, index, ..])
                    if list == object && index.starts_with('v') =>
                {
                    Escape::IndexedByVariable
                }
                ("set_field" | "set_item" | "fill_items", &[owner, ..]) => {
                    if unit.definition(owner).is_some_and(|made| made.was_virtual()) {
                        object = owner.into();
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
        }
        Escape::Unknown
    }
}
