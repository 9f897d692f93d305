//! Drops the guards that known facts imply, and learns from those that stay.

use keelback_trace::{Kind, Op, Scalar, Test, Val};

use super::Pass;
use crate::context::{Context, Ins, NOTHING, NULL, ONE, ZERO, truth};
use crate::facts::Types;
use crate::{Contradiction, Outcome};

impl Context<'_> {
    pub(super) fn guard(&mut self, test: Test, ins: Ins) -> Outcome {
        match test {
            Test::True | Test::NonNull => self.guard_truth(ins, true)?,
            Test::False | Test::Null => self.guard_truth(ins, false)?,
            Test::Type(ty) | Test::NonNullType(ty) => {
                let (object, wanted) = (ins.args[0], Types::exactly(ty));
                match self.types(object) {
                    Some(types) if types == wanted => {}
                    Some(types) if types.meet(wanted).is_none() => return Err(Contradiction),
                    Some(_) => {
                        self.guard_object(object, Ins { op: Op::Guard(Test::Type(ty)), ..ins })?
                    }
                    None => self.guard_object(object, ins)?,
                }
                self.learn_types(object, wanted)?;
            }
            // An exit computes a comparison again, so a promoted one need not be kept.
            Test::Value if self.is_comparison(ins.args[0]) && matches!(ins.args[1], ZERO | ONE) => {
                let test = if ins.args[1] == ONE { Test::True } else { Test::False };
                self.guard(test, Ins { op: Op::Guard(test), args: &ins.args[..1], ..ins })?;
            }
            Test::Value => {
                let (value, constant) = (ins.args[0], ins.args[1]);
                match self.history.kind(value) {
                    _ if self.is_virtual(value) => return Err(Contradiction),
                    Kind::Ref => {
                        self.guard_object(value, ins)?;
                        self.note_promoted_field(value);
                    }
                    _ => drop(self.after(Pass::Rewrite, ins)?),
                }
                self.learn_constant(value, constant)?;
            }
            Test::NotInvalidated if self.validity_checked => {}
            Test::NotInvalidated | Test::Overflows(_) => {
                self.validity_checked |= test == Test::NotInvalidated;
                self.after(Pass::Rewrite, ins)?;
            }
        }
        Ok(NOTHING)
    }

    pub fn is_comparison(&self, value: Val) -> bool {
        self.definition(value).is_some_and(|(op, _)| match op {
            Op::Scalar(scalar) => scalar.compares(),
            _ => matches!(op, Op::IsInstance(_)),
        })
    }

    fn guard_truth(&mut self, ins: Ins, wanted: bool) -> Outcome<()> {
        let value = ins.args[0];
        let is_int = self.history.kind(value) == Kind::Int;
        let known =
            self.truth_of(value).or_else(|| self.known_outcome(Scalar::IntNe, [value, ZERO]));
        if let Some(truth) = known {
            return if truth == wanted { Ok(()) } else { Err(Contradiction) };
        }
        if !is_int && wanted {
            self.guard_object(value, ins)?;
        } else if let Some((test, object)) = self.as_object_test(value, wanted) {
            self.feed(Ins { op: Op::Guard(test), args: &[object], condition: Some(value), ..ins })?;
        } else if let Some((Op::IsInstance(_), [object, _])) = self.definition(value) {
            self.guard_object(object, ins)?;
        } else if let Some(order) = self.as_order(value, wanted) {
            self.guard_order(order, ins)?;
        } else {
            self.after(Pass::Rewrite, ins)?;
        }
        self.assume(value, wanted)?;
        if ins.op == Op::Guard(Test::Null) {
            self.note_no_exception(value);
        }
        Ok(())
    }

    /// Learns that an integer or a reference is, or is not, other than zero.
    pub fn assume(&mut self, value: Val, holds: bool) -> Outcome<()> {
        self.learn_truth(value, holds)?;
        // A range has no hole for zero.
        if self.truth_of(self.resolve(value)).is_none() {
            self.remember(Op::Scalar(Scalar::IntNe), &[value, ZERO], truth(true));
        }
        Ok(())
    }

    /// A test of a reference that stands for this outcome of a condition.
    fn as_object_test(&self, condition: Val, wanted: bool) -> Option<(Test, Val)> {
        let (op, [object, other]) = self.definition(condition)?;
        let test = match op {
            Op::Scalar(scalar @ (Scalar::RefEq | Scalar::RefNe)) if other == NULL => {
                if wanted == (scalar == Scalar::RefEq) { Test::Null } else { Test::NonNull }
            }
            Op::IsInstance(ty) if wanted => Test::Type(Types::extending(ty, self.program).exact()?),
            _ => return None,
        };
        Some((test, object))
    }
}
