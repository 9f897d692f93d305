//! Tests that leave their answer in the flags. Each method gives the state that means yes.

use keelback_abi::jit::WATCHED;
use keelback_trace::{EntityRef, Kind, Op, Scalar, Storage, TypeId, Val};

use super::Compiler;
use crate::instructions::{Alu, Cond, Sse};
use crate::operands::{Rm, Src};
use crate::registers::{FLOAT_SCRATCH, SCRATCH};

impl Compiler<'_> {
    /// Compiles a comparison whose answer is needed as an integer.
    pub(super) fn boolean(&mut self) {
        let holds = self.comparison(self.result());
        let result = self.define_over_operands();
        self.code.set_if(holds, result);
    }

    /// Whether the integer or reference is not zero.
    pub(super) fn condition(&mut self, value: Val) -> Cond {
        if self.plan.is_folded(value) {
            match self.definition(value) {
                (op, _) if op.is_test() => return self.comparison(value),
                (Op::Scalar(Scalar::IntAnd), &[a, b]) => return self.share_bits(a, b),
                (Op::Scalar(Scalar::IntXor), &[bit, _]) => return !self.condition(bit),
                _ => {}
            }
        }
        self.compare_to_immediate(value, 0, true);
        Cond::NotEqual
    }

    fn share_bits(&mut self, a: Val, b: Val) -> Cond {
        let a = self.rm(a);
        match self.immediate(b) {
            Some(mask) => self.code.test_immediate(a, mask),
            None => {
                let mask = self.reg(b);
                self.code.test(a, mask);
            }
        }
        Cond::NotEqual
    }

    fn comparison(&mut self, value: Val) -> Cond {
        use Scalar::*;
        match self.definition(value) {
            (Op::IsInstance(ty), &[object]) => self.is_instance(object, ty),
            (Op::IsWatched, &[object]) => self.has_flag(object, WATCHED),
            (Op::Scalar(op), &[a, b]) => match op {
                IntEq | RefEq => self.equal(a, b),
                IntNe | RefNe => !self.equal(a, b),
                IntLt => self.compare(Cond::Less, a, b),
                IntLe => self.compare(Cond::LessEqual, a, b),
                UintLt => self.compare(Cond::Below, a, b),
                UintLe => self.compare(Cond::BelowEqual, a, b),
                FloatEq => self.floats_equal(a, b),
                FloatNe => !self.floats_equal(a, b),
                FloatLt => self.compare_floats(Cond::Above, b, a),
                FloatLe => self.compare_floats(Cond::AboveEqual, b, a),
                _ => unreachable!("{op:?} is no comparison"),
            },
            (op, _) => unreachable!("{op:?} is no comparison"),
        }
    }

    /// Whether the two have the same bits.
    pub(super) fn equal(&mut self, a: Val, b: Val) -> Cond {
        if self.trace.kind(a) == Kind::Float {
            let b = self.rm(b);
            self.copy_to(SCRATCH, a);
            self.code.alu(Alu::Cmp, SCRATCH, b);
            Cond::Equal
        } else if self.trace.constant(b) == Some(0) {
            !self.condition(a)
        } else {
            self.compare(Cond::Equal, a, b)
        }
    }

    fn compare(&mut self, cond: Cond, a: Val, b: Val) -> Cond {
        if a.is_constant() && !b.is_constant() {
            return self.compare(cond.swapped(), b, a);
        }
        if let Some(value) = self.immediate(b) {
            self.compare_to_immediate(a, value, cond == Cond::Equal);
        } else if let Some(bits) = self.trace.constant(b) {
            let a = self.rm(a);
            self.code.mov_bits(SCRATCH, bits);
            self.code.alu(Alu::Cmp, a, SCRATCH);
        } else {
            let b = self.rm(b);
            let a = if matches!(b, Rm::Reg(_)) { self.rm(a) } else { self.reg(a).into() };
            self.code.alu(Alu::Cmp, a, b);
        }
        cond
    }

    fn compare_to_immediate(&mut self, a: Val, value: i32, for_equality: bool) {
        let narrow = (for_equality && self.plan.is_folded(a)).then(|| self.storage_of_load(a));
        match (narrow, value) {
            (Some(Storage::U8), 0..256) => {
                let (byte, _) = self.address_of_load(a);
                self.code.compare_byte(byte, value as u8);
            }
            (Some(Storage::U32), 0..) => {
                let (operand, _) = self.address_of_load(a);
                self.code.compare_32_bits(operand, value as u32);
            }
            _ => match self.rm(a) {
                Rm::Reg(reg) if value == 0 => self.code.test(reg.into(), reg),
                a => self.code.alu(Alu::Cmp, a, Src::Imm(value)),
            },
        }
    }

    fn compare_floats(&mut self, cond: Cond, a: Val, b: Val) -> Cond {
        let (a, b) = (self.reg(a), self.rm(b));
        self.code.sse(Sse::Compare, a, b);
        cond
    }

    /// `Sse::Compare` would need a second jump, for NaN.
    fn floats_equal(&mut self, a: Val, b: Val) -> Cond {
        let b = self.rm(b);
        self.copy_to(FLOAT_SCRATCH, a);
        self.code.sse(Sse::Equal, FLOAT_SCRATCH, b);
        self.code.mov(SCRATCH, FLOAT_SCRATCH);
        self.code.test(SCRATCH.into(), SCRATCH);
        Cond::NotEqual
    }

    pub(super) fn has_type(&mut self, object: Val, ty: TypeId) -> Cond {
        let type_id = self.field(object, 0);
        self.code.compare_32_bits(type_id, ty.as_u32());
        Cond::Equal
    }

    fn is_instance(&mut self, object: Val, ty: TypeId) -> Cond {
        let count = self.program.types[ty].end - ty.as_u32();
        if count == 1 {
            return self.has_type(object, ty);
        }
        let type_id = self.field(object, 0);
        self.code.load(Storage::U32, SCRATCH, type_id);
        self.code.alu(Alu::Sub, SCRATCH, Src::Imm(ty.index() as i32));
        self.code.alu(Alu::Cmp, SCRATCH, Src::Imm(count as i32));
        Cond::Below
    }

    /// Whether the header has this one flag.
    pub(super) fn has_flag(&mut self, object: Val, flag: u32) -> Cond {
        let byte = flag.ilog2() / 8;
        let flags = self.field(object, (keelback_abi::object::FLAGS_OFFSET as u32 + byte) as i32);
        self.code.test_immediate(flags.into(), (flag >> (8 * byte)) as i32);
        Cond::NotEqual
    }
}
