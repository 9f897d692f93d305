//! What is known of an integer: a signed interval and some of its bits.

use super::words::{Signed, Unsigned, Wide, eval, signed, truncate, unsigned};
use crate::{CheckedOp, Scalar, Storage};

/// A set of integers. The two halves sharpen each other, and an operation that finds the set
/// empty gives `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntFacts {
    pub(super) min: Signed,
    pub(super) max: Signed,
    pub(super) zeros: Unsigned,
    pub(super) ones: Unsigned,
}

const MIN: Signed = signed(i64::MIN);
const MAX: Signed = signed(i64::MAX);
const ZERO: Signed = signed(0);
const ONE: Signed = signed(1);
pub(super) const NO_BITS: Unsigned = unsigned(0);
pub(super) const SIGN: Unsigned = unsigned(1 << 63);

impl Default for IntFacts {
    fn default() -> IntFacts {
        IntFacts::ANY
    }
}

fn eval_unsigned(op: Scalar, a: Unsigned, b: Unsigned) -> Unsigned {
    eval(op, a.cast_signed(), b.cast_signed()).cast_unsigned()
}

impl IntFacts {
    pub const ANY: IntFacts = IntFacts { min: MIN, max: MAX, zeros: NO_BITS, ones: NO_BITS };
    pub const BOOL: IntFacts = IntFacts::of_width(1);
    pub const NON_NEGATIVE: IntFacts = IntFacts::of_width(63);
    /// No address space holds a longer array.
    pub const LENGTH: IntFacts = IntFacts::of_width(56);

    const fn of_width(bits: u32) -> IntFacts {
        let (max, zeros) = (signed(i64::MAX >> (63 - bits)), unsigned(u64::MAX << bits));
        IntFacts { min: ZERO, max, zeros, ones: NO_BITS }
    }

    #[inline]
    pub fn constant(value: Signed) -> IntFacts {
        let bits = value.cast_unsigned();
        IntFacts { min: value, max: value, zeros: !bits, ones: bits }
    }

    /// What a load can give.
    pub fn of_storage(storage: Storage) -> IntFacts {
        let bits = 8 * storage.size() as u32;
        match storage {
            Storage::U8 | Storage::U16 | Storage::U32 => IntFacts::of_width(bits),
            _ => IntFacts::range(signed(i64::MIN >> (64 - bits)), signed(i64::MAX >> (64 - bits))),
        }
    }

    fn bits(zeros: Unsigned, ones: Unsigned) -> IntFacts {
        IntFacts::ANY.with_bits(zeros, ones)
    }

    /// A transfer function finds a contradiction only if its operands held one.
    fn with_bits(self, zeros: Unsigned, ones: Unsigned) -> IntFacts {
        IntFacts::new(self.min, self.max, self.zeros | zeros, self.ones | ones).unwrap_or(self)
    }

    pub fn min(self) -> Signed {
        self.min
    }

    pub fn max(self) -> Signed {
        self.max
    }

    /// The bits that are known to be clear.
    pub fn zeros(self) -> Unsigned {
        self.zeros
    }

    /// The bits that are known to be set.
    pub fn ones(self) -> Unsigned {
        self.ones
    }

    pub fn as_constant(self) -> Option<Signed> {
        (self.min == self.max).then_some(self.min)
    }

    pub fn is_non_negative(self) -> bool {
        self.min >= ZERO
    }

    #[inline]
    pub fn contains(self, value: Signed) -> bool {
        IntFacts::constant(value).is_within(self)
    }

    /// Whether it knows all that `other` does.
    #[inline]
    pub fn is_within(self, other: IntFacts) -> bool {
        other.min <= self.min
            && self.max <= other.max
            && other.zeros & !self.zeros | other.ones & !self.ones == NO_BITS
    }

    /// What holds of a value that is in either set.
    #[inline]
    pub fn join(self, other: IntFacts) -> IntFacts {
        IntFacts {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            zeros: self.zeros & other.zeros,
            ones: self.ones & other.ones,
        }
    }

    /// What holds of a value that is in both sets.
    pub fn meet(self, other: IntFacts) -> Option<IntFacts> {
        let (min, max) = (self.min.max(other.min), self.max.min(other.max));
        IntFacts::new(min, max, self.zeros | other.zeros, self.ones | other.ones)
    }

    /// A join that reaches a fixed point in a few steps.
    pub fn widen(self, next: IntFacts) -> IntFacts {
        if next.is_within(self) {
            return self;
        }
        let (mut min, mut max) = (self.min, self.max);
        if next.min < min {
            min = [ZERO, signed(-1)].into_iter().find(|&it| it <= next.min).unwrap_or(MIN);
        }
        if next.max > max {
            let stops = [ONE, IntFacts::LENGTH.max, signed(i64::MAX - 1)];
            max = stops.into_iter().find(|&it| it >= next.max).unwrap_or(MAX);
        }
        IntFacts::range(min, max)
    }

    pub fn without(self, value: Signed) -> Option<IntFacts> {
        match (self.min == value, self.max == value) {
            (true, true) => None,
            (true, false) => self.clamp(value.wrapping_add(ONE), MAX),
            (false, true) => self.clamp(MIN, value.wrapping_sub(ONE)),
            (false, false) => Some(self),
        }
    }

    fn clamp(self, min: Signed, max: Signed) -> Option<IntFacts> {
        IntFacts::new(self.min.max(min), self.max.min(max), self.zeros, self.ones)
    }

    fn unsigned_bounds(self) -> (Unsigned, Unsigned) {
        match self.min ^ self.max >= ZERO {
            true => (self.min.cast_unsigned(), self.max.cast_unsigned()),
            false => (self.ones, !self.zeros),
        }
    }

    fn unsigned(min: Unsigned, max: Unsigned) -> IntFacts {
        match (min ^ max) & SIGN == NO_BITS {
            true => IntFacts::range(min.cast_signed(), max.cast_signed()),
            false => IntFacts::ANY,
        }
    }

    fn fits((min, max): (Wide, Wide)) -> bool {
        min >= MIN.into() && max <= MAX.into()
    }

    /// The bounds of an operation that is monotone in each operand.
    fn corners<T: Copy + Ord>(self, other: IntFacts, op: impl Fn(Signed, Signed) -> T) -> (T, T) {
        let (w, x) = (op(self.min, other.min), op(self.min, other.max));
        let (y, z) = (op(self.max, other.min), op(self.max, other.max));
        (w.min(x).min(y.min(z)), w.max(x).max(y.max(z)))
    }

    /// For such an operation that cannot overflow.
    fn monotone(op: Scalar, a: IntFacts, b: IntFacts) -> IntFacts {
        let (min, max) = a.corners(b, |a, b| eval(op, a, b));
        IntFacts::range(min, max)
    }

    fn exact_bounds(op: CheckedOp, a: IntFacts, b: IntFacts) -> (Wide, Wide) {
        let [a_min, a_max, b_min, b_max] = [a.min, a.max, b.min, b.max].map(Wide::from);
        match op {
            CheckedOp::Add => (a_min + b_min, a_max + b_max),
            CheckedOp::Sub => (a_min - b_max, a_max - b_min),
            CheckedOp::Mul => a.corners(b, |a, b| Wide::from(a) * Wide::from(b)),
        }
    }

    pub fn can_overflow(op: CheckedOp, a: IntFacts, b: IntFacts) -> bool {
        !IntFacts::fits(IntFacts::exact_bounds(op, a, b))
    }

    /// The result where it did not overflow, or `None` if it always does.
    pub fn checked(op: CheckedOp, a: IntFacts, b: IntFacts) -> Option<IntFacts> {
        let (min, max) = IntFacts::exact_bounds(op, a, b);
        let (min, max) = (min.max(MIN.into()), max.min(MAX.into()));
        let (zeros, ones) = IntFacts::arithmetic_bits(op, a, b);
        (min <= max).then(|| IntFacts::new(truncate(min), truncate(max), zeros, ones))?
    }

    fn wrapping(op: CheckedOp, a: IntFacts, b: IntFacts) -> IntFacts {
        let (zeros, ones) = IntFacts::arithmetic_bits(op, a, b);
        let bounds = IntFacts::exact_bounds(op, a, b);
        let fits = IntFacts::fits(bounds);
        let (min, max) = if fits { (truncate(bounds.0), truncate(bounds.1)) } else { (MIN, MAX) };
        IntFacts::new(min, max, zeros, ones).unwrap_or_default()
    }

    fn arithmetic_bits(op: CheckedOp, a: IntFacts, b: IntFacts) -> (Unsigned, Unsigned) {
        match op {
            CheckedOp::Mul => (NO_BITS, NO_BITS),
            _ => IntFacts::bits_of_sum(a, b, op == CheckedOp::Sub),
        }
    }

    /// The result of an operation that gives an integer. Operands of other kinds are `ANY`.
    pub fn apply(op: Scalar, operands: &[IntFacts]) -> IntFacts {
        use Scalar::*;
        let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or_default());
        if let (Some(a), Some(b), 2) = (a.as_constant(), b.as_constant(), operands.len()) {
            return IntFacts::constant(eval(op, a, b));
        }
        let both_natural = || a.min | b.min >= ZERO;
        let at_most = |max: Signed| IntFacts::range(ZERO, max.max(ZERO));
        let greatest = |it: IntFacts| it.unsigned_bounds().1;
        match op {
            IntAdd => IntFacts::wrapping(CheckedOp::Add, a, b),
            IntSub => IntFacts::wrapping(CheckedOp::Sub, a, b),
            IntMul => IntFacts::wrapping(CheckedOp::Mul, a, b),
            IntFloorDiv | IntTruncDiv if b.min > ZERO => IntFacts::monotone(op, a, b),
            IntFloorDiv | IntTruncDiv if both_natural() => at_most(a.max),
            IntMod | IntRem if both_natural() => at_most(a.max.min(b.max.wrapping_sub(ONE))),
            IntMod => {
                let (min, max) = (b.min.min(signed(-1)), b.max.max(ONE));
                IntFacts::range(min.wrapping_add(ONE), max.wrapping_sub(ONE))
            }
            IntRem => {
                // One less than the greatest magnitude of a divisor.
                let limit = (!b.min).max(b.max.max(ONE).wrapping_sub(ONE));
                IntFacts::range(
                    a.min.max(ZERO.wrapping_sub(limit)).min(ZERO),
                    a.max.min(limit).max(ZERO),
                )
            }
            UintDiv => {
                let least = b.unsigned_bounds().0.max(unsigned(1));
                IntFacts::unsigned(NO_BITS, eval_unsigned(op, greatest(a), least))
            }
            UintMod => {
                IntFacts::unsigned(NO_BITS, greatest(a).min(greatest(b).wrapping_sub(unsigned(1))))
            }
            UintMulHigh => IntFacts::unsigned(NO_BITS, eval_unsigned(op, greatest(a), greatest(b))),
            IntAnd => IntFacts::unsigned(NO_BITS, greatest(a).min(greatest(b)))
                .with_bits(a.zeros | b.zeros, a.ones & b.ones),
            IntOr => IntFacts::bits(a.zeros & b.zeros, a.ones | b.ones),
            IntXor => IntFacts::bits(
                a.zeros & b.zeros | a.ones & b.ones,
                a.zeros & b.ones | a.ones & b.zeros,
            ),
            IntShl | IntShr | UintShr => IntFacts::shift(op, a, b),
            IntSelect if !a.contains(ZERO) => b,
            IntSelect if a.as_constant() == Some(ZERO) => c,
            IntSelect => b.join(c),
            IntEq | IntNe | IntLt | IntLe | UintLt | UintLe => match IntFacts::decide(op, a, b) {
                Some(outcome) => IntFacts::constant(signed(outcome.into())),
                None => IntFacts::BOOL,
            },
            RefEq | RefNe | FloatEq | FloatNe | FloatLt | FloatLe => IntFacts::BOOL,
            _ => IntFacts::ANY,
        }
    }

    fn decide(op: Scalar, a: IntFacts, b: IntFacts) -> Option<bool> {
        fn below<T: Ord>(is_strict: bool, a: (T, T), b: (T, T)) -> Option<bool> {
            let holds = |a, b| if is_strict { a < b } else { a <= b };
            if holds(a.1, b.0) { Some(true) } else { (!holds(a.0, b.1)).then_some(false) }
        }
        match op {
            Scalar::IntLt | Scalar::IntLe => {
                below(op == Scalar::IntLt, (a.min, a.max), (b.min, b.max))
            }
            Scalar::UintLt | Scalar::UintLe => {
                below(op == Scalar::UintLt, a.unsigned_bounds(), b.unsigned_bounds())
            }
            _ => a.meet(b).is_none().then_some(op == Scalar::IntNe),
        }
    }

    fn shift(op: Scalar, a: IntFacts, count: IntFacts) -> IntFacts {
        let (low, high) = a.unsigned_bounds();
        let survives =
            |value, by| eval(Scalar::IntShr, eval(Scalar::IntShl, value, by), by) == value;
        let Some(by) = count.as_constant() else {
            let most = if count.is_within(IntFacts::of_width(6)) { count.max } else { signed(63) };
            return match op {
                Scalar::IntShr => IntFacts::range(a.min.min(ZERO), a.max.max(ZERO)),
                Scalar::UintShr => IntFacts::unsigned(NO_BITS, high),
                _ if a.is_non_negative() && a.max <= eval(Scalar::IntShr, MAX, most) => {
                    IntFacts::range(ZERO, eval(op, a.max, most))
                }
                _ => IntFacts::ANY,
            };
        };
        let shifted = |bits: Unsigned| eval(op, bits.cast_signed(), by).cast_unsigned();
        let range = match op {
            Scalar::UintShr => IntFacts::unsigned(shifted(low), shifted(high)),
            Scalar::IntShl if !(survives(a.min, by) && survives(a.max, by)) => IntFacts::ANY,
            _ => IntFacts::range(eval(op, a.min, by), eval(op, a.max, by)),
        };
        range.with_bits(!shifted(!a.zeros), shifted(a.ones))
    }

    /// Narrows a comparison's operands by its outcome, or gives `None` if it cannot be so. Other
    /// operations teach nothing.
    pub fn assume(
        op: Scalar,
        a: IntFacts,
        b: IntFacts,
        outcome: bool,
    ) -> Option<(IntFacts, IntFacts)> {
        use Scalar::*;
        let swapped = |op| IntFacts::assume(op, b, a, true).map(|(b, a)| (a, b));
        let gap = signed(matches!(op, IntLt | UintLt).into());
        match (op, outcome) {
            (IntEq, true) | (IntNe, false) => a.meet(b).map(|both| (both, both)),
            (IntNe, true) | (IntEq, false) => Some((
                b.as_constant().map_or(Some(a), |value| a.without(value))?,
                a.as_constant().map_or(Some(b), |value| b.without(value))?,
            )),
            (IntLt | IntLe | UintLt | UintLe, true)
                if IntFacts::decide(op, a, b) == Some(false) =>
            {
                None
            }
            (IntLt | IntLe, true) => Some((
                a.clamp(MIN, b.max.wrapping_sub(gap))?,
                b.clamp(a.min.wrapping_add(gap), MAX)?,
            )),
            (UintLt | UintLe, true) => Some((
                a.clamp_unsigned(NO_BITS, b.unsigned_bounds().1.wrapping_sub(gap.cast_unsigned()))?,
                b.clamp_unsigned(
                    a.unsigned_bounds().0.wrapping_add(gap.cast_unsigned()),
                    !NO_BITS,
                )?,
            )),
            (IntLt, false) => swapped(IntLe),
            (IntLe, false) => swapped(IntLt),
            (UintLt, false) => swapped(UintLe),
            (UintLe, false) => swapped(UintLt),
            _ => Some((a, b)),
        }
    }

    fn clamp_unsigned(self, min: Unsigned, max: Unsigned) -> Option<IntFacts> {
        if (min ^ max) & SIGN == NO_BITS {
            self.clamp(min.cast_signed(), max.cast_signed())
        } else if self.is_non_negative() {
            self.clamp(min.cast_signed(), MAX)
        } else {
            Some(self)
        }
    }

    /// What a result says of the first operand, given the second. For an operation that commutes,
    /// swap them to learn of the other.
    pub fn first_operand(op: Scalar, result: IntFacts, second: IntFacts) -> IntFacts {
        match op {
            Scalar::IntAdd => IntFacts::apply(Scalar::IntSub, &[result, second]),
            Scalar::IntSub => IntFacts::apply(Scalar::IntAdd, &[result, second]),
            Scalar::IntXor => IntFacts::apply(Scalar::IntXor, &[result, second]),
            Scalar::IntAnd => IntFacts::bits(result.zeros & second.ones, result.ones),
            Scalar::IntOr => IntFacts::bits(result.zeros, result.ones & second.zeros),
            _ => IntFacts::ANY,
        }
    }
}
