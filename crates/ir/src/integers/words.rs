//! The numbers that `facts.rs` computes with. The proofs compile that same file against symbolic
//! ones, which is why it has no casts and no bare literals where a word is meant.

use crate::Scalar;

pub type Signed = i64;
pub type Unsigned = u64;
pub type Wide = i128;

pub const fn signed(value: i64) -> Signed {
    value
}

pub const fn unsigned(value: u64) -> Unsigned {
    value
}

/// The highest bit that is set, and all below it.
pub fn spread(bits: Unsigned) -> Unsigned {
    u64::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0)
}

/// The low 64 bits.
pub fn truncate(value: Wide) -> Signed {
    value as i64
}

/// Zero for a zero divisor.
#[inline]
pub fn eval(op: Scalar, a: Signed, b: Signed) -> Signed {
    op.eval([a.cast_unsigned(), b.cast_unsigned(), 0]).unwrap_or(0).cast_signed()
}
