//! The tricks on bits. Each is proved on its own, and the transfer functions rely only on its
//! losing no member.

use super::facts::{IntFacts, NO_BITS, SIGN};
use super::words::{Signed, Unsigned, spread, unsigned};

impl IntFacts {
    /// Both ends are included, and `min <= max`.
    #[inline]
    pub fn range(min: Signed, max: Signed) -> IntFacts {
        let (bits, shared) = (min.cast_unsigned(), !spread((min ^ max).cast_unsigned()));
        IntFacts { min, max, zeros: !bits & shared, ones: bits & shared }
    }

    #[inline]
    pub(super) fn new(
        min: Signed,
        max: Signed,
        zeros: Unsigned,
        ones: Unsigned,
    ) -> Option<IntFacts> {
        let min = min.max((ones | !zeros & SIGN).cast_signed());
        let max = max.min((!zeros & (ones | !SIGN)).cast_signed());
        let range = IntFacts::range(min, max);
        let (zeros, ones) = (zeros | range.zeros, ones | range.ones);
        (min <= max && zeros & ones == NO_BITS).then_some(IntFacts { min, max, zeros, ones })
    }

    /// The clear and the set bits of a sum or a difference.
    pub(super) fn bits_of_sum(a: IntFacts, b: IntFacts, subtracts: bool) -> (Unsigned, Unsigned) {
        let (zeros, ones) = if subtracts { (b.ones, b.zeros) } else { (b.zeros, b.ones) };
        let carry = unsigned(subtracts.into());
        // A bit of the sum is known where both operands' are, and the extremes carry alike.
        let least = a.ones.wrapping_add(ones).wrapping_add(carry);
        let most = (!a.zeros).wrapping_add(!zeros).wrapping_add(carry);
        let known = (a.zeros | a.ones) & (zeros | ones) & !(least ^ most);
        (known & !least, known & least)
    }
}
