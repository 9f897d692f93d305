//! Big integers. A number is a byte string: the words of its magnitude, lowest first and with no
//! zero at the top, then one more byte if it is negative.
//!
//! What takes linear time works on those words directly, since converting them would cost more
//! than the work. The rest is `dashu`'s.

use std::cell::Cell;
use std::cmp::Ordering;

use dashu_int::fast_div::ConstDivisor;
use dashu_int::ops::{BitTest, DivRem, Gcd, SquareRoot, UnsignedAbs};
use dashu_int::{IBig, Sign, UBig};

use crate::math::math_ldexp;

type Word = [u8; 8];
const ZERO: Word = [0; 8];

/// A result. Its memory serves the next one, since allocating would cost more than most operations.
#[derive(Debug)]
pub struct Number {
    memory: Vec<Word>,
    length: usize,
}

thread_local! {
    static SPARE: Cell<Vec<Word>> = const { Cell::new(Vec::new()) };
}

impl Drop for Number {
    #[inline]
    fn drop(&mut self) {
        if self.memory.len() <= MOST_SPARE_WORDS {
            SPARE.set(std::mem::take(&mut self.memory));
        }
    }
}

impl std::ops::Deref for Number {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.memory.as_flattened()[..self.length]
    }
}

const MOST_SPARE_WORDS: usize = 1 << 17;
/// Up to this many words in the shorter factor, long multiplication is the fastest.
const SCHOOLBOOK_LIMIT: usize = 8;

/// Whether it is negative, and its magnitude.
fn parts(number: &[u8]) -> (bool, &[Word]) {
    let (words, sign) = number.as_chunks();
    (!sign.is_empty(), words)
}

fn value(word: &Word) -> u64 {
    u64::from_le_bytes(*word)
}

/// The number whose magnitude `fill` writes into that many words, of which it must set each.
#[inline]
fn build(negative: bool, length: usize, fill: impl FnOnce(&mut [Word])) -> Number {
    let mut memory = SPARE.take();
    if memory.len() <= length {
        memory.resize(length + 1, ZERO);
    }
    let words = &mut memory[..length];
    fill(words);
    let length = words.iter().rposition(|&word| word != ZERO).map_or(0, |top| top + 1);
    memory[length] = ZERO;
    Number { memory, length: length * size_of::<Word>() + usize::from(negative && length > 0) }
}

#[inline]
fn read(number: &[u8]) -> IBig {
    let (negative, words) = parts(number);
    let magnitude = match *words {
        [low] => UBig::from_word(value(&low)),
        [low, high] => UBig::from_dword(u128::from(value(&high)) << 64 | u128::from(value(&low))),
        _ => UBig::from_le_bytes(words.as_flattened()),
    };
    IBig::from_parts(Sign::from(negative), magnitude)
}

fn write(number: IBig) -> Number {
    let (sign, words) = number.as_sign_words();
    build(sign == Sign::Negative, words.len(), |out| {
        out.iter_mut().zip(words).for_each(|(out, word)| *out = word.to_le_bytes());
    })
}

pub fn big_from_int(word: i64, unsigned: bool) -> Number {
    let negative = word < 0 && !unsigned;
    let magnitude = if negative { word.unsigned_abs() } else { word.cast_unsigned() };
    build(negative, 1, |out| out[0] = magnitude.to_le_bytes())
}

/// The whole part of a finite float.
pub fn big_from_float(value: f64) -> Number {
    let shift = (crate::math::float_exponent(value) - i64::from(f64::MANTISSA_DIGITS)).max(0);
    write(IBig::from(math_ldexp(value, -shift) as i64) << shift as usize)
}

/// The digits are valid in the base, which is from 2 to 36.
pub fn big_from_digits(digits: &[u8], base: i64) -> Number {
    write(IBig::from_str_radix(&String::from_utf8_lossy(digits), base as u32).unwrap_or_default())
}

pub fn big_to_digits(number: &[u8], base: i64) -> Vec<u8> {
    read(number).in_radix(base as u8).to_string().into_bytes()
}

/// The nearest float, which may be infinite.
pub fn big_to_float(number: &[u8]) -> f64 {
    read(number).to_f64().value()
}

/// The float nearest to a quotient, which may be infinite. The divisor is not zero.
pub fn big_ratio(dividend: &[u8], divisor: &[u8]) -> f64 {
    let sign = if parts(dividend).0 == parts(divisor).0 { 1.0 } else { -1.0 };
    let (dividend, divisor) = (read(dividend).unsigned_abs(), read(divisor).unsigned_abs());
    let (digits, least) = (i64::from(f64::MANTISSA_DIGITS), i64::from(f64::MIN_EXP));
    // The scaled quotient has two or three bits more than the float, subnormal or not, can hold.
    let scale = (dividend.bit_len() as i64 - divisor.bit_len() as i64).max(least) - digits - 2;
    let (quotient, remainder) =
        (dividend << (-scale).max(0) as usize).div_rem(divisor << scale.max(0) as usize);
    let spare = (quotient.bit_len() as i64 - digits).max(2);
    let quotient = u64::try_from(quotient).unwrap_or(0) | u64::from(!remainder.is_zero());
    let to_even = (1 << (spare - 1)) - 1 + (quotient >> spare & 1);
    sign * math_ldexp(((quotient + to_even) >> spare) as f64, scale + spare)
}

fn compare_magnitudes(left: &[Word], right: &[Word]) -> Ordering {
    let from_the_top = || left.iter().rev().map(value).cmp(right.iter().rev().map(value));
    left.len().cmp(&right.len()).then_with(from_the_top)
}

pub fn big_compare(left: &[u8], right: &[u8]) -> i64 {
    match (parts(left), parts(right)) {
        ((false, left), (false, right)) => compare_magnitudes(left, right) as i64,
        ((true, left), (true, right)) => compare_magnitudes(right, left) as i64,
        ((true, _), _) => -1,
        _ => 1,
    }
}

pub fn big_neg(number: &[u8]) -> Number {
    let (negative, words) = parts(number);
    build(!negative, words.len(), |out| out.copy_from_slice(words))
}

/// Adds or subtracts word by word. `out` is one word longer than `long`.
#[inline]
fn ripple(
    out: &mut [Word],
    long: &[Word],
    short: &[Word],
    step: impl Fn(u64, u64, bool) -> (u64, bool),
) {
    let mut carry = false;
    let mut put = |out: &mut Word, left, right| {
        let word;
        (word, carry) = step(left, right, carry);
        *out = word.to_le_bytes();
    };
    let done = in_blocks::<16>(out, long, short, 0, &mut put);
    let done = in_blocks::<4>(out, long, short, done, &mut put);
    let done = in_blocks::<1>(out, long, short, done, &mut put);
    for (out, left) in out[done..].iter_mut().zip(&long[done..]) {
        put(out, value(left), 0);
    }
    out[long.len()] = u64::from(carry).to_le_bytes();
}

/// Combines the words from `start` while `N` are left of both numbers, and gives where it stopped.
/// Within a block, the carry stays in the processor's flag.
#[inline(always)]
fn in_blocks<const N: usize>(
    out: &mut [Word],
    long: &[Word],
    short: &[Word],
    start: usize,
    put: &mut impl FnMut(&mut Word, u64, u64),
) -> usize {
    let [long, short] = [long, short].map(|words| words[start..].as_chunks::<N>().0);
    for ((out, left), right) in out[start..].as_chunks_mut::<N>().0.iter_mut().zip(long).zip(short)
    {
        (0..N).for_each(|at| put(&mut out[at], value(&left[at]), value(&right[at])));
    }
    start + short.len() * N
}

#[inline]
fn add(left: (bool, &[Word]), right: (bool, &[Word])) -> Number {
    let is_sum = left.0 == right.0;
    let is_smaller = match is_sum {
        true => left.1.len() < right.1.len(),
        false => compare_magnitudes(left.1, right.1).is_lt(),
    };
    let ((negative, long), (_, short)) = if is_smaller { (right, left) } else { (left, right) };
    build(negative, long.len() + 1, |out| match is_sum {
        true => ripple(out, long, short, u64::carrying_add),
        false => ripple(out, long, short, u64::borrowing_sub),
    })
}

pub fn big_add(left: &[u8], right: &[u8]) -> Number {
    add(parts(left), parts(right))
}

/// A machine integer as a number, for the length of one operation.
#[inline]
fn with_int(word: i64, operate: impl FnOnce(&[u8]) -> Number) -> Number {
    let bytes = u128::from(word.unsigned_abs()).to_le_bytes();
    operate(&bytes[..if word == 0 { 0 } else { size_of::<Word>() + usize::from(word < 0) }])
}

pub fn big_add_int(left: &[u8], right: i64) -> Number {
    with_int(right, |right| big_add(left, right))
}

pub fn big_sub_int(left: &[u8], right: i64) -> Number {
    with_int(right, |right| big_sub(left, right))
}

pub fn big_mul_int(left: &[u8], right: i64) -> Number {
    with_int(right, |right| big_mul(left, right))
}

pub fn big_sub(left: &[u8], right: &[u8]) -> Number {
    let (negative, words) = parts(right);
    add(parts(left), (!negative, words))
}

pub fn big_mul(left: &[u8], right: &[u8]) -> Number {
    let (long, short) = if left.len() < right.len() { (right, left) } else { (left, right) };
    let ((long_negative, long), (short_negative, short)) = (parts(long), parts(short));
    if short.len() > SCHOOLBOOK_LIMIT {
        let is_square = std::ptr::eq(left, right);
        return write(if is_square { read(left).sqr().into() } else { read(left) * read(right) });
    }
    let length = if short.is_empty() { 0 } else { long.len() + short.len() };
    build(long_negative != short_negative, length, |out| {
        for (row, factor) in short.iter().map(value).enumerate() {
            let mut carry = 0;
            for (out, word) in out[row..].iter_mut().zip(long) {
                let low;
                let earlier = if row == 0 { 0 } else { value(out) };
                (low, carry) = value(word).carrying_mul_add(factor, carry, earlier);
                *out = low.to_le_bytes();
            }
            out[row + long.len()] = carry.to_le_bytes();
        }
    })
}

/// The divisor is not zero.
fn floor_div_mod(dividend: &[u8], divisor: &[u8]) -> (IBig, IBig) {
    let signs_differ = parts(dividend).0 != parts(divisor).0;
    let divisor = read(divisor);
    match read(dividend).div_rem(&divisor) {
        (quotient, rest) if signs_differ && !rest.is_zero() => (quotient - 1, rest + divisor),
        exact => exact,
    }
}

pub fn big_floordiv(dividend: &[u8], divisor: &[u8]) -> Number {
    write(floor_div_mod(dividend, divisor).0)
}

pub fn big_mod(dividend: &[u8], divisor: &[u8]) -> Number {
    match (parts(dividend).0, parts(divisor).0) {
        (false, false) => write(read(dividend) % read(divisor)),
        _ => write(floor_div_mod(dividend, divisor).1),
    }
}

/// A word that is the length of the quotient, then the quotient, then the remainder.
pub fn big_divmod(dividend: &[u8], divisor: &[u8]) -> Vec<u8> {
    let (quotient, remainder) = floor_div_mod(dividend, divisor);
    let quotient = write(quotient);
    [&quotient.len().to_le_bytes(), &quotient[..], &write(remainder)].concat()
}

#[inline]
fn bitwise(left: &[u8], right: &[u8], of_words: fn(u64, u64) -> u64) -> Option<Number> {
    let (long, short) = if left.len() < right.len() { (right, left) } else { (left, right) };
    let ((false, long), (false, short)) = (parts(long), parts(short)) else { return None };
    let long = if of_words(1, 0) == 0 { &long[..short.len()] } else { long };
    Some(build(false, long.len() + 1, |out| {
        ripple(out, long, short, |left, right, _| (of_words(left, right), false));
    }))
}

pub fn big_and(left: &[u8], right: &[u8]) -> Number {
    bitwise(left, right, |a, b| a & b).unwrap_or_else(|| write(read(left) & read(right)))
}

pub fn big_or(left: &[u8], right: &[u8]) -> Number {
    bitwise(left, right, |a, b| a | b).unwrap_or_else(|| write(read(left) | read(right)))
}

pub fn big_xor(left: &[u8], right: &[u8]) -> Number {
    bitwise(left, right, |a, b| a ^ b).unwrap_or_else(|| write(read(left) ^ read(right)))
}

pub fn big_lshift(number: &[u8], count: i64) -> Number {
    let (negative, words) = parts(number);
    let (whole, bits) = (count as usize / 64, count % 64);
    build(negative, whole + words.len() + 1, |out| {
        out[..whole].fill(ZERO);
        let mut carry = 0;
        for (out, word) in out[whole..].iter_mut().zip(words.iter().map(value).chain([0])) {
            let shifted = u128::from(word) << bits;
            *out = (shifted as u64 | carry).to_le_bytes();
            carry = (shifted >> 64) as u64;
        }
    })
}

pub fn big_rshift(number: &[u8], count: i64) -> Number {
    let (false, words) = parts(number) else { return write(read(number) >> count as usize) };
    let words = words.get(count as usize / 64..).unwrap_or_default();
    build(false, words.len(), |out| {
        let mut above = 0;
        for (out, word) in out.iter_mut().zip(words.iter().map(value)).rev() {
            *out = (((above << 64 | u128::from(word)) >> (count % 64)) as u64).to_le_bytes();
            above = word.into();
        }
    })
}

pub fn big_pow(base: &[u8], exponent: i64) -> Number {
    write(read(base).pow(exponent as usize))
}

/// The exponent is not negative and the modulus is not zero.
pub fn big_pow_mod(base: &[u8], exponent: &[u8], modulus: &[u8]) -> Number {
    let ring = ConstDivisor::new(read(modulus).unsigned_abs());
    let residue = ring.reduce(read(base)).pow(&read(exponent).unsigned_abs()).residue();
    big_mod(&write(residue.into()), modulus)
}

pub fn big_gcd(left: &[u8], right: &[u8]) -> Number {
    match left.is_empty() && right.is_empty() {
        true => write(IBig::ZERO),
        false => write(read(left).gcd(read(right)).into()),
    }
}

pub fn big_isqrt(number: &[u8]) -> Number {
    write(read(number).unsigned_abs().sqrt().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_on_words_agrees_with_dashu() {
        let mut numbers = vec![IBig::ZERO];
        for bits in [1, 63, 64, 65, 128, 200, 700] {
            let power = IBig::ONE << bits;
            numbers.extend([&power - 1, &power / 3, -&power, 1 - &power, power]);
        }
        for (a, b) in numbers.iter().flat_map(|a| numbers.iter().map(move |b| (a, b))) {
            let (left, right) = (write(a.clone()), write(b.clone()));
            assert_eq!(*big_add(&left, &right), *write(a + b));
            assert_eq!(*big_sub(&left, &right), *write(a - b));
            assert_eq!(*big_mul(&left, &right), *write(a * b));
            assert_eq!(*big_and(&left, &right), *write(a & b));
            assert_eq!(*big_xor(&left, &right), *write(a ^ b));
            assert_eq!(big_compare(&left, &right), a.cmp(b) as i64);
            let count = b.bit_len();
            assert_eq!(*big_lshift(&left, count as i64), *write(a << count));
            assert_eq!(*big_rshift(&left, count as i64), *write(a >> count));
        }
    }

    #[test]
    fn ratios_round_once() {
        let ratio = |dividend: IBig, divisor: IBig| big_ratio(&write(dividend), &write(divisor));
        assert_eq!(ratio(IBig::from(-1) << 2000, IBig::from(3) << 2000), -1.0 / 3.0);
        assert_eq!(ratio(3.into(), IBig::ONE << 1075), f64::from_bits(2));
        assert_eq!(ratio(1.into(), IBig::ONE << 1075), 0.0);
        assert_eq!(ratio(IBig::ONE << 1024, 1.into()), f64::INFINITY);
    }
}
