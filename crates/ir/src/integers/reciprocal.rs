//! The constants with which a multiplication stands for a division, in both code generators.
//!
//! They are those of Granlund and Montgomery, "Division by invariant integers using
//! multiplication", figure 4.1 and theorem 4.2.

/// Of a divisor below 2^63 that is no power of two. `high` is the upper word of a product.
pub struct Reciprocal {
    /// For a dividend of at most 2^63, the quotient is `high(dividend * short) >> shift`.
    pub short: u64,
    /// For any other it takes 65 bits, of which these are the lower. With `h = high(dividend *
    /// long)`, the quotient is `((dividend - h >> 1) + h) >> shift`.
    pub long: u64,
    pub shift: u32,
}

impl Reciprocal {
    pub fn of(divisor: u64) -> Reciprocal {
        let shift = divisor.ilog2();
        let scaled = |bits: u32| (1u128 << (bits + shift)).div_ceil(divisor.into()) as u64;
        Reciprocal { short: scaled(64), long: scaled(65), shift }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotients_are_exact_next_to_the_largest_multiples() {
        let high = |a: u64, b: u64| ((u128::from(a) * u128::from(b)) >> 64) as u64;
        let near_powers = (2..63).flat_map(|bits| [(1 << bits) - 1, (1 << bits) + 1]);
        for divisor in near_powers.chain([10, 1_000_000_007, i64::MAX as u64]) {
            let Reciprocal { short, long, shift } = Reciprocal::of(divisor);
            let edges = |most: u64| [0, most, most - most % divisor, most - most % divisor - 1];
            for dividend in edges(1 << 63) {
                assert_eq!(high(dividend, short) >> shift, dividend / divisor);
            }
            for dividend in edges(u64::MAX) {
                let upper = high(dividend, long);
                assert_eq!((((dividend - upper) >> 1) + upper) >> shift, dividend / divisor);
            }
        }
    }
}
