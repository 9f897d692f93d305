//! The registers, and the parts that the conventions give them.

use std::ops::{BitAnd, BitOr, Sub};

use keelback_trace::Kind;

macro_rules! registers {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Reg { $($name),* }

        impl Reg {
            const ALL: [Reg; Reg::COUNT] = [$(Reg::$name),*];
        }
    };
}

registers! {
    Rax Rcx Rdx Rbx Rsp Rbp Rsi Rdi R8 R9 R10 R11 R12 R13 R14 R15
    X0 X1 X2 X3 X4 X5 X6 X7 X8 X9 X10 X11 X12 X13 X14 X15
}

use Reg::*;

impl Reg {
    pub const COUNT: usize = 32;

    pub fn is_float(self) -> bool {
        self as u8 >= X0 as u8
    }

    /// Its number in an instruction.
    pub fn encoding(self) -> u8 {
        self as u8 % 16
    }
}

/// These two hold no value from one operation to the next.
pub const SCRATCH: Reg = R11;
pub const FLOAT_SCRATCH: Reg = X15;

pub const C_ARGS: [Reg; 6] = [Rdi, Rsi, Rdx, Rcx, R8, R9];
pub const C_FLOAT_ARGS: [Reg; 8] = [X0, X1, X2, X3, X4, X5, X6, X7];
/// The first arguments of a loop, floats included.
pub const LOOP_ARGS: [Reg; 13] = [Rdi, Rsi, Rdx, Rcx, R8, R9, Rax, R10, Rbx, R12, R13, R14, R15];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegSet(u32);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);
    pub const WORDS: RegSet = RegSet::of(&LOOP_ARGS);
    pub const FLOATS: RegSet = RegSet(0x7fff << X0 as u32);
    pub const ALLOCATABLE: RegSet = RegSet(RegSet::WORDS.0 | RegSet::FLOATS.0);
    /// Those that a C function preserves. A loop preserves none.
    pub const CALLEE_SAVED: RegSet = RegSet::of(&[Rbx, R12, R13, R14, R15]);

    pub const fn of(regs: &[Reg]) -> RegSet {
        match regs {
            [] => RegSet::EMPTY,
            [first, rest @ ..] => RegSet(1 << *first as u32 | RegSet::of(rest).0),
        }
    }

    /// Those that can hold a value of this kind.
    pub fn holding(kind: Kind) -> RegSet {
        if kind == Kind::Float { RegSet::FLOATS } else { RegSet::WORDS }
    }

    pub fn contains(self, reg: Reg) -> bool {
        self.0 >> reg as u32 & 1 != 0
    }

    pub fn insert(&mut self, reg: Reg) {
        self.0 |= 1 << reg as u32;
    }

    pub fn remove(&mut self, reg: Reg) {
        self.0 &= !(1 << reg as u32);
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn first(self) -> Option<Reg> {
        Reg::ALL.get(self.0.trailing_zeros() as usize).copied()
    }

    pub fn iter(mut self) -> impl Iterator<Item = Reg> {
        std::iter::from_fn(move || self.first().inspect(|&reg| self.remove(reg)))
    }

    /// The members that are `preferred`, or all of them if none is.
    pub fn preferring(self, preferred: RegSet) -> RegSet {
        if self & preferred == RegSet::EMPTY { self } else { self & preferred }
    }
}

impl BitAnd for RegSet {
    type Output = RegSet;

    fn bitand(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }
}

impl BitOr for RegSet {
    type Output = RegSet;

    fn bitor(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }
}

impl Sub for RegSet {
    type Output = RegSet;

    fn sub(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }
}
