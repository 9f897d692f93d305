//! The `rewrite` pass: the IR's proved integer rules and a few other identities here, and tests of
//! what is known in `guards`.
//!
//! A rule keeps the kind of its result, and leads to an operand, a constant or an operation nearer
//! to canonical form: constants on the right, and `x + c` for every constant offset. So rules
//! cannot cycle.

use keelback_ir::IntFacts;
use keelback_ir::integers::{self, Atom, Rewritten};
use keelback_trace::{CheckedOp, Kind, Op, Scalar, Val};

use super::Pass;
use crate::Outcome;
use crate::context::{Context, Ins, ZERO, truth};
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
            (RefEq | RefNe, _) if a == b => truth(scalar == RefEq),
            (RefEq | RefNe, _) if self.are_distinct(a, b) => truth(scalar == RefNe),
            (FloatMul | FloatDiv, Some(bits)) if bits as u64 == 1f64.to_bits() => a,
            (FloatMul, Some(bits)) if bits as u64 == 2f64.to_bits() => {
                return Some(self.emit(Op::Scalar(FloatAdd), &[a, a]));
            }
            (FloatDiv, Some(bits)) => {
                let reciprocal = exact_reciprocal(f64::from_bits(bits as u64))?;
                let factor = self.constant(Kind::Float, reciprocal.to_bits());
                return Some(self.emit(Op::Scalar(FloatMul), &[a, factor]));
            }
            (IntXor, Some(1))
                if let Some((scalar, args)) =
                    self.arithmetic(a).and_then(|(test, args)| opposite(test, args)) =>
            {
                return Some(self.emit(Op::Scalar(scalar), &args));
            }
            _ => match integers::rewrite(self, scalar, [a, b])? {
                Rewritten::Is(atom) => self.atom(atom),
                Rewritten::Into(scalar, atoms) => {
                    let args = atoms.map(|atom| self.atom(atom));
                    return Some(self.emit(Op::Scalar(scalar), &args));
                }
            },
        }))
    }

    fn atom(&mut self, atom: Atom<Val>) -> Val {
        match atom {
            Atom::Value(value) => value,
            Atom::Constant(constant) => self.int(constant),
        }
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

impl integers::Graph for Context<'_> {
    type Value = Val;

    fn constant(&self, value: Val) -> Option<i64> {
        self.as_int(value)
    }

    fn definition(&self, value: Val) -> Option<(Scalar, [Val; 2])> {
        self.arithmetic(value)
    }

    fn facts(&self, value: Val) -> IntFacts {
        self.int_facts(value)
    }
}

fn commutes(op: Op) -> bool {
    matches!(op, Op::Checked(CheckedOp::Add | CheckedOp::Mul))
        || matches!(op, Op::Scalar(scalar) if scalar.commutes())
}

/// The comparison that holds exactly when this one does not.
pub(super) fn opposite(scalar: Scalar, [a, b]: [Val; 2]) -> Option<(Scalar, [Val; 2])> {
    scalar.opposite().map(|(opposite, swaps)| (opposite, if swaps { [b, a] } else { [a, b] }))
}

/// Only a power of two has one.
fn exact_reciprocal(divisor: f64) -> Option<f64> {
    let is_power = |it: f64| it.is_normal() && it.to_bits() << 12 == 0;
    Some(1.0 / divisor).filter(|&reciprocal| is_power(divisor) && is_power(reciprocal))
}
