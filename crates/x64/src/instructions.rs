//! The instructions that the back end uses, each in its shortest form, on Cranelift's encoder.
//!
//! Operands are 64 bits wide unless a name says otherwise, and the destination comes first.

use std::num::NonZeroU8;
use std::ops::Not;

use cranelift_assembler_x64::{self as x64, CodeSink, Fixed, inst};
use keelback_trace::Storage;

use crate::buffer::{Buffer, Target};
use crate::operands::{Mem, Rm, Src, immediate};
use crate::registers::{Reg, SCRATCH};

struct Numbered;

impl x64::Registers for Numbered {
    type ReadGpr = u8;
    type ReadWriteGpr = u8;
    type WriteGpr = u8;
    type ReadXmm = u8;
    type ReadWriteXmm = u8;
    type WriteXmm = u8;
}

macro_rules! emit {
    ($buffer:expr, $name:ident($($operand:expr),*)) => {{
        let instruction = inst::$name::<Numbered>::new($($operand),*);
        instruction.encode($buffer)
    }};
}

macro_rules! conditions {
    ($($name:ident $negated:ident $swapped:ident $jump:ident $set:ident $select:ident;)*) => {
        /// A state of the flags.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Cond { $($name),* }

        impl Not for Cond {
            type Output = Cond;

            fn not(self) -> Cond {
                match self { $(Cond::$name => Cond::$negated),* }
            }
        }

        impl Cond {
            /// The same test with the operands of the comparison exchanged.
            pub fn swapped(self) -> Cond {
                match self { $(Cond::$name => Cond::$swapped),* }
            }
        }

        impl Buffer {
            pub fn jump_if(&mut self, cond: Cond, target: impl Into<Target>) {
                match cond { $(Cond::$name => inst::$jump::new(0).encode(self)),* }
                self.aim_last_field(target.into());
            }

            /// Sets the register to 1 or 0.
            pub fn set_if(&mut self, cond: Cond, to: Reg) {
                match cond { $(Cond::$name => emit!(self, $set(to.encoding()))),* }
                emit!(self, movzbl_rm(to.encoding(), to.encoding()));
            }

            pub fn mov_if(&mut self, cond: Cond, to: Reg, from: Rm) {
                match cond { $(Cond::$name => emit!(self, $select(to.encoding(), self.word(from)))),* }
            }
        }
    };
}

conditions! {
    Equal        NotEqual     Equal        je_d32  sete_m  cmoveq_rm;
    NotEqual     Equal        NotEqual     jne_d32 setne_m cmovneq_rm;
    Less         GreaterEqual Greater      jl_d32  setl_m  cmovlq_rm;
    LessEqual    Greater      GreaterEqual jle_d32 setle_m cmovleq_rm;
    Greater      LessEqual    Less         jg_d32  setg_m  cmovgq_rm;
    GreaterEqual Less         LessEqual    jge_d32 setge_m cmovgeq_rm;
    Below        AboveEqual   Above        jb_d32  setb_m  cmovbq_rm;
    BelowEqual   Above        AboveEqual   jbe_d32 setbe_m cmovbeq_rm;
    Above        BelowEqual   Below        ja_d32  seta_m  cmovaq_rm;
    AboveEqual   Below        BelowEqual   jae_d32 setae_m cmovaeq_rm;
    Overflow     NoOverflow   Overflow     jo_d32  seto_m  cmovoq_rm;
    NoOverflow   Overflow     NoOverflow   jno_d32 setno_m cmovnoq_rm;
}

macro_rules! alu {
    ($($name:ident $rm:ident $mr:ident $byte:ident $long:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Alu { $($name),* }

        impl Buffer {
            /// At most one operand is in memory.
            pub fn alu(&mut self, op: Alu, to: impl Into<Rm>, from: impl Into<Src>) {
                self.encode_alu(op, to.into(), from.into());
            }

            fn encode_alu(&mut self, op: Alu, to: Rm, from: Src) {
                match op {$(
                    Alu::$name => match (to, from) {
                        (_, Src::Imm(value)) => match i8::try_from(value) {
                            Ok(value) => emit!(self, $byte(self.word(to), value)),
                            Err(_) => emit!(self, $long(self.word(to), value)),
                        },
                        (Rm::Reg(to), Src::Rm(from)) => emit!(self, $rm(to.encoding(), self.word(from))),
                        (_, Src::Rm(Rm::Reg(from))) => emit!(self, $mr(self.word(to), from.encoding())),
                        _ => unreachable!("two operands in memory"),
                    },
                )*}
            }
        }
    };
}

alu! {
    Add addq_rm addq_mr addq_mi_sxb addq_mi_sxl;
    Sub subq_rm subq_mr subq_mi_sxb subq_mi_sxl;
    And andq_rm andq_mr andq_mi_sxb andq_mi_sxl;
    Or  orq_rm  orq_mr  orq_mi_sxb  orq_mi_sxl;
    Xor xorq_rm xorq_mr xorq_mi_sxb xorq_mi_sxl;
    Cmp cmpq_rm cmpq_mr cmpq_mi_sxb cmpq_mi;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Left,
    Signed,
    Unsigned,
}

/// An operation on the low float of a register. The masks of `And` and `Xor` are 16 bytes, aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sse {
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    And,
    Xor,
    /// Sets the flags as for unsigned integers; a NaN is below everything.
    Compare,
    /// Gives all ones or all zeroes.
    Equal,
}

/// An operation on `rdx:rax`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wide {
    Mul,
    Div,
    SignedDiv,
}

pub const JUMP_SIZE: usize = 5;

impl Buffer {
    fn amode(&self, mem: Mem) -> x64::Amode<u8> {
        match mem {
            Mem::Base(base, offset) => x64::Amode::ImmReg {
                base: base.encoding(),
                simm32: x64::AmodeOffsetPlusKnownOffset { simm32: offset.into(), offset: None },
                trap: None,
            },
            Mem::Indexed { base, index, shift, offset } => x64::Amode::ImmRegRegShift {
                base: base.encoding(),
                index: x64::NonRspGpr::new(index.encoding()),
                scale: x64::Scale::new(shift),
                simm32: offset.into(),
                trap: None,
            },
            Mem::At(target) => x64::Amode::RipRelative { target: self.defer(target) },
        }
    }

    fn word(&self, operand: Rm) -> x64::GprMem<u8, u8> {
        match operand {
            Rm::Reg(reg) => x64::GprMem::Gpr(reg.encoding()),
            Rm::Mem(mem) => x64::GprMem::Mem(self.amode(mem)),
        }
    }

    fn float(&self, operand: Rm) -> x64::XmmMem<u8, u8> {
        match operand {
            Rm::Reg(reg) => x64::XmmMem::Xmm(reg.encoding()),
            Rm::Mem(mem) => x64::XmmMem::Mem(self.amode(mem)),
        }
    }

    /// Copies 64 bits between registers of either class, or from memory.
    pub fn mov(&mut self, to: Reg, from: impl Into<Rm>) {
        self.encode_mov(to, from.into());
    }

    fn encode_mov(&mut self, to: Reg, from: Rm) {
        let number = to.encoding();
        match (to.is_float(), from) {
            _ if from == Rm::Reg(to) => {}
            (true, Rm::Mem(mem)) => emit!(self, movsd_a_m(number, self.amode(mem))),
            (true, Rm::Reg(from)) if from.is_float() => {
                emit!(self, movaps_a(number, from.encoding()))
            }
            (true, Rm::Reg(from)) => emit!(self, movq_a(number, from.encoding())),
            (false, Rm::Reg(from)) if from.is_float() => {
                emit!(self, movq_b(number, from.encoding()))
            }
            (false, _) => emit!(self, movq_rm(number, self.word(from))),
        }
    }

    /// Leaves the flags as they are.
    pub fn mov_bits(&mut self, to: Reg, bits: u64) {
        if to.is_float() && bits == 0 {
            self.sse(Sse::Xor, to, to.into());
        } else if to.is_float() {
            self.mov_bits(SCRATCH, bits);
            self.mov(to, SCRATCH);
        } else if let Ok(bits) = u32::try_from(bits) {
            emit!(self, movl_oi(to.encoding(), bits));
        } else if let Some(value) = immediate(bits) {
            emit!(self, movq_mi_sxl(to.encoding(), value));
        } else if self.reaches(bits as usize) {
            self.lea(to, Mem::at(bits as usize));
        } else {
            emit!(self, movabsq_oi(to.encoding(), bits));
        }
    }

    /// Shorter than `mov_bits`, but it changes the flags.
    pub fn clear(&mut self, reg: Reg) {
        emit!(self, xorl_rm(reg.encoding(), reg.encoding()));
    }

    pub fn load(&mut self, storage: Storage, to: Reg, from: Mem) {
        let (number, mem) = (to.encoding(), self.amode(from));
        match storage {
            Storage::I8 => emit!(self, movsbq_rm(number, mem)),
            Storage::U8 => emit!(self, movzbl_rm(number, mem)),
            Storage::I16 => emit!(self, movswq_rm(number, mem)),
            Storage::U16 => emit!(self, movzwl_rm(number, mem)),
            Storage::I32 => emit!(self, movslq_rm(number, mem)),
            Storage::U32 => emit!(self, movl_rm(number, mem)),
            Storage::I64 | Storage::F64 | Storage::Ref => self.mov(to, from),
        }
    }

    pub fn store(&mut self, to: Mem, from: Reg) {
        self.store_sized(8, to, from);
    }

    pub fn store_sized(&mut self, size: usize, to: Mem, from: Reg) {
        let (mem, number) = (self.amode(to), from.encoding());
        match size {
            1 => emit!(self, movb_mr(mem, number)),
            2 => emit!(self, movw_mr(mem, number)),
            4 => emit!(self, movl_mr(mem, number)),
            16 => emit!(self, movups_b(mem, number)),
            _ if from.is_float() => emit!(self, movsd_c_m(mem, number)),
            _ => emit!(self, movq_mr(mem, number)),
        }
    }

    pub fn store_immediate(&mut self, size: usize, to: Mem, value: i32) {
        let mem = self.amode(to);
        match size {
            1 => emit!(self, movb_mi(mem, value as u8)),
            2 => emit!(self, movw_mi(mem, value as u16)),
            4 => emit!(self, movl_mi(mem, value as u32)),
            _ => emit!(self, movq_mi_sxl(mem, value)),
        }
    }

    /// It may change the scratch register.
    pub fn store_bits(&mut self, to: Mem, bits: u64) {
        match immediate(bits) {
            Some(value) => self.store_immediate(8, to, value),
            None => {
                self.mov_bits(SCRATCH, bits);
                self.store(to, SCRATCH);
            }
        }
    }

    pub fn lea(&mut self, to: Reg, address: Mem) {
        emit!(self, leaq_rm(to.encoding(), self.amode(address)));
    }

    pub fn compare_byte(&mut self, byte: Mem, value: u8) {
        emit!(self, cmpb_mi(self.amode(byte), value));
    }

    pub fn compare_32_bits(&mut self, operand: Mem, value: u32) {
        match i8::try_from(value) {
            Ok(value) => emit!(self, cmpl_mi_sxb(self.amode(operand), value)),
            Err(_) => emit!(self, cmpl_mi(self.amode(operand), value)),
        }
    }

    pub fn test(&mut self, operand: Rm, mask: Reg) {
        emit!(self, testq_mr(self.word(operand), mask.encoding()));
    }

    pub fn test_immediate(&mut self, operand: Rm, mask: i32) {
        match u8::try_from(mask) {
            Ok(mask) => emit!(self, testb_mi(self.word(operand), mask)),
            Err(_) => emit!(self, testq_mi(self.word(operand), mask)),
        }
    }

    pub fn negate(&mut self, reg: Reg) {
        emit!(self, negq_m(reg.encoding()));
    }

    pub fn multiply(&mut self, to: Reg, by: Rm) {
        emit!(self, imulq_rm(to.encoding(), self.word(by)));
    }

    pub fn multiply_immediate(&mut self, to: Reg, from: Rm, by: i32) {
        emit!(self, imulq_rmi_sxl(to.encoding(), self.word(from), by));
    }

    pub fn wide(&mut self, op: Wide, operand: Rm) {
        let (rax, rdx) = (Fixed(Reg::Rax.encoding()), Fixed(Reg::Rdx.encoding()));
        let (operand, trap) = (self.word(operand), x64::TrapCode(NonZeroU8::MIN));
        match op {
            Wide::Mul => emit!(self, mulq_m(rax, rdx, operand)),
            Wide::Div => emit!(self, divq_m(rax, rdx, operand, trap)),
            Wide::SignedDiv => emit!(self, idivq_m(rax, rdx, operand, trap)),
        }
    }

    /// Fills `rdx` with the sign of `rax`.
    pub fn extend_sign(&mut self) {
        emit!(self, cqto_zo(Fixed(Reg::Rdx.encoding()), Fixed(Reg::Rax.encoding())));
    }

    pub fn shift(&mut self, op: Shift, reg: Reg, count: u32) {
        let (number, count) = (reg.encoding(), count as u8);
        match op {
            Shift::Left => emit!(self, shlq_mi(number, count)),
            Shift::Signed => emit!(self, sarq_mi(number, count)),
            Shift::Unsigned => emit!(self, shrq_mi(number, count)),
        }
    }

    pub fn shift_by_rcx(&mut self, op: Shift, reg: Reg) {
        let (number, rcx) = (reg.encoding(), Fixed(Reg::Rcx.encoding()));
        match op {
            Shift::Left => emit!(self, shlq_mc(number, rcx)),
            Shift::Signed => emit!(self, sarq_mc(number, rcx)),
            Shift::Unsigned => emit!(self, shrq_mc(number, rcx)),
        }
    }

    pub fn sse(&mut self, op: Sse, to: Reg, from: Rm) {
        let (to, from) = (to.encoding(), self.float(from));
        match op {
            Sse::Add => emit!(self, addsd_a(to, from)),
            Sse::Sub => emit!(self, subsd_a(to, from)),
            Sse::Mul => emit!(self, mulsd_a(to, from)),
            Sse::Div => emit!(self, divsd_a(to, from)),
            Sse::Sqrt => emit!(self, sqrtsd_a(to, from)),
            Sse::And => emit!(self, andps_a(to, from)),
            Sse::Xor => emit!(self, xorps_a(to, from)),
            Sse::Compare => emit!(self, ucomisd_a(to, from)),
            Sse::Equal => emit!(self, cmpsd_a(to, from, 0)),
        }
    }

    pub fn int_to_float(&mut self, to: Reg, from: Rm) {
        // The conversion keeps the upper half, and so would wait for the register's last writer.
        self.mov_bits(to, 0);
        emit!(self, cvtsi2sdq_a(to.encoding(), self.word(from)));
    }

    pub fn float_to_int(&mut self, to: Reg, from: Rm) {
        emit!(self, cvttsd2si_aq(to.encoding(), self.float(from)));
    }

    pub fn push(&mut self, from: impl Into<Src>) {
        match from.into() {
            Src::Rm(Rm::Reg(reg)) => emit!(self, pushq_o(reg.encoding())),
            Src::Rm(mem) => emit!(self, pushq_m(self.word(mem))),
            Src::Imm(value @ 0..128) => inst::pushq_i8::new(value as i8).encode(self),
            Src::Imm(value) => inst::pushq_i32::new(value).encode(self),
        }
    }

    pub fn pop(&mut self, to: impl Into<Rm>) {
        match to.into() {
            Rm::Reg(reg) => emit!(self, popq_o(reg.encoding())),
            mem => emit!(self, popq_m(self.word(mem))),
        }
    }

    pub fn jump(&mut self, target: impl Into<Target>) {
        inst::jmp_d32::new(0).encode(self);
        self.aim_last_field(target.into());
    }

    pub fn jump_through(&mut self, pointer: Mem) {
        emit!(self, jmpq_m(self.amode(pointer)));
    }

    /// It changes the scratch register if the address is out of reach.
    pub fn call(&mut self, address: usize) {
        if self.reaches(address) {
            inst::callq_d::new(0).encode(self);
            self.aim_last_field(Target::Address(address));
        } else {
            self.mov_bits(SCRATCH, address as u64);
            emit!(self, callq_m(SCRATCH.encoding()));
        }
    }

    pub fn call_through(&mut self, pointer: Mem) {
        emit!(self, callq_m(self.amode(pointer)));
    }

    pub fn ret(&mut self) {
        inst::retq_zo::new().encode(self);
    }

    pub fn open_frame(&mut self) {
        self.push(Reg::Rbp);
        self.mov(Reg::Rbp, Reg::Rsp);
    }

    pub fn close_frame_and_return(&mut self) {
        self.mov(Reg::Rsp, Reg::Rbp);
        self.pop(Reg::Rbp);
        self.ret();
    }

    /// One instruction for up to nine bytes.
    pub fn nop(&mut self, size: usize) {
        macro_rules! by_size {
            ($($size:literal $name:ident)*) => {
                match size {
                    0 => {}
                    $($size => inst::$name::new().encode(self),)*
                    _ => {
                        self.nop(9);
                        self.nop(size - 9);
                    }
                }
            };
        }
        by_size!(1 nop_1b 2 nop_2b 3 nop_3b 4 nop_4b 5 nop_5b 6 nop_6b 7 nop_7b 8 nop_8b 9 nop_9b);
    }

    pub fn data(&mut self, bits: u64) {
        self.put8(bits);
    }
}
