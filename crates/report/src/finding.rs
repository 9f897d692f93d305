//! The kinds of advice, and their wording.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::escape::Escape;
use crate::numbers::count;

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Finding {
    Opaque { function: String },
    SetOnce { field: String },
    Unchanging { field: String },
    UnchangingItems { field: String },
    Lookup { function: Option<Rc<str>> },
    UnknownLength,
    Escape(Escape),
    Promotion,
    Abandoned { reason: String, location: String },
}

/// What is known of one finding at one line.
#[derive(Default)]
pub struct Tally {
    pub times: u64,
    pub cost: u64,
    /// The values that a promotion saw, or the operations of an abandoned trace.
    pub most: u64,
    /// Of the objects that escape.
    pub classes: BTreeSet<String>,
}

impl Finding {
    /// The problem and its remedy, unless it is the JIT's own business.
    pub fn explain(&self, tally: &Tally) -> Option<(String, String)> {
        Some((self.problem(tally), self.remedy()?))
    }

    fn problem(&self, tally: &Tally) -> String {
        match self {
            Finding::Opaque { function } => {
                format!("calls of `{function}` stayed opaque, because it has a loop")
            }
            Finding::SetOnce { field } => {
                format!("`{field}` is loaded again and again, but never written after `__init__`")
            }
            Finding::Unchanging { field } => {
                format!("`{field}` is loaded from a constant object, and no trace writes it")
            }
            Finding::UnchangingItems { field } => format!(
                "the items of `{field}` are loaded from a constant object, and no trace writes them"
            ),
            Finding::Lookup { function: Some(function) } => {
                format!("`{function}` searches a dictionary")
            }
            Finding::Lookup { function: None } => "a dictionary is searched".into(),
            Finding::UnknownLength => {
                "a list is allocated here, because the trace does not know its length".into()
            }
            Finding::Escape(escape) => {
                let classes = Vec::from_iter(tally.classes.iter().cloned()).join(" or ");
                format!("a new {classes} escapes here{}", escape_route(escape))
            }
            Finding::Promotion => format!("this promotion saw {} values", count(tally.most)),
            Finding::Abandoned { reason, location } => format!(
                "the trace of {location} was abandoned here after {} operations: {reason}",
                count(tally.most)
            ),
        }
    }

    fn remedy(&self) -> Option<String> {
        let hint = |field: &str, mark: &str| {
            let (class, name) = field.rsplit_once('.').unwrap_or(("its class", field));
            format!("add \"{name}{mark}\" to `_immutable_fields_` in `{class}`")
        };
        Some(match self {
            Finding::Opaque { .. } => {
                "if the guest's code and not its data decides how often the loop turns, decorate \
                 the function with `@jit.unroll_safe`"
                    .into()
            }
            Finding::SetOnce { field } => hint(field, ""),
            Finding::Unchanging { field } => format!("if it rarely changes, {}", hint(field, "?")),
            Finding::UnchangingItems { field } => format!(
                "if the list never changes once it is made, store a copy made with `[:]` and {}",
                hint(field, "[*]")
            ),
            Finding::Lookup { .. } => {
                "if a key's answer never changes, search in a function decorated with \
                 `@jit.elidable`, and `jit.promote` the object that holds the dictionary"
                    .into()
            }
            Finding::UnknownLength => {
                "if the length comes from an object that rarely varies, `jit.promote` that object"
                    .into()
            }
            Finding::Escape(escape) => escape_remedy(escape).into(),
            Finding::Promotion => {
                "each value needs a bridge of its own: promote something that varies less, or \
                 nothing"
                    .into()
            }
            Finding::Abandoned { reason, .. } => abort_remedy(reason)?.into(),
        })
    }
}

fn escape_route(escape: &Escape) -> String {
    match escape {
        Escape::Stored { field: Some(field) } => format!(": it is stored in `{field}`"),
        Escape::Stored { field: None } => ": it is stored in an older list".into(),
        Escape::Passed { function } => format!(": it is passed to `{function}`"),
        Escape::PassedToTrace => ": it is passed to another trace".into(),
        Escape::IndexedByVariable => ": it is indexed by a variable".into(),
        Escape::Carried => ": it is carried to the head of a loop".into(),
        Escape::Returned => ": the trace returns or raises it".into(),
        Escape::Unknown => String::new(),
    }
}

fn escape_remedy(escape: &Escape) -> &'static str {
    match escape {
        Escape::Stored { .. } => {
            "if that is part of the guest's frame, name it in `_virtualizable_`; an object that \
             the guest keeps must be allocated"
        }
        Escape::Passed { .. } => "let traces follow that function, or pass it the object's fields",
        Escape::IndexedByVariable => {
            "make the index a constant: mark the field that it comes from immutable, or \
             `jit.promote` it"
        }
        Escape::PassedToTrace | Escape::Returned => {
            "calls that recur or loop get traces of their own, and objects that cross them may \
             have to be allocated"
        }
        Escape::Carried => {
            "a variable stays unallocated across turns only if it holds a new object of one class \
             on each"
        }
        Escape::Unknown => {
            "an object stays unallocated until it is stored in an older one, passed to a call that \
             is not followed, or carried out of the trace"
        }
    }
}

fn abort_remedy(reason: &str) -> Option<&'static str> {
    Some(match reason {
        "trace too long" => {
            "look for an `unroll_safe` loop that turns many times, or raise `trace_limit`"
        }
        "force quasi-immut" => "a field marked `?` changes too often: remove the mark",
        "bad loop" => "a hint is untrue, or a new object is promoted",
        "compiling" => "the memory for code is full, or the trace has too many live values",
        _ => return None,
    })
}
