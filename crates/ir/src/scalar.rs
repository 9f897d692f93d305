//! The table of operations on registers alone. Whatever evaluates one (the constant folder, the
//! reference interpreter, the tracer, the blackhole interpreter) calls [`Scalar::eval`].

use serde::{Deserialize, Serialize};

use crate::Kind;

/// A Rust type as the 64 bits of a register.
trait Word {
    const KIND: Kind;
    fn from_word(word: u64) -> Self;
    fn to_word(self) -> u64;
}

/// The address in a `Ref` register.
#[derive(PartialEq)]
struct Address(u64);

macro_rules! words {
    ($($type:ty, $kind:ident, $from:expr, $to:expr;)*) => {$(
        impl Word for $type {
            const KIND: Kind = Kind::$kind;
            fn from_word(word: u64) -> Self { $from(word) }
            fn to_word(self) -> u64 { $to(self) }
        }
    )*};
}

words! {
    i64, Int, u64::cast_signed, i64::cast_unsigned;
    u64, Int, u64::from, u64::from;
    bool, Int, |word| word != 0, u64::from;
    f64, Float, f64::from_bits, f64::to_bits;
    Address, Ref, Address, |address: Address| address.0;
}

macro_rules! scalars {
    ($($variant:ident $name:literal ($($arg:ident: $type:ty),*) -> $result:ty = $body:expr;)*) => {
        /// A pure operation. Comparisons give 0 or 1, and shift counts are taken modulo 64.
        #[repr(u8)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Scalar { $($variant),* }

        impl Scalar {
            pub const ALL: &[Scalar] = &[$(Scalar::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Scalar::$variant => $name),* }
            }

            pub fn params(self) -> &'static [Kind] {
                match self { $(Scalar::$variant => &[$(<$type>::KIND),*]),* }
            }

            pub fn result(self) -> Kind {
                match self { $(Scalar::$variant => <$result>::KIND),* }
            }

            /// The result's bits, or `None` for a zero divisor. Operands past the arity are
            /// ignored.
            #[inline]
            pub fn eval(self, operands: [u64; 3]) -> Option<u64> {
                match self {$(
                    Scalar::$variant => {
                        let [$($arg,)* ..] = operands;
                        $(let $arg = <$type>::from_word($arg);)*
                        Some(<$result>::to_word($body))
                    }
                )*}
            }
        }
    };
}

scalars! {
    IntAdd      "int_add"       (a: i64, b: i64) -> i64 = a.wrapping_add(b);
    IntSub      "int_sub"       (a: i64, b: i64) -> i64 = a.wrapping_sub(b);
    IntMul      "int_mul"       (a: i64, b: i64) -> i64 = a.wrapping_mul(b);
    IntFloorDiv "int_floordiv"  (a: i64, b: i64) -> i64 = floor_div_mod(a, nonzero(b)?).0;
    IntMod      "int_mod"       (a: i64, b: i64) -> i64 = floor_div_mod(a, nonzero(b)?).1;
    IntTruncDiv "int_truncdiv"  (a: i64, b: i64) -> i64 = a.wrapping_div(nonzero(b)?);
    IntRem      "int_rem"       (a: i64, b: i64) -> i64 = a.wrapping_rem(nonzero(b)?);
    UintDiv     "uint_div"      (a: u64, b: u64) -> u64 = a.checked_div(b)?;
    UintMod     "uint_mod"      (a: u64, b: u64) -> u64 = a.checked_rem(b)?;
    UintMulHigh "uint_mul_high" (a: u64, b: u64) -> u64 = ((u128::from(a) * u128::from(b)) >> 64) as u64;
    IntAnd      "int_and"       (a: i64, b: i64) -> i64 = a & b;
    IntOr       "int_or"        (a: i64, b: i64) -> i64 = a | b;
    IntXor      "int_xor"       (a: i64, b: i64) -> i64 = a ^ b;
    IntShl      "int_shl"       (a: i64, b: i64) -> i64 = a.wrapping_shl(b as u32);
    IntShr      "int_shr"       (a: i64, b: i64) -> i64 = a.wrapping_shr(b as u32);
    UintShr     "uint_shr"      (a: u64, b: i64) -> u64 = a.wrapping_shr(b as u32);
    IntSelect   "int_select"    (test: bool, a: i64, b: i64) -> i64 = if test { a } else { b };
    IntEq       "int_eq"        (a: i64, b: i64) -> bool = a == b;
    IntNe       "int_ne"        (a: i64, b: i64) -> bool = a != b;
    IntLt       "int_lt"        (a: i64, b: i64) -> bool = a < b;
    IntLe       "int_le"        (a: i64, b: i64) -> bool = a <= b;
    UintLt      "uint_lt"       (a: u64, b: u64) -> bool = a < b;
    UintLe      "uint_le"       (a: u64, b: u64) -> bool = a <= b;
    RefEq       "ref_eq"        (a: Address, b: Address) -> bool = a == b;
    RefNe       "ref_ne"        (a: Address, b: Address) -> bool = a != b;
    FloatAdd    "float_add"     (a: f64, b: f64) -> f64 = a + b;
    FloatSub    "float_sub"     (a: f64, b: f64) -> f64 = a - b;
    FloatMul    "float_mul"     (a: f64, b: f64) -> f64 = a * b;
    FloatDiv    "float_div"     (a: f64, b: f64) -> f64 = a / b;
    FloatNeg    "float_neg"     (a: f64) -> f64 = -a;
    FloatAbs    "float_abs"     (a: f64) -> f64 = a.abs();
    FloatSqrt   "float_sqrt"    (a: f64) -> f64 = a.sqrt();
    FloatEq     "float_eq"      (a: f64, b: f64) -> bool = a == b;
    FloatNe     "float_ne"      (a: f64, b: f64) -> bool = a != b;
    FloatLt     "float_lt"      (a: f64, b: f64) -> bool = a < b;
    FloatLe     "float_le"      (a: f64, b: f64) -> bool = a <= b;
    IntToFloat  "int_to_float"  (a: i64) -> f64 = a as f64;
    FloatToInt  "float_to_int"  (a: f64) -> i64 = truncate(a);
    FloatToBits "float_to_bits" (a: f64) -> u64 = a.to_bits();
    BitsToFloat "bits_to_float" (a: u64) -> f64 = f64::from_bits(a);
}

impl Scalar {
    pub fn named(name: &str) -> Option<Scalar> {
        Scalar::ALL.iter().copied().find(|scalar| scalar.name() == name)
    }

    /// Float sums and products are left out, because the order decides which NaN comes out.
    pub fn commutes(self) -> bool {
        use Scalar::*;
        matches!(self, IntAdd | IntMul | UintMulHigh | IntAnd | IntOr | IntXor)
            || matches!(self, IntEq | IntNe | RefEq | RefNe | FloatEq | FloatNe)
    }

    pub fn compares(self) -> bool {
        self.opposite().is_some() || matches!(self, Scalar::FloatLt | Scalar::FloatLe)
    }

    /// The comparison that holds exactly when this one does not, and whether it swaps the operands.
    pub fn opposite(self) -> Option<(Scalar, bool)> {
        use Scalar::*;
        Some(match self {
            IntEq => (IntNe, false),
            IntNe => (IntEq, false),
            RefEq => (RefNe, false),
            RefNe => (RefEq, false),
            FloatEq => (FloatNe, false),
            FloatNe => (FloatEq, false),
            IntLt => (IntLe, true),
            IntLe => (IntLt, true),
            UintLt => (UintLe, true),
            UintLe => (UintLt, true),
            _ => return None,
        })
    }

    pub fn gives_remainder(self) -> bool {
        matches!(self, Scalar::IntMod | Scalar::IntRem | Scalar::UintMod)
    }

    /// Whether it may run only after a test that its second operand is not zero.
    pub fn divides(self) -> bool {
        use Scalar::*;
        matches!(self, IntFloorDiv | IntMod | IntTruncDiv | IntRem | UintDiv | UintMod)
    }
}

fn nonzero(divisor: i64) -> Option<i64> {
    (divisor != 0).then_some(divisor)
}

fn floor_div_mod(a: i64, b: i64) -> (i64, i64) {
    let (quotient, remainder) = (a.wrapping_div(b), a.wrapping_rem(b));
    if remainder != 0 && (remainder < 0) != (b < 0) {
        (quotient - 1, remainder + b)
    } else {
        (quotient, remainder)
    }
}

/// A NaN or a float out of range gives the smallest integer, as in the original's executables.
fn truncate(value: f64) -> i64 {
    if value.abs() < -(i64::MIN as f64) { value as i64 } else { i64::MIN }
}

/// Signed arithmetic that branches on overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum CheckedOp {
    Add,
    Sub,
    Mul,
}

impl CheckedOp {
    pub fn eval(self, a: i64, b: i64) -> Option<i64> {
        match self {
            CheckedOp::Add => a.checked_add(b),
            CheckedOp::Sub => a.checked_sub(b),
            CheckedOp::Mul => a.checked_mul(b),
        }
    }

    pub fn wrapping(self) -> Scalar {
        match self {
            CheckedOp::Add => Scalar::IntAdd,
            CheckedOp::Sub => Scalar::IntSub,
            CheckedOp::Mul => Scalar::IntMul,
        }
    }
}
