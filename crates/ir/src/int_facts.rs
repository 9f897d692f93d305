//! What is known of an integer: a signed interval and some of its bits. Range analysis and the
//! trace optimiser both reason in this domain.

use crate::{CheckedOp, Scalar, Storage};

/// A set of integers. The two halves sharpen each other, and an operation that finds the set
/// empty gives `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntFacts {
    min: i64,
    max: i64,
    zeros: u64,
    ones: u64,
}

const SIGN: u64 = 1 << 63;

/// The lowest `count` bits.
const fn low_bits(count: u32) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

impl Default for IntFacts {
    fn default() -> IntFacts {
        IntFacts::ANY
    }
}

impl IntFacts {
    pub const ANY: IntFacts = IntFacts::range(i64::MIN, i64::MAX);
    pub const BOOL: IntFacts = IntFacts::range(0, 1);
    pub const NON_NEGATIVE: IntFacts = IntFacts::range(0, i64::MAX);
    /// No address space holds a longer array.
    pub const LENGTH: IntFacts = IntFacts::range(0, (1 << 56) - 1);

    pub const fn constant(value: i64) -> IntFacts {
        IntFacts::range(value, value)
    }

    /// Both ends are included, and `min <= max`.
    pub const fn range(min: i64, max: i64) -> IntFacts {
        let shared = !low_bits(64 - (min ^ max).leading_zeros());
        IntFacts { min, max, zeros: !(min as u64) & shared, ones: min as u64 & shared }
    }

    /// What a load can give.
    pub fn of_storage(storage: Storage) -> IntFacts {
        let bits = 8 * storage.size() as u32;
        match storage {
            Storage::U8 | Storage::U16 | Storage::U32 => IntFacts::range(0, (1 << bits) - 1),
            _ => IntFacts::range(i64::MIN >> (64 - bits), i64::MAX >> (64 - bits)),
        }
    }

    fn new(min: i64, max: i64, zeros: u64, ones: u64) -> Option<IntFacts> {
        let min = min.max((ones | !zeros & SIGN) as i64);
        let max = max.min((!zeros & (ones | !SIGN)) as i64);
        let range = IntFacts::range(min, max);
        let (zeros, ones) = (zeros | range.zeros, ones | range.ones);
        (min <= max && zeros & ones == 0).then_some(IntFacts { min, max, zeros, ones })
    }

    fn bits(zeros: u64, ones: u64) -> IntFacts {
        IntFacts::ANY.with_bits(zeros, ones)
    }

    /// A transfer function finds a contradiction only if its operands held one.
    fn with_bits(self, zeros: u64, ones: u64) -> IntFacts {
        IntFacts::new(self.min, self.max, self.zeros | zeros, self.ones | ones).unwrap_or(self)
    }

    pub fn min(self) -> i64 {
        self.min
    }

    pub fn max(self) -> i64 {
        self.max
    }

    /// The bits that are known to be clear.
    pub fn zeros(self) -> u64 {
        self.zeros
    }

    /// The bits that are known to be set.
    pub fn ones(self) -> u64 {
        self.ones
    }

    pub fn as_constant(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min)
    }

    pub fn is_non_negative(self) -> bool {
        self.min >= 0
    }

    pub fn contains(self, value: i64) -> bool {
        IntFacts::constant(value).is_within(self)
    }

    /// Whether it knows all that `other` does.
    pub fn is_within(self, other: IntFacts) -> bool {
        other.min <= self.min
            && self.max <= other.max
            && other.zeros & !self.zeros == 0
            && other.ones & !self.ones == 0
    }

    /// What holds of a value that is in either set.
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
            min = [0, -1].into_iter().find(|&it| it <= next.min).unwrap_or(i64::MIN);
        }
        if next.max > max {
            let stops = [1, IntFacts::LENGTH.max, i64::MAX - 1];
            max = stops.into_iter().find(|&it| it >= next.max).unwrap_or(i64::MAX);
        }
        IntFacts::range(min, max)
    }

    pub fn without(self, value: i64) -> Option<IntFacts> {
        let min = self.min.checked_add((self.min == value).into())?;
        let max = self.max.checked_sub((self.max == value).into())?;
        IntFacts::new(min, max, self.zeros, self.ones)
    }

    fn clamp(self, min: i64, max: i64) -> Option<IntFacts> {
        IntFacts::new(self.min.max(min), self.max.min(max), self.zeros, self.ones)
    }

    fn unsigned_bounds(self) -> (u64, u64) {
        match (self.min < 0) == (self.max < 0) {
            true => (self.min as u64, self.max as u64),
            false => (self.ones, !self.zeros),
        }
    }

    fn unsigned(min: u64, max: u64) -> IntFacts {
        match (min ^ max) & SIGN {
            0 => IntFacts::range(min as i64, max as i64),
            _ => IntFacts::ANY,
        }
    }

    fn fitting((min, max): (i128, i128)) -> IntFacts {
        match (min.try_into(), max.try_into()) {
            (Ok(min), Ok(max)) => IntFacts::range(min, max),
            _ => IntFacts::ANY,
        }
    }

    /// The bounds of an operation that is monotone in each operand.
    fn corners(self, other: IntFacts, op: impl Fn(i128, i128) -> i128) -> (i128, i128) {
        let [a, b, c, d] = [self.min, self.max, other.min, other.max].map(i128::from);
        let [w, x, y, z] = [op(a, c), op(a, d), op(b, c), op(b, d)];
        (w.min(x).min(y).min(z), w.max(x).max(y).max(z))
    }

    fn exact_bounds(op: CheckedOp, a: IntFacts, b: IntFacts) -> (i128, i128) {
        match op {
            CheckedOp::Add => a.corners(b, |a, b| a + b),
            CheckedOp::Sub => a.corners(b, |a, b| a - b),
            CheckedOp::Mul => a.corners(b, |a, b| a * b),
        }
    }

    pub fn can_overflow(op: CheckedOp, a: IntFacts, b: IntFacts) -> bool {
        let (min, max) = IntFacts::exact_bounds(op, a, b);
        min < i64::MIN.into() || max > i64::MAX.into()
    }

    /// The result where it did not overflow, or `None` if it always does.
    pub fn checked(op: CheckedOp, a: IntFacts, b: IntFacts) -> Option<IntFacts> {
        let (min, max) = IntFacts::exact_bounds(op, a, b);
        let min = min.max(i64::MIN.into()).try_into().ok()?;
        let max = max.min(i64::MAX.into()).try_into().ok()?;
        IntFacts::wrapping(op, a, b).clamp(min, max)
    }

    fn wrapping(op: CheckedOp, a: IntFacts, b: IntFacts) -> IntFacts {
        let range = IntFacts::fitting(IntFacts::exact_bounds(op, a, b));
        let (zeros, ones, carry) = match op {
            CheckedOp::Add => (b.zeros, b.ones, 0),
            CheckedOp::Sub => (b.ones, b.zeros, 1),
            CheckedOp::Mul => {
                let clear = a.zeros.trailing_ones() + b.zeros.trailing_ones();
                return range.with_bits(low_bits(clear), 0);
            }
        };
        // A bit of the sum is known where both operands' are, and the extremes carry alike.
        let least = a.ones.wrapping_add(ones).wrapping_add(carry);
        let most = (!a.zeros).wrapping_add(!zeros).wrapping_add(carry);
        let known = (a.zeros | a.ones) & (zeros | ones) & !(least ^ most);
        range.with_bits(known & !least, known & least)
    }

    /// The result of an operation that gives an integer. Operands of other kinds are `ANY`.
    pub fn apply(op: Scalar, operands: &[IntFacts]) -> IntFacts {
        use Scalar::*;
        let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).copied().unwrap_or_default());
        if let (Some(a), Some(b), 2) = (a.as_constant(), b.as_constant(), operands.len()) {
            let result = op.eval([a as u64, b as u64, 0]);
            return result.map_or(IntFacts::ANY, |result| IntFacts::constant(result as i64));
        }
        let at_most = |max| IntFacts::range(0, max);
        match op {
            IntAdd => IntFacts::wrapping(CheckedOp::Add, a, b),
            IntSub => IntFacts::wrapping(CheckedOp::Sub, a, b),
            IntMul => IntFacts::wrapping(CheckedOp::Mul, a, b),
            IntFloorDiv if b.min > 0 => IntFacts::fitting(a.corners(b, i128::div_euclid)),
            IntTruncDiv if b.min > 0 => IntFacts::fitting(a.corners(b, |a, b| a / b)),
            IntFloorDiv | IntTruncDiv if a.min >= 0 && b.min >= 0 => at_most(a.max),
            IntMod | IntRem if a.min >= 0 && b.min >= 0 => at_most(a.max.min(b.max - 1).max(0)),
            IntMod => IntFacts::range(b.min.min(-1) + 1, b.max.max(1) - 1),
            IntRem => {
                let limit = (b.min.unsigned_abs().max(b.max.unsigned_abs()).max(1) - 1) as i64;
                IntFacts::range(a.min.clamp(-limit, 0), a.max.clamp(0, limit))
            }
            UintDiv => IntFacts::unsigned(0, a.unsigned_bounds().1 / b.unsigned_bounds().0.max(1)),
            UintMod => {
                let limit = b.unsigned_bounds().1.saturating_sub(1);
                IntFacts::unsigned(0, a.unsigned_bounds().1.min(limit))
            }
            UintMulHigh => {
                let most = op.eval([a.unsigned_bounds().1, b.unsigned_bounds().1, 0]);
                IntFacts::unsigned(0, most.unwrap_or(u64::MAX))
            }
            IntAnd => IntFacts::unsigned(0, a.unsigned_bounds().1.min(b.unsigned_bounds().1))
                .with_bits(a.zeros | b.zeros, a.ones & b.ones),
            IntOr => IntFacts::bits(a.zeros & b.zeros, a.ones | b.ones),
            IntXor => IntFacts::bits(
                a.zeros & b.zeros | a.ones & b.ones,
                a.zeros & b.ones | a.ones & b.zeros,
            ),
            IntShl | IntShr | UintShr => IntFacts::shift(op, a, b),
            IntSelect if !a.contains(0) => b,
            IntSelect if a.as_constant() == Some(0) => c,
            IntSelect => b.join(c),
            IntEq | IntNe | IntLt | IntLe | UintLt | UintLe => {
                let possible = |outcome| IntFacts::assume(op, a, b, outcome).is_some();
                let min = i64::from(!possible(false));
                IntFacts::range(min, min.max(possible(true).into()))
            }
            RefEq | RefNe | FloatEq | FloatNe | FloatLt | FloatLe => IntFacts::BOOL,
            _ => IntFacts::ANY,
        }
    }

    fn shift(op: Scalar, a: IntFacts, count: IntFacts) -> IntFacts {
        let any_count = IntFacts::range(0, 63);
        let count = if count.is_within(any_count) { count } else { any_count };
        let (least, (low, high)) = (count.min as u32, a.unsigned_bounds());
        let range = match op {
            Scalar::IntShl => {
                IntFacts::fitting(a.corners(count, |a, b| a << b)).with_bits(low_bits(least), 0)
            }
            Scalar::IntShr => IntFacts::fitting(a.corners(count, |a, b| a >> b)),
            _ => IntFacts::unsigned(low >> count.max, high >> least),
        };
        let shifted = |bits| op.eval([bits, least.into(), 0]).unwrap_or(0);
        match count.as_constant() {
            Some(_) => range.with_bits(!shifted(!a.zeros), shifted(a.ones)),
            None => range,
        }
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
        let gap = u8::from(matches!(op, IntLt | UintLt));
        match (op, outcome) {
            (IntEq, true) | (IntNe, false) => a.meet(b).map(|both| (both, both)),
            (IntNe, true) | (IntEq, false) => Some((
                b.as_constant().map_or(Some(a), |value| a.without(value))?,
                a.as_constant().map_or(Some(b), |value| b.without(value))?,
            )),
            (IntLt | IntLe, true) => Some((
                a.clamp(i64::MIN, b.max.checked_sub(gap.into())?)?,
                b.clamp(a.min.checked_add(gap.into())?, i64::MAX)?,
            )),
            (UintLt | UintLe, true) => Some((
                a.clamp_unsigned(0, b.unsigned_bounds().1.checked_sub(gap.into())?)?,
                b.clamp_unsigned(a.unsigned_bounds().0.checked_add(gap.into())?, u64::MAX)?,
            )),
            (IntLt, false) => swapped(IntLe),
            (IntLe, false) => swapped(IntLt),
            (UintLt, false) => swapped(UintLe),
            (UintLe, false) => swapped(UintLt),
            _ => Some((a, b)),
        }
    }

    fn clamp_unsigned(self, min: u64, max: u64) -> Option<IntFacts> {
        let part = |min: u64, max: u64| (min <= max).then(|| self.clamp(min as i64, max as i64))?;
        part(min, max.min(!SIGN)).into_iter().chain(part(min.max(SIGN), max)).reduce(IntFacts::join)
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
