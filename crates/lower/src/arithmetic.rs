//! Integer arithmetic with Python's meaning, and comparisons.

use keelback_flow::Overflow;
use keelback_host::syntax::{BinaryOp, CompareOp};
use keelback_infer::{Shape, Term, Type};
use keelback_ir::Operand::Int;
use keelback_ir::{CheckedOp, Edge, Exit, Failure, Kind, Operand, Scalar, Storage};

use crate::builder::{Builder, Lowered};

fn is_unsigned_word(ty: Type) -> bool {
    matches!(ty.shape, Shape::Int(int) if int.is_unsigned_word())
}

impl Builder<'_, '_, '_> {
    /// Wraps a word to the range of a narrower type.
    pub fn truncate(&mut self, value: Operand, ty: Type) -> Operand {
        let steps = self.lowering.storage(ty).into_iter().flat_map(Storage::truncation);
        steps.fold(value, |value, (op, operand)| self.scalar(op, &[value, Int(operand)]))
    }

    pub fn arithmetic(
        &mut self,
        op: BinaryOp,
        overflow: Overflow,
        left: &Term,
        right: &Term,
        ty: Type,
    ) -> Lowered {
        let (a, b) = (self.value(left)?, self.value(right)?);
        let is_signed = !matches!(ty.shape, Shape::Int(int) if !int.signed);
        if overflow != Overflow::Wraps && matches!(ty.shape, Shape::Int(int) if int.is_wide) {
            self.keep_wide_exact(op, overflow, [(a, left.ty), (b, right.ty)]);
        }
        let overflow = if is_signed { overflow } else { Overflow::Wraps };
        let result = match op {
            BinaryOp::Add => self.checked(CheckedOp::Add, a, b, overflow),
            BinaryOp::Sub => self.checked(CheckedOp::Sub, a, b, overflow),
            BinaryOp::Mul => self.checked(CheckedOp::Mul, a, b, overflow),
            BinaryOp::And => self.scalar(Scalar::IntAnd, &[a, b]),
            BinaryOp::Or => self.scalar(Scalar::IntOr, &[a, b]),
            BinaryOp::Xor => self.scalar(Scalar::IntXor, &[a, b]),
            BinaryOp::FloorDiv | BinaryOp::Mod => {
                let (a, b) = (self.truncate(a, ty), self.truncate(b, ty));
                self.divide(op == BinaryOp::Mod, is_signed, a, b, overflow)?
            }
            BinaryOp::LShift | BinaryOp::RShift => {
                if !right.ty.is_natural() {
                    let is_valid = self.scalar(Scalar::IntLe, &[Int(0), b]);
                    self.check(is_valid, Failure::NegativeShift)?;
                }
                self.shift(op == BinaryOp::LShift, is_signed, a, b, overflow)
            }
            BinaryOp::Div | BinaryOp::Pow => unreachable!("these are not done on integers"),
        };
        Some(if ty.shape == Shape::Bool { result } else { self.truncate(result, ty) })
    }

    /// Fails unless the unsigned operation that follows gives Python's result.
    fn keep_wide_exact(&mut self, op: BinaryOp, overflow: Overflow, sides: [(Operand, Type); 2]) {
        let [(a, _), (b, _)] = sides;
        let mut tests = Vec::new();
        for (value, _) in sides.into_iter().filter(|&(_, ty)| !is_unsigned_word(ty)) {
            if !matches!(op, BinaryOp::And | BinaryOp::LShift | BinaryOp::RShift) {
                tests.push(self.scalar(Scalar::IntLe, &[Int(0), value]));
            }
        }
        match op {
            BinaryOp::Add => {
                let sum = self.scalar(Scalar::IntAdd, &[a, b]);
                tests.push(self.scalar(Scalar::UintLe, &[a, sum]));
            }
            BinaryOp::Sub => tests.push(self.scalar(Scalar::UintLe, &[b, a])),
            BinaryOp::Mul => {
                let high = self.scalar(Scalar::UintMulHigh, &[a, b]);
                tests.push(self.scalar(Scalar::IntEq, &[high, Int(0)]));
            }
            BinaryOp::LShift => {
                let shifted = self.shift(true, false, a, b, Overflow::Wraps);
                let undone = self.scalar(Scalar::UintShr, &[shifted, b]);
                tests.push(self.scalar(Scalar::IntEq, &[undone, a]));
            }
            _ => {}
        }
        tests.into_iter().for_each(|fits| self.unless(fits, |this| this.overflowed(overflow)));
    }

    fn overflowed(&mut self, overflow: Overflow) -> Lowered<()> {
        if overflow == Overflow::Fails {
            return self.fail(Failure::Overflow, Operand::Null);
        }
        let exception = self.lowering.exception(Failure::Overflow, None);
        self.throw(exception)
    }

    fn checked(&mut self, op: CheckedOp, a: Operand, b: Operand, overflow: Overflow) -> Operand {
        if overflow == Overflow::Wraps {
            return self.scalar(op.wrapping(), &[a, b]);
        }
        let (result, fits, cold) =
            (self.function.values.push(Kind::Int), self.new_block(), self.new_block());
        self.exit_to(
            Exit::Checked {
                op,
                result,
                args: [a, b],
                fits: Edge::to(fits),
                overflows: Edge::to(cold),
            },
            cold,
        );
        self.overflowed(overflow);
        self.block = fits;
        result.into()
    }

    fn divide(
        &mut self,
        wants_remainder: bool,
        is_signed: bool,
        a: Operand,
        b: Operand,
        overflow: Overflow,
    ) -> Lowered {
        let is_nonzero = match b {
            Int(known) => Int((known != 0).into()),
            _ => self.scalar(Scalar::IntNe, &[b, Int(0)]),
        };
        self.check(is_nonzero, Failure::ZeroDivision)?;
        if overflow != Overflow::Wraps && !wants_remainder && (b.var().is_some() || b == Int(-1)) {
            let a_fits = self.scalar(Scalar::IntNe, &[a, Int(i64::MIN)]);
            let b_fits = self.scalar(Scalar::IntNe, &[b, Int(-1)]);
            let fits = self.scalar(Scalar::IntOr, &[a_fits, b_fits]);
            self.unless(fits, |this| this.overflowed(overflow));
        }
        let scalar = match (wants_remainder, is_signed) {
            (false, true) => Scalar::IntFloorDiv,
            (true, true) => Scalar::IntMod,
            (false, false) => Scalar::UintDiv,
            (true, false) => Scalar::UintMod,
        };
        Some(self.scalar(scalar, &[a, b]))
    }

    /// A count of 64 or more shifts every bit out.
    fn shift(
        &mut self,
        is_left: bool,
        is_signed: bool,
        a: Operand,
        count: Operand,
        overflow: Overflow,
    ) -> Operand {
        let scalar = match (is_left, is_signed) {
            (true, _) => Scalar::IntShl,
            (false, true) => Scalar::IntShr,
            (false, false) => Scalar::UintShr,
        };
        let mut result = self.scalar(scalar, &[a, count]);
        if !matches!(count, Int(0..64)) {
            let is_small = self.scalar(Scalar::UintLt, &[count, Int(64)]);
            let rest =
                if scalar == Scalar::IntShr { self.scalar(scalar, &[a, Int(63)]) } else { Int(0) };
            result = self.scalar(Scalar::IntSelect, &[is_small, result, rest]);
        }
        if is_left && overflow != Overflow::Wraps {
            let undone = self.scalar(Scalar::IntShr, &[result, count]);
            let fits = self.scalar(Scalar::IntEq, &[undone, a]);
            self.unless(fits, |this| this.overflowed(overflow));
        }
        result
    }

    pub fn compare(&mut self, op: CompareOp, left: &Term, right: &Term) -> Lowered {
        use CompareOp::*;
        use Scalar::*;
        let mut sides = [(self.value(left)?, left.ty), (self.value(right)?, right.ty)];
        if let Gt | Ge = op {
            sides.reverse();
        }
        let [(a, a_type), (b, b_type)] = sides;
        let is_unsigned = is_unsigned_word(a_type) || is_unsigned_word(b_type);
        let [eq, ne, lt, le] = match a_type.shape {
            Shape::Float => [FloatEq, FloatNe, FloatLt, FloatLe],
            _ if is_unsigned => [IntEq, IntNe, UintLt, UintLe],
            _ => [IntEq, IntNe, IntLt, IntLe],
        };
        let scalar = match op {
            Ne => ne,
            Lt | Gt => lt,
            Le | Ge => le,
            _ => eq,
        };
        let result = self.scalar(scalar, &[a, b]);
        let signed = sides.iter().position(|(_, ty)| !ty.is_natural());
        let Some(signed) = signed.filter(|_| is_unsigned) else { return Some(result) };
        // A negative integer is below every unsigned one, whatever its bits.
        let is_negative = self.scalar(IntLt, &[sides[signed].0, Int(0)]);
        let answer = op == Ne || (op != Eq && signed == 0);
        Some(self.scalar(IntSelect, &[is_negative, Int(answer.into()), result]))
    }
}
