//! What can be raised, and which handlers see a failed check.

use keelback_flow::{Catch, Catches};
use keelback_host::Value;
use keelback_ir::Failure;

use crate::engine::{Engine, Stop, Typed, refuse};
use crate::*;

/// The checks that can raise.
const CATCHABLE: &[Failure] = &[
    Failure::Index,
    Failure::NoneAttribute,
    Failure::NoneOperand,
    Failure::MissingAttribute,
    Failure::ZeroDivision,
    Failure::Assertion,
    Failure::Overflow,
    Failure::NegativeShift,
    Failure::BadValue,
    Failure::Unpack,
    Failure::Unbound,
    Failure::StackOverflow,
];

impl Engine<'_> {
    pub fn exception(&mut self, value: Term) -> Typed {
        let value = match value.ty.shape {
            Shape::Classes(_) => self.call(value, Vec::new())?.alive()?,
            _ => self.not_none(value)?,
        };
        let base = self.builtin_class("BaseException");
        match value.ty.shape {
            Shape::Instance(class) if self.classes.extends(class, base) => Ok(value),
            _ => {
                refuse("not-an-exception", format!("{} cannot be raised", self.describe(value.ty)))
            }
        }
    }

    pub fn reach_handler(&mut self, instance: InstanceId, catch: &Catch) {
        let exception = self.instances[instance].graph().blocks[catch.pad].params[0];
        if !self.instances[instance].types[exception].is_never() {
            return;
        }
        for &handler in catch.handlers.iter() {
            if !self.seen_by.contains_key(&handler) {
                let seen = CATCHABLE.iter().copied().filter(|&check| self.sees(handler, check));
                let seen: Vec<_> = seen.collect();
                seen.iter().for_each(|&check| self.can_raise(check));
                self.seen_by.insert(handler, seen);
            }
        }
        let base = self.builtin_class("BaseException");
        self.set_type(instance, exception, Type::of(Shape::Instance(base)));
        self.reach_block(instance, catch.pad);
    }

    /// Refuses what Python would raise an exception for, unless a handler right around it names that
    /// exception: then the program means it.
    pub fn refuse_unless_handled<T>(
        &mut self,
        (code, message): (&'static str, String),
        class: ClassId,
        attribute: &str,
    ) -> Typed<T> {
        match self.handled_error(code, class, attribute) {
            Some(error) => {
                let args = error.iter().map(|part| self.constant(part)).collect::<Typed<_>>()?;
                Err(Stop::Diverges(self.call_prelude("exceptions", "refuse", args)?))
            }
            None => refuse(code, message),
        }
    }

    /// The class and the message of that exception.
    fn handled_error(&mut self, code: &str, class: ClassId, attribute: &str) -> Option<Vec<Value>> {
        let site = self.site.filter(|_| self.world.is_python3())?;
        let catch = self.instances[site.instance].graph().nodes[site.node].catch.clone()?;
        let subject = Value::Object(self.classes[class].handle?);
        let args = [self.world.string(code), subject, self.world.string(attribute)];
        let error = self.world.ask_prelude("exceptions", "expected_error", &args).ok()?;
        let error = self.world.items(&error)?;
        let raised = self.class(error[0].handle()?).ok()?;
        let sees = |handler: &Catches| match *handler {
            Catches::Class(caught) => self.is_subclass(raised, caught),
            Catches::Everything => false,
        };
        catch.handlers.iter().any(sees).then_some(error)
    }

    fn failure_class(&mut self, failure: Failure) -> ClassId {
        let is_renamed = failure == Failure::StackOverflow && !self.world.is_python3();
        self.builtin_class(if is_renamed { "RuntimeError" } else { failure.exception() })
    }

    pub fn can_raise(&mut self, failure: Failure) {
        let class = self.failure_class(failure);
        self.instantiate(class, &Default::default());
        if self.failure_classes.insert(failure, class).is_none() && self.world.is_python3() {
            self.assign_attribute(class, &"_message".into(), Type::of(Shape::Str(Alphabet::Text)));
        }
    }

    /// In Python 2 a handler for exceptions at large does not see a failed check.
    fn sees(&mut self, handler: Catches, failure: Failure) -> bool {
        let sees_all = self.world.is_python3() || failure == Failure::StackOverflow;
        let Catches::Class(caught) = handler else { return sees_all };
        let (raised, Ok(caught)) = (self.failure_class(failure), self.class(caught)) else {
            return false;
        };
        let name = &*self.classes[caught].name;
        let is_general = matches!(name, "BaseException" | "Exception" | "StandardError");
        self.classes.extends(raised, caught) && (sees_all || !is_general)
    }
}
