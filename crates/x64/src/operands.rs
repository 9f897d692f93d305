//! What an instruction works on.

use crate::buffer::Target;
use crate::registers::Reg;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mem {
    Base(Reg, i32),
    Indexed { base: Reg, index: Reg, shift: u8, offset: i32 },
    At(Target),
}

impl Mem {
    /// An address within [reach](crate::buffer::Buffer::reaches).
    pub fn at(address: usize) -> Mem {
        Mem::At(Target::Address(address))
    }

    pub fn plus(mut self, bytes: usize) -> Mem {
        match &mut self {
            Mem::Base(_, offset) | Mem::Indexed { offset, .. } => *offset += bytes as i32,
            Mem::At(Target::Address(address)) => *address += bytes,
            Mem::At(Target::Label(_)) => unreachable!("a label names one word"),
        }
        self
    }
}

/// A register or memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rm {
    Reg(Reg),
    Mem(Mem),
}

/// A register, memory or an immediate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Src {
    Rm(Rm),
    Imm(i32),
}

impl From<Reg> for Rm {
    fn from(reg: Reg) -> Rm {
        Rm::Reg(reg)
    }
}

impl From<Mem> for Rm {
    fn from(mem: Mem) -> Rm {
        Rm::Mem(mem)
    }
}

impl<T: Into<Rm>> From<T> for Src {
    fn from(operand: T) -> Src {
        Src::Rm(operand.into())
    }
}

/// The immediate that extends to these bits, if there is one.
pub fn immediate(bits: u64) -> Option<i32> {
    i32::try_from(bits as i64).ok()
}
