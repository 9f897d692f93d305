//! Tracks the range and the known bits of each integer, and drops the work that they decide.

use keelback_ir::IntFacts;
use keelback_trace::{CheckedOp, Kind, Op, Scalar, Test, Val};

use super::Pass;
use crate::context::{Context, Ins, ZERO};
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
                let result = match self.cheaper(scalar, [a, b], [operands[0], operands[1]]) {
                    Some(result) => result?,
                    None => self.after(Pass::IntBounds, ins)?,
                };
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

    /// The result, if the operands' facts allow a simpler way to it.
    fn cheaper(&mut self, scalar: Scalar, args: [Val; 2], facts: [IntFacts; 2]) -> Option<Outcome> {
        use Scalar::*;
        let ([a, b], [left, right]) = (args, facts);
        let natural = left.is_non_negative() && right.min() > 0;
        let power = right.as_constant().filter(|&it| it > 0 && it.count_ones() == 1);
        let mut instead = |scalar, operand: Option<i64>| {
            let operand = operand.map_or(b, |it| self.int(it));
            Some(self.emit(Op::Scalar(scalar), &[a, operand]))
        };
        match scalar {
            IntAnd if left.zeros() | right.ones() == u64::MAX => Some(Ok(a)),
            IntAnd if right.zeros() | left.ones() == u64::MAX => Some(Ok(b)),
            IntOr if right.zeros() | left.ones() == u64::MAX => Some(Ok(a)),
            IntOr if left.zeros() | right.ones() == u64::MAX => Some(Ok(b)),
            IntNe if b == ZERO && left.is_within(IntFacts::BOOL) => Some(Ok(a)),
            IntMod | IntRem | UintMod if natural && left.max() < right.min() => Some(Ok(a)),
            IntMod | UintMod if power.is_some() => instead(IntAnd, power.map(|it| it - 1)),
            IntFloorDiv if power.is_some() => instead(IntShr, power.map(|it| it.ilog2().into())),
            UintDiv if power.is_some() => instead(UintShr, power.map(|it| it.ilog2().into())),
            IntMod | IntRem if natural => instead(UintMod, None),
            IntFloorDiv | IntTruncDiv if natural => instead(UintDiv, None),
            _ => None,
        }
    }
}
