//! Division and remainder. By a positive constant they are shifts, masks or a multiplication.

use keelback_trace::Scalar::{self, *};
use keelback_trace::{Reciprocal, Val};

use super::Compiler;
use crate::instructions::{Alu, Cond, Shift, Wide};
use crate::operands::{Src, immediate};
use crate::registers::Reg::{self, Rax, Rdx};
use crate::registers::SCRATCH;

impl Compiler<'_> {
    pub(super) fn divide(&mut self, op: Scalar, a: Val, b: Val) {
        match (op, self.trace.constant(b).filter(|&divisor| divisor as i64 > 0)) {
            (IntFloorDiv | UintDiv, Some(divisor)) if divisor.is_power_of_two() => {
                let result = self.define_from(a);
                let shift = if op == UintDiv { Shift::Unsigned } else { Shift::Signed };
                self.code.shift(shift, result, divisor.ilog2());
            }
            (IntMod | UintMod, Some(divisor)) if divisor.is_power_of_two() => {
                let result = self.define_from(a);
                let mask = self.bits(divisor - 1);
                self.code.alu(Alu::And, result, mask);
            }
            (IntFloorDiv | IntMod | IntTruncDiv | IntRem, Some(divisor)) => {
                self.divide_by_constant(op, a, divisor);
            }
            (_, Some(divisor)) => self.divide_unsigned_by_constant(op, a, divisor),
            _ => self.divide_in_hardware(op, a, b),
        }
    }

    /// The bits as an immediate, or in the scratch register.
    fn bits(&mut self, bits: u64) -> Src {
        immediate(bits).map(Src::Imm).unwrap_or_else(|| {
            self.code.mov_bits(SCRATCH, bits);
            SCRATCH.into()
        })
    }

    /// Reflects a negative dividend, divides it unsigned, and reflects the quotient back. To floor,
    /// the mirror is `!x`; to truncate, it is `-x`.
    fn divide_by_constant(&mut self, op: Scalar, a: Val, divisor: u64) {
        let truncates = matches!(op, IntTruncDiv | IntRem);
        self.claim(&[Rax, Rdx]);
        let dividend = self.reg(a);
        self.code.mov(SCRATCH, dividend);
        self.code.shift(Shift::Signed, SCRATCH, 63);
        self.code.mov(Rdx, dividend);
        self.reflect(Rdx, truncates);
        let shift = divisor.ilog2();
        if !divisor.is_power_of_two() {
            self.code.mov_bits(Rax, Reciprocal::of(divisor).short);
            self.code.wide(Wide::Mul, Rdx.into());
        }
        self.code.shift(Shift::Unsigned, Rdx, shift);
        self.reflect(Rdx, truncates);
        self.finish_division(op, dividend, divisor);
    }

    /// The reciprocal has 65 bits. Its top one adds the dividend, halved so as not to overflow.
    fn divide_unsigned_by_constant(&mut self, op: Scalar, a: Val, divisor: u64) {
        self.claim(&[Rax, Rdx]);
        let (dividend, Reciprocal { long, shift, .. }) = (self.reg(a), Reciprocal::of(divisor));
        self.code.mov_bits(Rax, long);
        self.code.wide(Wide::Mul, dividend.into());
        self.code.mov(Rax, dividend);
        self.code.alu(Alu::Sub, Rax, Rdx);
        self.code.shift(Shift::Unsigned, Rax, 1);
        self.code.alu(Alu::Add, Rdx, Rax);
        self.code.shift(Shift::Unsigned, Rdx, shift);
        self.finish_division(op, dividend, divisor);
    }

    /// Gives the result, from the quotient in `rdx`.
    fn finish_division(&mut self, op: Scalar, dividend: Reg, divisor: u64) {
        if op.gives_remainder() {
            match self.bits(divisor.wrapping_neg()) {
                Src::Imm(factor) => self.code.multiply_immediate(Rdx, Rdx.into(), factor),
                Src::Rm(factor) => self.code.multiply(Rdx, factor),
            }
            self.code.alu(Alu::Add, Rdx, dividend);
        }
        self.places.set_reg(self.result(), Rdx);
    }

    /// Inverts or negates the register if the scratch register is all ones.
    fn reflect(&mut self, reg: Reg, negates: bool) {
        self.code.alu(Alu::Xor, reg, SCRATCH);
        if negates {
            self.code.alu(Alu::Sub, reg, SCRATCH);
        }
    }

    fn divide_in_hardware(&mut self, op: Scalar, a: Val, b: Val) {
        self.claim(&[Rax, Rdx]);
        let divisor = self.reg(b);
        self.copy_to(Rax, a);
        if matches!(op, UintDiv | UintMod) {
            self.code.mov_bits(Rdx, 0);
            self.code.wide(Wide::Div, divisor.into());
        } else {
            // The processor traps on MIN / -1, which is to wrap.
            let (minus_one, done) = (self.code.label(), self.code.label());
            self.code.alu(Alu::Cmp, divisor, Src::Imm(-1));
            self.code.jump_if(Cond::Equal, minus_one);
            self.code.extend_sign();
            self.code.wide(Wide::SignedDiv, divisor.into());
            self.code.bind(done);
            self.cold(minus_one, |this| {
                this.code.negate(Rax);
                this.code.mov_bits(Rdx, 0);
                this.code.jump(done);
            });
        }
        if matches!(op, IntFloorDiv | IntMod) {
            // All ones if the remainder is not zero and differs from the divisor in sign.
            self.code.mov(SCRATCH, Rdx);
            self.code.alu(Alu::Xor, SCRATCH, divisor);
            self.code.shift(Shift::Signed, SCRATCH, 63);
            self.code.test(Rdx.into(), Rdx);
            self.code.mov_if(Cond::Equal, SCRATCH, Rdx.into());
            if op == IntFloorDiv {
                self.code.alu(Alu::Add, Rax, SCRATCH);
            } else {
                self.code.alu(Alu::And, SCRATCH, divisor);
                self.code.alu(Alu::Add, Rdx, SCRATCH);
            }
        }
        let result = if op.gives_remainder() { Rdx } else { Rax };
        self.places.set_reg(self.result(), result);
    }
}
