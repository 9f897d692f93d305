//! The `rewrite` pass: identities of arithmetic here, and tests of what is known in `guards`.
//!
//! A rule keeps the kind of its result, and leads to an operand, a constant or an operation nearer
//! to canonical form: constants on the right, and `x + c` for every constant offset. So rules
//! cannot cycle.

use keelback_ir::IntFacts;
use keelback_trace::{CheckedOp, Kind, Op, Scalar, Val};

use super::Pass;
use crate::Outcome;
use crate::context::{Context, Ins, ONE, ZERO, truth};
use crate::facts::Types;

impl Context<'_> {
    pub(super) fn rewrite(&mut self, ins: Ins) -> Outcome {
        let known = match (ins.op, ins.args) {
            (Op::Guard(test), _) => return self.guard(test, ins),
            (op, &[a, b]) if commutes(op) && b < a => {
                return self.rewrite(Ins { args: &[b, a], ..ins });
            }
            (Op::Scalar(Scalar::IntSelect), &[test, a, b]) => match self.truth_of(test) {
                Some(holds) => Some(if holds { a } else { b }),
                None => (a == b).then_some(a),
            },
            (Op::Scalar(scalar), &[a]) => self.undo(scalar, a),
            (Op::Scalar(scalar), &[a, b]) => self.simplify(scalar, a, b).transpose()?,
            (Op::Checked(CheckedOp::Sub), &[a, b]) if a == b => Some(ZERO),
            (Op::TypeOf, &[object]) => {
                self.types(object).and_then(Types::exact).map(|ty| self.int(ty.as_u32().into()))
            }
            (Op::IsInstance(ty), &[object]) => self.types(object).and_then(|types| {
                let common = types.meet(Types::extending(ty, self.program));
                common.is_none_or(|common| common == types).then(|| truth(common.is_some()))
            }),
            _ => None,
        };
        known.map_or_else(|| self.after(Pass::Rewrite, ins), Ok)
    }

    /// The operand of the operation that this one reverses.
    fn undo(&self, scalar: Scalar, operand: Val) -> Option<Val> {
        use Scalar::*;
        let (Op::Scalar(inner), [original, _]) = self.definition(operand)? else { return None };
        match (scalar, inner) {
            (FloatNeg, FloatNeg) | (FloatToBits, BitsToFloat) | (BitsToFloat, FloatToBits) => {
                Some(original)
            }
            (FloatAbs, FloatAbs) => Some(operand),
            _ => None,
        }
    }

    fn simplify(&mut self, scalar: Scalar, a: Val, b: Val) -> Option<Outcome> {
        use Scalar::*;
        Some(Ok(match (scalar, self.as_int(b)) {
            (IntEq | IntLe | UintLe | RefEq, _) if a == b => ONE,
            (IntNe | IntLt | UintLt | RefNe | IntSub | IntXor, _) if a == b => ZERO,
            (IntAnd | IntOr, _) if a == b => a,
            (RefEq | RefNe, _) if self.are_distinct(a, b) => truth(scalar == RefNe),
            (IntAdd | IntSub | IntOr | IntXor | IntShl | IntShr | UintShr, Some(0)) => a,
            (IntMul | IntFloorDiv | IntTruncDiv | UintDiv, Some(1)) | (IntAnd, Some(-1)) => a,
            (IntMul | IntAnd, Some(0)) => ZERO,
            (FloatMul | FloatDiv, Some(bits)) if bits as u64 == 1f64.to_bits() => a,
            (_, Some(constant)) => return self.simplify_with_constant(scalar, a, constant),
            (IntAdd | IntSub | IntEq | IntNe, None) => return self.cancel(scalar, a, b),
            _ => return None,
        }))
    }

    fn simplify_with_constant(&mut self, scalar: Scalar, a: Val, b: i64) -> Option<Outcome> {
        use Scalar::*;
        let inner = self.definition(a).and_then(|(op, [operand, constant])| match op {
            Op::Scalar(inner) => Some((inner, operand, self.as_int(constant)?)),
            _ => None,
        });
        let (scalar, operand, constant) = match (scalar, inner) {
            (IntSub, _) => (IntAdd, a, b.wrapping_neg()),
            (IntAdd, _) => {
                let (base, offset) = self.base_and_offset(a);
                (base != a).then_some((IntAdd, base, offset.wrapping_add(b)))?
            }
            (IntAnd | IntOr | IntXor | IntMul, Some((inner, operand, c))) if inner == scalar => {
                (scalar, operand, scalar.eval([b as u64, c as u64, 0])? as i64)
            }
            (IntShl | IntShr | UintShr, Some((inner, operand, c)))
                if inner == scalar && (b & 63) + (c & 63) < 64 =>
            {
                (scalar, operand, (b & 63) + (c & 63))
            }
            (IntMul, _) if b.count_ones() == 1 => (IntShl, a, b.trailing_zeros().into()),
            (IntEq, _) if b == 0 => return self.negate(a),
            (IntEq, _) if b == 1 && self.int_facts(a).is_within(IntFacts::BOOL) => {
                return Some(Ok(a));
            }
            (IntXor, _) if b == 1 => return self.negate(a),
            (FloatDiv, _) => {
                let reciprocal = exact_reciprocal(f64::from_bits(b as u64))?;
                let factor = self.constant(Kind::Float, reciprocal.to_bits());
                return Some(self.emit(Op::Scalar(FloatMul), &[a, factor]));
            }
            _ => return None,
        };
        let constant = self.int(constant);
        Some(self.emit(Op::Scalar(scalar), &[operand, constant]))
    }

    /// The opposite of a comparison, as one comparison.
    fn negate(&mut self, condition: Val) -> Option<Outcome> {
        let (Op::Scalar(scalar), args) = self.definition(condition)? else { return None };
        let (scalar, args) = opposite(scalar, args)?;
        Some(self.emit(Op::Scalar(scalar), &args))
    }

    /// Sums and differences in which a variable meets itself.
    fn cancel(&mut self, scalar: Scalar, a: Val, b: Val) -> Option<Outcome> {
        use Scalar::*;
        let ((left, c), (right, d)) = (self.base_and_offset(a), self.base_and_offset(b));
        if left == right && scalar != IntAdd {
            return Some(Ok(self.int(scalar.eval([c as u64, d as u64, 0])? as i64)));
        }
        Some(Ok(match (scalar, self.arithmetic(a), self.arithmetic(b)) {
            (IntSub, Some((IntAdd, [x, y])), _) if y == b => x,
            (IntSub, Some((IntAdd, [x, y])), _) if x == b => y,
            (IntSub, _, Some((IntSub, [x, y]))) if x == a => y,
            (IntAdd, Some((IntSub, [x, y])), _) if y == b => x,
            (IntAdd, _, Some((IntSub, [x, y]))) if y == a => x,
            _ => return None,
        }))
    }

    /// The definition of an integer; a checked operation that passed equals the plain one.
    fn arithmetic(&self, value: Val) -> Option<(Scalar, [Val; 2])> {
        match self.definition(value)? {
            (Op::Scalar(scalar), args) => Some((scalar, args)),
            (Op::Checked(op), args) => Some((op.wrapping(), args)),
            _ => None,
        }
    }

    /// An integer as another plus a constant, with wrapping.
    pub(super) fn base_and_offset(&self, value: Val) -> (Val, i64) {
        let split = self.arithmetic(value).and_then(|(scalar, [base, offset])| match scalar {
            Scalar::IntAdd => Some((base, self.as_int(offset)?)),
            Scalar::IntSub => Some((base, self.as_int(offset)?.wrapping_neg())),
            _ => None,
        });
        split.unwrap_or((value, 0))
    }
}

/// Float sums and products are left out, as the order decides which NaN results.
pub(super) fn commutes(op: Op) -> bool {
    use Scalar::*;
    matches!(op, Op::Checked(CheckedOp::Add | CheckedOp::Mul))
        || matches!(op, Op::Scalar(IntAdd | IntMul | IntAnd | IntOr | IntXor | UintMulHigh))
        || matches!(op, Op::Scalar(IntEq | IntNe | RefEq | RefNe | FloatEq | FloatNe))
}

/// The comparison that holds exactly when this one does not.
pub(super) fn opposite(scalar: Scalar, [a, b]: [Val; 2]) -> Option<(Scalar, [Val; 2])> {
    use Scalar::*;
    Some(match scalar {
        IntEq => (IntNe, [a, b]),
        IntNe => (IntEq, [a, b]),
        RefEq => (RefNe, [a, b]),
        RefNe => (RefEq, [a, b]),
        FloatEq => (FloatNe, [a, b]),
        FloatNe => (FloatEq, [a, b]),
        IntLt => (IntLe, [b, a]),
        IntLe => (IntLt, [b, a]),
        UintLt => (UintLe, [b, a]),
        UintLe => (UintLt, [b, a]),
        _ => return None,
    })
}

/// Only a power of two has one.
fn exact_reciprocal(divisor: f64) -> Option<f64> {
    let is_power = |it: f64| it.is_normal() && it.to_bits() << 12 == 0;
    Some(1.0 / divisor).filter(|&reciprocal| is_power(divisor) && is_power(reciprocal))
}
