//! Symbolic stand-ins for `src/integers/words.rs`. Arithmetic builds a term, and a comparison asks
//! [`script::decide`] which way to go.

use std::cmp::Ordering;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Sub};

use keelback_ir::Scalar;

use crate::script::{self, Term};

#[derive(Clone, Copy, Debug, Hash)]
#[expect(clippy::derived_hash_with_manual_eq, reason = "nothing hashes one")]
pub struct Word<const BITS: u32, const SIGNED: bool>(pub Term);

pub type Signed = Word<64, true>;
pub type Unsigned = Word<64, false>;
pub type Wide = Word<128, true>;

pub const fn signed(value: i64) -> Signed {
    Word(Term::Literal(value))
}

pub const fn unsigned(value: u64) -> Unsigned {
    Word(Term::Literal(value.cast_signed()))
}

pub fn spread(bits: Unsigned) -> Unsigned {
    [1, 2, 4, 8, 16, 32]
        .into_iter()
        .fold(bits, |bits, by| bits | bits.with("uint_shr", unsigned(by)))
}

pub fn truncate(value: Wide) -> Signed {
    Word::new(format!("(truncate {value})"))
}

/// The `.smt2` files say what each operation means.
pub fn eval(op: Scalar, a: Signed, b: Signed) -> Signed {
    a.with(op.name(), b)
}

impl<const BITS: u32, const SIGNED: bool> Word<BITS, SIGNED> {
    const PREFIX: &str = if BITS == 64 { "int" } else { "wide" };
    const BELOW: &str = match (BITS, SIGNED) {
        (64, true) => "signed_less",
        (64, false) => "unsigned_less",
        _ => "wide_less",
    };

    pub fn new(text: String) -> Self {
        Word(script::define(if BITS == 64 { "Word" } else { "Wide" }, text))
    }

    fn with(self, function: &str, other: Self) -> Self {
        Word::new(format!("({function} {self} {other})"))
    }

    pub fn wrapping_add(self, other: Self) -> Self {
        self + other
    }

    pub fn wrapping_sub(self, other: Self) -> Self {
        self - other
    }

    pub fn cast_signed(self) -> Word<BITS, true> {
        Word(self.0)
    }

    pub fn cast_unsigned(self) -> Word<BITS, false> {
        Word(self.0)
    }
}

impl From<Signed> for Wide {
    fn from(value: Signed) -> Wide {
        Word::new(format!("(widen {value})"))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $function:literal;)*) => {$(
        impl<const BITS: u32, const SIGNED: bool> $trait for Word<BITS, SIGNED> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.with(&format!("{}_{}", Self::PREFIX, $function), other)
            }
        }
    )*};
}

operators! {
    Add add "add";
    Sub sub "sub";
    Mul mul "mul";
    BitAnd bitand "and";
    BitOr bitor "or";
    BitXor bitxor "xor";
}

impl<const BITS: u32, const SIGNED: bool> Not for Word<BITS, SIGNED> {
    type Output = Self;

    fn not(self) -> Self {
        Word::new(format!("(int_not {self})"))
    }
}

impl<const BITS: u32, const SIGNED: bool> std::fmt::Display for Word<BITS, SIGNED> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl<const BITS: u32, const SIGNED: bool> PartialEq for Word<BITS, SIGNED> {
    fn eq(&self, other: &Self) -> bool {
        script::decide(format!("(= {self} {other})"))
    }
}

impl<const BITS: u32, const SIGNED: bool> Eq for Word<BITS, SIGNED> {}

impl<const BITS: u32, const SIGNED: bool> PartialOrd for Word<BITS, SIGNED> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    fn lt(&self, other: &Self) -> bool {
        script::decide(format!("({} {self} {other})", Self::BELOW))
    }

    fn gt(&self, other: &Self) -> bool {
        other.lt(self)
    }

    fn le(&self, other: &Self) -> bool {
        !other.lt(self)
    }

    fn ge(&self, other: &Self) -> bool {
        !self.lt(other)
    }
}

impl<const BITS: u32, const SIGNED: bool> Ord for Word<BITS, SIGNED> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.gt(other).cmp(&self.lt(other))
    }

    fn min(self, other: Self) -> Self {
        Word::new(format!("(ite ({} {self} {other}) {self} {other})", Self::BELOW))
    }

    fn max(self, other: Self) -> Self {
        Word::new(format!("(ite ({} {self} {other}) {other} {self})", Self::BELOW))
    }
}
