//! The `rewrite` pass: the IR's identities, and here and in `guards` the tests of what is known.
//!
//! A rule keeps the kind of its result, and leads to an operand, a constant or an operation nearer
//! to canonical form: constants on the right, and `x + c` for every constant offset. So rules
//! cannot cycle.

use keelback_ir::integers::{self, Atom, Rewritten};
use keelback_ir::{IntFacts, algebra};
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
            (Op::Scalar(Scalar::IntSelect), &[test, a, b])
                if let Some(holds) = self.truth_of(test) =>
            {
                Some(if holds { a } else { b })
            }
            (Op::Scalar(test @ (Scalar::RefEq | Scalar::RefNe)), &[a, b])
                if a != b && self.are_distinct(a, b) =>
            {
                Some(truth(test == Scalar::RefNe))
            }
            (Op::Scalar(scalar), args) => self.simplify(scalar, args).transpose()?,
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

    fn simplify(&mut self, scalar: Scalar, args: &[Val]) -> Option<Outcome> {
        Some(match algebra::simplify(self, scalar, args)? {
            Rewritten::Is(atom) => Ok(self.atom(atom)),
            Rewritten::Into(scalar, atoms) => {
                let args = atoms.map(|atom| self.atom(atom));
                self.emit(Op::Scalar(scalar), &args)
            }
        })
    }

    fn atom(&mut self, atom: Atom<Val>) -> Val {
        match atom {
            Atom::Value(value) => value,
            Atom::Constant(constant) => self.int(constant),
            Atom::Float(bits) => self.constant(Kind::Float, bits),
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
