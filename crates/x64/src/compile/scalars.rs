//! Arithmetic on integers and floats.

use keelback_trace::{Scalar, Val};

use super::Compiler;
use crate::instructions::{Alu, Shift, Sse, Wide};
use crate::operands::Mem;
use crate::registers::Reg;

impl Compiler<'_> {
    pub(super) fn scalar(&mut self, op: Scalar, args: &[Val]) {
        use Scalar::*;
        let (a, b) = (args[0], args[args.len().min(2) - 1]);
        match op {
            IntAdd => self.add(a, b),
            IntSub if self.trace.constant(a) == Some(0) && !self.plan.is_folded(b) => {
                let result = self.define_from(b);
                self.code.negate(result);
            }
            IntSub => self.alu(Alu::Sub, a, b),
            IntMul => self.multiply(a, b),
            IntAnd => self.commutative(Alu::And, a, b),
            IntOr => self.commutative(Alu::Or, a, b),
            IntXor => self.commutative(Alu::Xor, a, b),
            IntFloorDiv | IntMod | IntTruncDiv | IntRem | UintDiv | UintMod => {
                self.divide(op, a, b)
            }
            UintMulHigh => {
                self.claim(&[Reg::Rax, Reg::Rdx]);
                let b = self.rm(b);
                self.copy_to(Reg::Rax, a);
                self.code.wide(Wide::Mul, b);
                self.places.set_reg(self.result(), Reg::Rdx);
            }
            IntShl => self.shift(Shift::Left, a, b),
            IntShr => self.shift(Shift::Signed, a, b),
            UintShr => self.shift(Shift::Unsigned, a, b),
            IntSelect => {
                let chosen = self.condition(a);
                let if_chosen = self.rm(b);
                let result = self.define_from(args[2]);
                self.code.mov_if(chosen, result, if_chosen);
            }
            IntEq | IntNe | IntLt | IntLe | UintLt | UintLe | RefEq | RefNe | FloatEq | FloatNe
            | FloatLt | FloatLe => self.boolean(),
            FloatAdd | FloatMul => {
                let (a, b) = self.ordered(a, b);
                self.sse(if op == FloatAdd { Sse::Add } else { Sse::Mul }, a, b);
            }
            FloatSub => self.sse(Sse::Sub, a, b),
            FloatDiv => self.sse(Sse::Div, a, b),
            FloatNeg => self.mask(Sse::Xor, a, self.environment.addresses.sign_mask()),
            FloatAbs => self.mask(Sse::And, a, self.environment.addresses.magnitude_mask()),
            FloatSqrt => {
                let result = self.define_from(a);
                self.code.sse(Sse::Sqrt, result, result.into());
            }
            IntToFloat | FloatToInt | FloatToBits | BitsToFloat => {
                let a = self.rm(a);
                let result = self.define();
                match op {
                    IntToFloat => self.code.int_to_float(result, a),
                    FloatToInt => self.code.float_to_int(result, a),
                    _ => self.code.mov(result, a),
                }
            }
        }
    }

    /// The operands of a commutative operation, with the better one to overwrite first.
    pub(super) fn ordered(&mut self, a: Val, b: Val) -> (Val, Val) {
        let swaps = !self.plan.is_folded(b)
            && (a.is_constant() || !self.can_overwrite(a) && self.can_overwrite(b));
        if swaps { (b, a) } else { (a, b) }
    }

    fn alu(&mut self, op: Alu, a: Val, b: Val) {
        let b = self.src(b);
        let result = self.define_from(a);
        self.code.alu(op, result, b);
    }

    fn commutative(&mut self, op: Alu, a: Val, b: Val) {
        let (a, b) = self.ordered(a, b);
        self.alu(op, a, b);
    }

    fn add(&mut self, a: Val, b: Val) {
        let (a, b) = self.ordered(a, b);
        let sum = match (self.places.of(a).reg, self.places.of(b).reg, self.immediate(b)) {
            (Some(_), _, Some(offset)) => Mem::Base(self.reg(a), offset),
            (Some(_), Some(_), _) => {
                Mem::Indexed { base: self.reg(a), index: self.reg(b), shift: 0, offset: 0 }
            }
            _ => return self.alu(Alu::Add, a, b),
        };
        let result = self.define_over_operands();
        self.code.lea(result, sum);
    }

    fn multiply(&mut self, a: Val, b: Val) {
        let (a, b) = self.ordered(a, b);
        match self.immediate(b) {
            Some(factor @ (2 | 3 | 5 | 9)) => {
                let (a, shift) = (self.reg(a), (factor - 1).ilog2() as u8);
                let result = self.define_over_operands();
                self.code.lea(result, Mem::Indexed { base: a, index: a, shift, offset: 0 });
            }
            Some(factor) if factor > 0 && factor.count_ones() == 1 => {
                let result = self.define_from(a);
                self.code.shift(Shift::Left, result, factor.ilog2());
            }
            Some(factor) => {
                let a = self.rm(a);
                let result = self.define_over_operands();
                self.code.multiply_immediate(result, a, factor);
            }
            None => {
                let b = self.rm(b);
                let result = self.define_from(a);
                self.code.multiply(result, b);
            }
        }
    }

    fn shift(&mut self, op: Shift, value: Val, count: Val) {
        if let Some(count) = self.trace.constant(count) {
            let result = self.define_from(value);
            return self.code.shift(op, result, count as u32 % 64);
        }
        if self.places.of(count).reg == Some(Reg::Rcx) {
            self.reg(count);
        } else {
            self.claim(&[Reg::Rcx]);
            self.copy_to(Reg::Rcx, count);
        }
        let result = self.define_from(value);
        self.code.shift_by_rcx(op, result);
    }

    fn sse(&mut self, op: Sse, a: Val, b: Val) {
        let b = self.rm(b);
        let result = self.define_from(a);
        self.code.sse(op, result, b);
    }

    fn mask(&mut self, op: Sse, value: Val, mask: Mem) {
        let result = self.define_from(value);
        self.code.sse(op, result, mask.into());
    }
}
