//! `JitDriver`s, their merge points and their callbacks.

use keelback_diagnostics::Diagnostic;
use keelback_host::{Handle, Value};

use crate::binding::Argument;
use crate::engine::{Engine, Typed, refuse, settled};
use crate::*;

pub struct Driver {
    handle: Handle,
    /// All but the callbacks.
    pub declaration: keelback_ir::Driver,
    /// The types of the greens and then of the reds, at the merge point.
    pub variables: Vec<Type>,
    /// Calls that take the greens as their `Param`s.
    pub get_printable_location: Option<Term>,
    pub should_unroll_one_iteration: Option<Term>,
    pub can_never_inline: Option<Term>,
    /// A call that takes all the variables.
    pub confirm_enter_jit: Option<Term>,
}

impl Driver {
    pub fn callbacks(&self) -> impl Iterator<Item = &Term> {
        let callbacks = [
            &self.get_printable_location,
            &self.should_unroll_one_iteration,
            &self.can_never_inline,
            &self.confirm_enter_jit,
        ];
        callbacks.into_iter().flatten()
    }
}

impl Engine<'_> {
    fn setting(&mut self, driver: Handle, name: &str) -> Value {
        self.world.host.attribute(&Value::Object(driver), name).unwrap_or(Value::None)
    }

    fn names(&mut self, driver: Handle, name: &str) -> Option<Vec<String>> {
        let list = self.setting(driver, name);
        self.world.items(&list)?.iter().map(Value::to_text).collect()
    }

    pub fn driver(&mut self, driver: &Term) -> Typed<usize> {
        let Some(handle) = self.types.handle(driver.ty) else {
            return refuse("not-constant", "a `JitDriver` must be a constant where it is used");
        };
        if let Some(index) = self.drivers.iter().position(|known| known.handle == handle) {
            return Ok(index);
        }
        let reds = self.names(handle, "reds");
        let virtualizable = self.names(handle, "virtualizables").and_then(|mut names| names.pop());
        let declaration = keelback_ir::Driver {
            name: self.setting(handle, "name").to_text().unwrap_or_default(),
            greens: self.names(handle, "greens").unwrap_or_default(),
            virtualizable: reds
                .iter()
                .flatten()
                .position(|red| Some(red) == virtualizable.as_ref()),
            reds,
            is_recursive: self.setting(handle, "is_recursive") == Value::Bool(true),
            ..Default::default()
        };
        self.drivers.push(Driver {
            handle,
            declaration,
            variables: Vec::new(),
            get_printable_location: None,
            should_unroll_one_iteration: None,
            can_never_inline: None,
            confirm_enter_jit: None,
        });
        Ok(self.drivers.len() - 1)
    }

    pub fn driver_call(&mut self, is_merge_point: bool, mut args: Vec<Argument>) -> Typed {
        let hint = if is_merge_point { "jit_merge_point" } else { "can_enter_jit" };
        if args.is_empty() {
            return refuse("jit-hint", format!("`{hint}` needs a driver"));
        }
        let driver = args.remove(0).value;
        let handle = self.types.handle(driver.ty);
        if handle.is_some_and(|handle| self.setting(handle, "active") == Value::Bool(false)) {
            return Ok(Term::NONE);
        }
        let index = self.driver(&driver)?;
        let declared = &self.drivers[index].declaration;
        let names: Vec<_> = declared.greens.iter().chain(declared.reds.iter().flatten()).collect();
        let mismatch = |problem: String| {
            let help = "pass each of the driver's greens and reds by keyword, and nothing else";
            Err(Diagnostic::error("jit-hint", format!("`{hint}` {problem}")).help(help).into())
        };
        let mut values = Vec::new();
        for name in names {
            match args.iter().position(|arg| arg.name.as_deref() == Some(name)) {
                Some(position) => values.push(args.remove(position).value),
                None => return mismatch(format!("leaves out `{name}`, which its driver declares")),
            }
        }
        if let Some(extra) = args.first() {
            let name = extra.name.as_deref().unwrap_or("an unnamed value");
            return mismatch(format!("is given `{name}`, which its driver does not declare"));
        }
        if !is_merge_point {
            return Ok(Term::prim(Prim::CanEnterJit(index), Type::NONE, values));
        }
        let variables: Vec<_> = values.iter().map(|value| value.ty).collect();
        let greens = &variables[..declared.greens.len()];
        // Each is tried before any is waited for, so that all are typed in the same round.
        let location = self.callback(index, "get_printable_location", greens);
        let unroll = self.predicate(index, "should_unroll_one_iteration", greens);
        let never_inline = self.predicate(index, "can_never_inline", greens);
        let confirm = self.predicate(index, "confirm_enter_jit", &variables);
        let callbacks = (location?, unroll?, never_inline?, confirm?);
        let driver = &mut self.drivers[index];
        driver.variables = variables;
        (
            driver.get_printable_location,
            driver.should_unroll_one_iteration,
            driver.can_never_inline,
            driver.confirm_enter_jit,
        ) = callbacks;
        Ok(Term::prim(Prim::MergePoint(index), Type::NONE, values))
    }

    fn predicate(&mut self, driver: usize, name: &str, params: &[Type]) -> Typed<Option<Term>> {
        let call = self.callback(driver, name, params)?;
        let truth = |call: Term| settled(call.alive().and_then(|result| self.truth(result)));
        Ok(call.map(truth).transpose()?)
    }

    /// Only a program with a JIT calls these, and only then need they be RPython.
    fn callback(&mut self, driver: usize, name: &str, params: &[Type]) -> Typed<Option<Term>> {
        let function = self.setting(self.drivers[driver].handle, name);
        if function == Value::None || !self.has_jit {
            return Ok(None);
        }
        let param = |(index, &ty)| Term { ty, form: Form::Param(index) }.into();
        let args = params.iter().enumerate().map(param).collect();
        Ok(Some(settled(self.call_constant(&function, args))?))
    }
}
