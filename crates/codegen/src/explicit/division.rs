//! Division without the processor's traps, and by constants without a divide instruction.

use Scalar::*;
use keelback_ir::integers::Reciprocal;

use crate::lir::*;

impl Builder {
    pub(super) fn divide(&mut self, op: Scalar, a: Operand, b: Operand) -> Operand {
        let (quotient, divisor) = match (op, b) {
            (IntMod | UintMod, Operand::Int(d)) if d > 0 && d.count_ones() == 1 => {
                return self.with_constant(IntAnd, a, d - 1);
            }
            (UintDiv | UintMod, Operand::Int(d)) if d > 0 => (self.unsigned_quotient(a, d), d),
            (UintDiv | UintMod, _) => return self.scalar(op, &[a, b]),
            (IntFloorDiv | IntMod, Operand::Int(d)) if d > 0 => (self.floor_quotient(a, d), d),
            (_, Operand::Int(d)) if d > 0 => {
                let sign = self.with_constant(IntShr, a, 63);
                let bias = self.with_constant(IntAnd, sign, d - 1);
                let biased = self.scalar(IntAdd, &[a, bias]);
                (self.floor_quotient(biased, d), d)
            }
            _ => return self.divide_by_variable(op, a, b),
        };
        if !op.gives_remainder() {
            return quotient;
        }
        let product = self.with_constant(IntMul, quotient, divisor);
        self.scalar(IntSub, &[a, product])
    }

    fn unsigned_quotient(&mut self, a: Operand, divisor: i64) -> Operand {
        if divisor.count_ones() == 1 {
            return self.with_constant(UintShr, a, divisor.ilog2().into());
        }
        let Reciprocal { long, shift, .. } = Reciprocal::of(divisor.cast_unsigned());
        let high = self.with_constant(UintMulHigh, a, long.cast_signed());
        let rest = self.scalar(IntSub, &[a, high]);
        let half = self.with_constant(UintShr, rest, 1);
        let sum = self.scalar(IntAdd, &[half, high]);
        self.with_constant(UintShr, sum, shift.into())
    }

    /// For a negative `a`, the quotient is `!(!a / divisor)`, so the dividend has only 63 bits.
    fn floor_quotient(&mut self, a: Operand, divisor: i64) -> Operand {
        if divisor.count_ones() == 1 {
            return self.with_constant(IntShr, a, divisor.ilog2().into());
        }
        let sign = self.with_constant(IntShr, a, 63);
        let magnitude = self.scalar(IntXor, &[a, sign]);
        let Reciprocal { short, shift, .. } = Reciprocal::of(divisor.cast_unsigned());
        let high = self.with_constant(UintMulHigh, magnitude, short.cast_signed());
        let quotient = self.with_constant(UintShr, high, shift.into());
        self.scalar(IntXor, &[quotient, sign])
    }

    /// Operands are seldom negative, and then every kind of division is the unsigned one.
    fn divide_by_variable(&mut self, op: Scalar, a: Operand, b: Operand) -> Operand {
        let done = self.add_block(self.is_cold());
        let signed = self.cold_block(|out| {
            let result = out.divide_signed(op, a, b);
            out.jump(done, &[result]);
        });
        let signs = self.scalar(IntOr, &[a, b]);
        let any_negative = self.with_constant(IntLt, signs, 0);
        self.branch_if(any_negative, signed);
        let result = self.scalar(if op.gives_remainder() { UintMod } else { UintDiv }, &[a, b]);
        self.jump(done, &[result]);
        self.current = done;
        self.add_param(done, Type::Word)
    }

    fn divide_signed(&mut self, op: Scalar, a: Operand, b: Operand) -> Operand {
        // `MIN / -1` traps, so `a / -1` becomes `-a / 1`.
        let by_minus_one = self.with_constant(IntEq, b, -1);
        let negated = self.scalar(IntSub, &[Operand::Int(0), a]);
        let a = self.scalar(IntSelect, &[by_minus_one, negated, a]);
        let b = self.scalar(IntSelect, &[by_minus_one, Operand::Int(1), b]);
        let remainder_of = |out: &mut Builder, quotient| {
            let product = out.scalar(IntMul, &[quotient, b]);
            out.scalar(IntSub, &[a, product])
        };
        let mut quotient = self.scalar(IntTruncDiv, &[a, b]);
        if matches!(op, IntFloorDiv | IntMod) {
            let remainder = remainder_of(self, quotient);
            let signs = self.scalar(IntXor, &[remainder, b]);
            let minus_one_if_unlike = self.with_constant(IntShr, signs, 63);
            let is_inexact = self.with_constant(IntNe, remainder, 0);
            let step = self.scalar(IntSelect, &[is_inexact, minus_one_if_unlike, Operand::Int(0)]);
            quotient = self.scalar(IntAdd, &[quotient, step]);
        }
        if op.gives_remainder() { remainder_of(self, quotient) } else { quotient }
    }
}
