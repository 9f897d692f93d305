//! Tracks the range and the known bits of each integer, and drops the work that they decide.

use keelback_ir::IntFacts;
use keelback_trace::{CheckedOp, Kind, Op, Test};

use super::Pass;
use crate::context::{Context, Ins};
use crate::{Contradiction, Outcome};

impl Context<'_> {
    pub(super) fn bounds(&mut self, ins: Ins) -> Outcome {
        match (ins.op, ins.args) {
            (Op::Scalar(scalar), &[a, b, ..]) if scalar.params()[0] == Kind::Int => {
                let operands = [a, b, ins.args[ins.args.len() - 1]].map(|it| self.int_facts(it));
                let facts = IntFacts::apply(scalar, &operands[..ins.args.len()]);
                if let Some(constant) = facts.as_constant() {
                    return Ok(self.int(constant));
                }
                let result = self.after(Pass::IntBounds, ins)?;
                self.narrow(result, facts)?;
                Ok(self.resolve(result))
            }
            (Op::Checked(op), &[a, b]) => {
                let (left, right) = (self.int_facts(a), self.int_facts(b));
                if !IntFacts::can_overflow(op, left, right) {
                    return self.emit(Op::Scalar(op.wrapping()), ins.args);
                }
                let mut facts = IntFacts::checked(op, left, right).ok_or(Contradiction)?;
                if op == CheckedOp::Mul && a == b {
                    facts = facts.meet(IntFacts::NON_NEGATIVE).ok_or(Contradiction)?;
                }
                let result = self.after(Pass::IntBounds, ins)?;
                self.learn_int(result, facts)?;
                Ok(self.resolve(result))
            }
            (Op::Guard(Test::Overflows(op)), &[a, b])
                if !IntFacts::can_overflow(op, self.int_facts(a), self.int_facts(b)) =>
            {
                Err(Contradiction)
            }
            _ => self.after(Pass::IntBounds, ins),
        }
    }
}
