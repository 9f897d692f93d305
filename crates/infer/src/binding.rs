//! Matches the arguments of a call with a function's parameters.

use keelback_diagnostics::Diagnostic;
use keelback_host::{Function, Name};

use crate::Term;
use crate::engine::{Engine, Typed};

#[derive(Clone)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: Term,
}

impl From<Term> for Argument {
    fn from(value: Term) -> Argument {
        Argument { name: None, value }
    }
}

impl Engine<'_> {
    /// One term for each parameter, then one for each item of `*args`.
    pub fn bind(&mut self, function: &Function, args: Vec<Argument>) -> Typed<Vec<Term>> {
        let first = args.first().map(|arg| arg.value.ty);
        let mismatch = |this: &Self, problem: String| {
            let error = Diagnostic::error(
                "arguments",
                format!("{} {problem}", this.describe_callee(function, first)),
            );
            Err(match function.is_library {
                true => error.into(),
                false => error.label(function.location.clone(), "defined here").into(),
            })
        };
        if function.star_kwargs.is_some() {
            return mismatch(self, "takes `**` arguments, which cannot be compiled".into());
        }
        let is_keyword_only = function.mark("_keelback_keyword_only_").is_some();
        let positional = if is_keyword_only { 0 } else { function.positional };
        let given = args.iter().filter(|arg| arg.name.is_none()).count();
        if given > positional && function.star_args.is_none() {
            let plural = if positional == 1 { "" } else { "s" };
            return mismatch(
                self,
                format!("takes {positional} argument{plural}, but is given {given}"),
            );
        }
        let (mut slots, mut rest) = (vec![None; function.params.len()], Vec::new());
        let mut positions = 0..positional;
        for Argument { name, value } in args {
            let index = match &name {
                None => positions.next(),
                Some(name) => (function.positional_only..slots.len())
                    .find(|&index| function.params[index].name == *name),
            };
            match (index, name) {
                (Some(index), _) if slots[index].is_some() => {
                    return mismatch(
                        self,
                        format!("is given `{}` twice", function.params[index].name),
                    );
                }
                (Some(index), _) => slots[index] = Some(value),
                (None, None) => rest.push(value),
                (None, Some(name)) => return mismatch(self, format!("has no parameter `{name}`")),
            }
        }
        let mut bound = Vec::with_capacity(slots.len() + rest.len());
        for (slot, param) in slots.into_iter().zip(&function.params) {
            bound.push(match (slot, &param.default) {
                (Some(value), _) => value,
                (None, Some(default)) => self.constant(default)?,
                (None, None) => {
                    return mismatch(self, format!("needs an argument for `{}`", param.name));
                }
            });
        }
        bound.append(&mut rest);
        Ok(bound)
    }
}
