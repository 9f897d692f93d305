//! Identities of scalar operations. Each keeps the kind of the result, and gives an operation that
//! is cheaper, nearer to canonical (constants on the right, no subtraction of a constant) or on
//! earlier values, so that they cannot cycle.

use keelback_ir::Operand::{Float, Int, Null, Object};
use keelback_ir::Scalar::*;
use keelback_ir::*;

pub enum Rewrite {
    Is(Operand),
    Into(Op, Operands),
}

/// The operation and the first two operands that made each value.
pub struct Definitions {
    known: Vec<Option<(Op, [Operand; 2])>>,
    /// Values before this one are not looked into.
    horizon: usize,
    latest: usize,
}

impl Definitions {
    pub fn new(values: usize) -> Definitions {
        Definitions { known: vec![None; values], horizon: 0, latest: 0 }
    }

    pub fn record(&mut self, inst: &Inst) {
        if let Some(slot) = inst.result.and_then(|result| self.known.get_mut(result.index())) {
            let operand = |index: usize| inst.args.get(index).copied().unwrap_or(Null);
            *slot = Some((inst.op, [operand(0), operand(1)]));
            self.latest = inst.result.map_or(0, |result| result.index() + 1).max(self.latest);
        }
    }

    /// Forgets all that has been recorded.
    pub fn forget(&mut self) {
        self.horizon = self.latest;
    }

    pub fn get(&self, operand: Operand) -> Option<(Op, [Operand; 2])> {
        *self.known.get(operand.var().filter(|value| value.index() >= self.horizon)?.index())?
    }

    fn scalar(&self, operand: Operand) -> Option<(Scalar, Operand, Operand)> {
        match self.get(operand)? {
            (Op::Scalar(scalar), [a, b]) => Some((scalar, a, b)),
            _ => None,
        }
    }

    fn is_bool(&self, operand: Operand) -> bool {
        match self.get(operand) {
            Some((Op::Scalar(IntXor), [inner, Int(1)])) => self.is_bool(inner),
            Some((Op::Scalar(scalar), _)) => {
                opposite(scalar).is_some() || matches!(scalar, FloatLt | FloatLe)
            }
            other => matches!(other, Some((Op::IsInstance(_), _))),
        }
    }

    fn is_fresh(&self, operand: Operand) -> bool {
        matches!(self.get(operand), Some((Op::New(_) | Op::NewArray(_), _)))
    }

    /// The condition of which a condition is the negation.
    pub fn negated(&self, condition: Operand) -> Option<Operand> {
        match self.scalar(condition)? {
            (IntXor, inner, Int(1)) => Some(inner),
            _ => None,
        }
    }

    pub fn simplify(&self, op: Scalar, args: &[Operand]) -> Option<Rewrite> {
        if args.iter().all(|arg| arg.var().is_none()) {
            return evaluate(op, args).map(Rewrite::Is);
        }
        match *args {
            [Int(test), a, b] => is(if test != 0 { a } else { b }),
            [_, a, b] if a == b => is(a),
            [a, b] if a.var().is_none() && commutes(op) => into(op, b, a),
            [a, b] if a == b => on_equals(op, a),
            [a, Int(b)] => self.on_constant(op, a, b),
            [a, Null | Object(_)] if self.is_fresh(a) => is(Int((op == RefNe).into())),
            [a] => match (op, self.scalar(a)?) {
                (FloatNeg, (FloatNeg, inner, _))
                | (FloatToBits, (BitsToFloat, inner, _))
                | (BitsToFloat, (FloatToBits, inner, _)) => is(inner),
                _ => None,
            },
            _ => None,
        }
    }

    fn on_constant(&self, op: Scalar, a: Operand, b: i64) -> Option<Rewrite> {
        let log = || Int(b.trailing_zeros().into());
        let is_power = b > 0 && b.count_ones() == 1;
        match (op, b, self.scalar(a)) {
            (IntAdd | IntOr | IntXor | IntShl | IntShr | UintShr, 0, _) | (IntAnd, -1, _) => is(a),
            (IntMul | IntAnd | UintLt, 0, _) => is(Int(0)),
            (IntSub, ..) => into(IntAdd, a, Int(b.wrapping_neg())),
            (IntMul, ..) if is_power => into(IntShl, a, log()),
            (IntFloorDiv, ..) if is_power => into(IntShr, a, log()),
            (UintDiv, ..) if is_power => into(UintShr, a, log()),
            (IntMod | UintMod, ..) if is_power => into(IntAnd, a, Int(b - 1)),
            (IntAdd | IntAnd | IntOr | IntXor, _, Some((inner, x, Int(c)))) if inner == op => {
                into(op, x, evaluate(op, &[Int(b), Int(c)])?)
            }
            (IntNe, 0, _) | (IntEq | IntAnd, 1, _) if self.is_bool(a) => is(a),
            (IntEq, 0, _) | (IntNe, 1, _) if self.is_bool(a) => into(IntXor, a, Int(1)),
            (IntXor, 1, Some((inner, x, y))) => match opposite(inner)? {
                (opposite, true) => into(opposite, y, x),
                (opposite, false) => into(opposite, x, y),
            },
            // The second of two equal sign extensions.
            (IntShr, _, Some((IntShl, once, count))) if count == Int(b) => {
                match self.scalar(once)? {
                    (IntShr, _, Int(earlier @ 0..64)) if (0..=earlier).contains(&b) => is(once),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

fn is(operand: Operand) -> Option<Rewrite> {
    Some(Rewrite::Is(operand))
}

fn into(op: Scalar, a: Operand, b: Operand) -> Option<Rewrite> {
    Some(Rewrite::Into(Op::Scalar(op), [a, b][..].into()))
}

fn on_equals(op: Scalar, a: Operand) -> Option<Rewrite> {
    match op {
        IntSub | IntXor | IntNe | IntLt | UintLt | RefNe => is(Int(0)),
        IntEq | IntLe | UintLe | RefEq => is(Int(1)),
        IntAnd | IntOr => is(a),
        _ => None,
    }
}

/// Float sums and products are left out, because the order decides which NaN comes out.
pub fn commutes(op: Scalar) -> bool {
    matches!(op, IntAdd | IntMul | IntAnd | IntOr | IntXor | IntEq | IntNe | RefEq | RefNe)
}

/// The comparison that is true when this one is false, and whether it swaps the operands.
fn opposite(op: Scalar) -> Option<(Scalar, bool)> {
    let same_order = [(IntEq, IntNe), (RefEq, RefNe), (FloatEq, FloatNe)].map(|it| (it, false));
    let swapped = [(IntLt, IntLe), (UintLt, UintLe)].map(|it| (it, true));
    let ((a, b), swaps) =
        same_order.into_iter().chain(swapped).find(|((a, b), _)| op == *a || op == *b)?;
    Some((if op == a { b } else { a }, swaps))
}

/// `None` for a zero divisor.
pub fn evaluate(op: Scalar, constants: &[Operand]) -> Option<Operand> {
    let mut words = [0; 3];
    for (word, constant) in words.iter_mut().zip(constants) {
        *word = match *constant {
            Int(int) => int.cast_unsigned(),
            Float(bits) => bits,
            Null => 0,
            Object(object) => u64::from(object.as_u32()) + 1,
            Operand::Var(_) => return None,
        };
    }
    let word = op.eval(words)?;
    Some(if op.result() == Kind::Float { Float(word) } else { Int(word.cast_signed()) })
}
