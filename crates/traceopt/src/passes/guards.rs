//! Drops the guards that known facts imply, merges a guard into a weaker one before it, and learns
//! from those that stay.

use keelback_trace::{Kind, Op, Scalar, Test, Val};

use super::Pass;
use crate::context::{Context, Ins, NOTHING, NULL, extend};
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
                    Some(_) => self.guard_object(Ins { op: Op::Guard(Test::Type(ty)), ..ins })?,
                    None => self.guard_object(ins)?,
                }
                self.learn_types(object, wanted)?;
            }
            Test::Value => {
                let (value, constant) = (ins.args[0], ins.args[1]);
                match self.history.kind(value) {
                    _ if self.is_virtual(value) => return Err(Contradiction),
                    Kind::Ref => self.guard_object(ins)?,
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

    fn guard_truth(&mut self, ins: Ins, wanted: bool) -> Outcome<()> {
        let value = ins.args[0];
        if let Some(truth) = self.truth_of(value) {
            return if truth == wanted { Ok(()) } else { Err(Contradiction) };
        }
        if let Some((test, object)) = self.as_object_test(value, wanted) {
            self.feed(Ins { op: Op::Guard(test), args: &[object], condition: Some(value), ..ins })?;
        } else if ins.op == Op::Guard(Test::NonNull) {
            self.guard_object(ins)?;
        } else {
            self.after(Pass::Rewrite, ins)?;
        }
        self.learn_truth(value, wanted)?;
        if ins.op == Op::Guard(Test::Null) {
            self.note_no_exception(value);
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

    fn guard_object(&mut self, ins: Ins) -> Outcome<()> {
        let object = ins.args[0];
        if !self.node(object).tested_by.is_some_and(|earlier| self.strengthen(earlier, ins)) {
            let guard = self.after(Pass::Rewrite, ins)?;
            self.node_mut(object).tested_by = Some(guard);
        }
        Ok(())
    }

    /// Makes an earlier guard on the same object do this one's test too. That is sound because a
    /// failed guard's decision is taken again. Values that fail it need a bridge each, so a test of
    /// identity moves across no other guard.
    fn strengthen(&mut self, earlier: Val, ins: Ins) -> bool {
        let Some(exit) = self.node(earlier).exit else { return false };
        let is_last = self.history.exits[exit].time + 1 == self.now;
        let test = match (self.node(earlier).op, ins.op) {
            _ if self.history.exits[exit].fatal => return false,
            (Op::Guard(Test::NonNull), Op::Guard(Test::Type(ty))) => Test::NonNullType(ty),
            (_, Op::Guard(Test::Value)) if is_last => Test::Value,
            _ => return false,
        };
        let args = extend(&mut self.operands, ins.args.iter().copied());
        let node = self.node_mut(earlier);
        (node.op, node.args) = (Op::Guard(test), args);
        let exit = &mut self.history.exits[exit];
        exit.refuted = None;
        exit.promoted = (test == Test::Value).then_some(ins.args[0]);
        true
    }
}
