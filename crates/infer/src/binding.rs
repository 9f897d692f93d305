//! Matches the arguments of a call with a function's parameters.

use keelback_diagnostics::Diagnostic;
use keelback_flow::Passing;
use keelback_host::{Function, Name, Object};

use crate::engine::{Engine, Typed, refuse};
use crate::{Shape, Term, Type};

/// Names an argument that stands for its items, whose number is known only at run time.
pub const STAR: &str = "*";
/// Names a dict that stands for keyword arguments.
pub const DOUBLE_STAR: &str = "**";

/// The arguments of a call, in the order of the graph's parameters.
#[derive(Clone)]
pub struct Bound {
    /// One for each parameter, then those that go to `*args` and `**kwargs`.
    pub args: Vec<Term>,
    /// How the latter are passed.
    pub further: Vec<Passing>,
}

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
    /// Replaces a starred argument with as many of its items as the function needs.
    fn take_items(&mut self, function: &Function, args: &mut Vec<Argument>) -> Typed<()> {
        let Some(star) = args.iter().position(|arg| arg.name.as_deref() == Some(STAR)) else {
            return Ok(());
        };
        let is_named = |name: &Name| args.iter().any(|arg| arg.name.as_ref() == Some(name));
        let params = function.params[..function.positional].iter();
        let required = params.filter(|param| param.default.is_none() && !is_named(&param.name));
        let given = args.iter().filter(|arg| arg.name.is_none()).count();
        let count = required.count().saturating_sub(given);
        if function.star_args.is_some() || count == 0 {
            return Ok(());
        }
        let tuple = args[star].value.clone();
        let mut items = Vec::new();
        for index in 0..count {
            let source =
                if index == 0 { self.unpack(tuple.clone(), count, false)? } else { tuple.clone() };
            let index = self.int(index as i64);
            items.push(self.item(source, index)?.alive()?.into());
        }
        args.splice(star..=star, items);
        Ok(())
    }

    /// Replaces a `**` dict with a lookup for each parameter that has no other argument.
    fn take_keywords(&mut self, function: &Function, args: &mut Vec<Argument>) -> Typed<()> {
        let is_dict = |arg: &Argument| arg.name.as_deref() == Some(DOUBLE_STAR);
        let Some(position) = args.iter().position(is_dict) else { return Ok(()) };
        let dict = args.remove(position).value;
        let is_named = |name: &Name| args.iter().any(|arg| arg.name.as_ref() == Some(name));
        let given = args.iter().filter(|arg| arg.name.is_none()).count().min(function.positional);
        let params = function.params.iter().skip(given.max(function.positional_only));
        let open: Vec<_> = params.filter(|param| !is_named(&param.name)).collect();
        let is_plain =
            function.star_kwargs.is_none() && !args.iter().any(is_dict) && !is_named(&STAR.into());
        if open.is_empty() || !is_plain {
            let message = "a `**` dict can only fill named parameters that have no other argument";
            return refuse("unsupported", message);
        }
        let names = open.iter().map(|param| self.string(&param.name)).collect::<Typed<Vec<_>>>()?;
        let allowed = vec![dict.clone(), self.tuple(names.clone())?];
        let mut check = Some(self.call_prelude("unpacking", "check_keywords", allowed)?);
        for (param, name) in open.into_iter().zip(names) {
            let mut lookup = vec![dict.clone(), name];
            lookup.extend(param.default.as_ref().map(|it| self.constant(it)).transpose()?);
            let value = self.call_prelude("unpacking", "keyword", lookup)?;
            let value = check.take().unwrap_or(Term::NONE).then(value).alive()?;
            args.push(Argument { name: Some(param.name.clone()), value });
        }
        Ok(())
    }

    /// Whether the function is a method of its first argument, and names no parameter for that.
    fn lacks_self(&mut self, function: &Function, first: Option<Type>) -> bool {
        let has_self = function.params.first().is_some_and(|param| &*param.name == "self");
        let Some(Shape::Instance(class)) = first.map(|ty| ty.shape) else { return false };
        let member = self.member(class, &function.name).and_then(|x| self.world.object(&x));
        let Some(Object::Function(method)) = member.as_deref() else { return false };
        !has_self && !function.is_library && method.location == function.location
    }

    pub fn bind(&mut self, function: &Function, mut args: Vec<Argument>) -> Typed<Bound> {
        self.take_keywords(function, &mut args)?;
        self.take_items(function, &mut args)?;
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
        let is_keyword_only = function.mark("_keelback_keyword_only_").is_some();
        let positional = if is_keyword_only { 0 } else { function.positional };
        let given = args.iter().filter(|arg| arg.name.is_none()).count();
        if given > positional && function.star_args.is_none() {
            if given == positional + 1 && self.lacks_self(function, first) {
                let message = format!("the method `{}` has no parameter for `self`", function.name);
                let mut error =
                    Diagnostic::error("arguments", message).at(function.location.clone());
                error.labels.extend(self.location().map(|call| (call, "it is called here".into())));
                return Err(error.help("add `self` first, or mark it `@staticmethod`").into());
            }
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
                (None, None) => rest.push((Passing::Positional, value)),
                (None, Some(name)) if &*name == STAR => {
                    if function.star_args.is_none() || !positions.is_empty() {
                        let problem = "cannot be given a `*` argument whose length varies";
                        return mismatch(self, problem.into());
                    }
                    rest.push((Passing::Star, value));
                }
                (None, Some(name)) if function.star_kwargs.is_some() => {
                    rest.push((Passing::Keyword(name), value));
                }
                (None, Some(name)) => {
                    let known = function.params.iter().map(|param| &*param.name);
                    let hint = keelback_diagnostics::did_you_mean(&name, known);
                    let hint = hint.map_or_else(String::new, |hint| format!(": {hint}"));
                    return mismatch(self, format!("has no parameter `{name}`{hint}"));
                }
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
        let (further, mut rest): (Vec<_>, Vec<_>) = rest.into_iter().unzip();
        bound.append(&mut rest);
        Ok(Bound { args: bound, further })
    }
}
