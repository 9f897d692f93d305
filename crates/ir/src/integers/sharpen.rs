//! The two ways to make facts in which the interval and the bits sharpen each other. All that the
//! transfer functions rely on is that neither loses a member.

use super::facts::{IntFacts, NO_BITS, SIGN};
use super::words::{Signed, Unsigned, spread};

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
}
