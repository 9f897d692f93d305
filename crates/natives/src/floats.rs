//! Floats in decimal, as Python writes and rounds them.

use std::io::Write;

use crate::Buffer;

// The flags of `float_format`, which `rfloat` makes public as `DTSF_*`.
const SIGN: i64 = 1;
pub(crate) const ADD_DOT_0: i64 = 2;
pub(crate) const ALTERNATE: i64 = 4;
const CUT_EXPONENT_0: i64 = 8;
pub(crate) const NO_NEGATIVE_0: i64 = 16;

/// No float has more digits than this that are not zero, on either side of the point.
const MOST_DIGITS: usize = 1100;

/// That many significant digits of a magnitude, and the exponent of the first.
fn significant(magnitude: f64, count: usize) -> (Buffer<u8>, i64) {
    let (mut digits, exponent) = digits_in(&format!("{magnitude:.*e}", count.min(MOST_DIGITS) - 1));
    digits.resize(count, b'0');
    (digits, exponent)
}

/// As few digits as identify it. Of two that are equally near, Python takes the even one, as `zmij`
/// does and Rust's own formatting does not.
fn shortest(magnitude: f64) -> (Buffer<u8>, i64) {
    digits_in(zmij::Buffer::new().format_finite(magnitude))
}

/// The digits of a decimal number without the zeros around them, and the exponent of the first.
fn digits_in(number: &str) -> (Buffer<u8>, i64) {
    let (mantissa, exponent) = number.split_once('e').unwrap_or((number, "0"));
    let point = mantissa.find('.').unwrap_or(mantissa.len()) as i64;
    let from_first = mantissa.trim_start_matches(['0', '.']);
    if from_first.is_empty() {
        return (Buffer::from_slice(b"0"), 0);
    }
    let first = (mantissa.len() - from_first.len()) as i64;
    let digits = from_first.trim_end_matches(['0', '.']).bytes().filter(u8::is_ascii_digit);
    (digits.collect(), exponent.parse().unwrap_or(0) + point - first - i64::from(first < point))
}

fn write_exponential(out: &mut Vec<u8>, digits: &[u8], exponent: i64, flags: i64) {
    out.push(digits[0]);
    if digits.len() > 1 || flags & ALTERNATE != 0 {
        out.push(b'.');
    }
    out.extend(&digits[1..]);
    let width = if flags & CUT_EXPONENT_0 != 0 { 2 } else { 3 };
    let _ = write!(out, "e{exponent:+0width$}");
}

fn write_positional(out: &mut Vec<u8>, digits: &[u8], exponent: i64, flags: i64) {
    let whole = (exponent + 1).max(0) as usize;
    out.extend((0..whole).map(|at| digits.get(at).unwrap_or(&b'0')));
    if whole == 0 {
        out.push(b'0');
    }
    if whole < digits.len() {
        out.push(b'.');
        out.extend((exponent + 1..0).map(|_| b'0'));
        out.extend(&digits[whole..]);
    } else {
        end_whole_number(out, flags);
    }
}

fn end_whole_number(out: &mut Vec<u8>, flags: i64) {
    if flags & ADD_DOT_0 != 0 {
        out.extend(b".0");
    } else if flags & ALTERNATE != 0 {
        out.push(b'.');
    }
}

fn write_magnitude(out: &mut Vec<u8>, magnitude: f64, code: u8, precision: usize, flags: i64) {
    match code {
        _ if magnitude.is_nan() => out.extend(b"nan"),
        _ if magnitude.is_infinite() => out.extend(b"inf"),
        b'f' => {
            let _ = write!(out, "{magnitude:.*}", precision.min(MOST_DIGITS));
            out.extend((MOST_DIGITS..precision).map(|_| b'0'));
            if precision == 0 {
                end_whole_number(out, flags);
            }
        }
        b'e' => {
            let (digits, exponent) = significant(magnitude, precision + 1);
            write_exponential(out, &digits, exponent, flags);
        }
        _ => {
            let count = (code == b'g').then_some(precision.max(1));
            let (mut digits, exponent) =
                count.map_or_else(|| shortest(magnitude), |count| significant(magnitude, count));
            while flags & ALTERNATE == 0 && digits.len() > 1 && digits.ends_with(b"0") {
                digits.pop();
            }
            let limit = count.map_or(16, |count| count as i64 - i64::from(flags & ADD_DOT_0 != 0));
            if (-4..limit).contains(&exponent) {
                write_positional(out, &digits, exponent, flags);
            } else {
                write_exponential(out, &digits, exponent, flags);
            }
        }
    }
}

/// The code is one of the letters `efgEFG`, or `r` for the shortest form that reads back the same.
pub fn float_format(value: f64, code: i64, precision: i64, flags: i64) -> Vec<u8> {
    let code = code as u8;
    let mut out = Vec::with_capacity(32);
    write_magnitude(&mut out, value.abs(), code | 0x20, precision.max(0) as usize, flags);
    let is_zero = || out.iter().take_while(|&&byte| byte != b'e').all(|byte| b"0.".contains(byte));
    if value.is_sign_negative() && !value.is_nan() && !(flags & NO_NEGATIVE_0 != 0 && is_zero()) {
        out.insert(0, b'-');
    } else if flags & SIGN != 0 {
        out.insert(0, b'+');
    }
    if code.is_ascii_uppercase() {
        out.make_ascii_uppercase();
    }
    out
}

/// Rounds the float's exact value to that many decimals. A tie goes to even or away from zero.
pub fn float_round(value: f64, decimals: i64, half_even: bool) -> f64 {
    if decimals == 0 {
        return if half_even { value.round_ties_even() } else { value.round() };
    }
    // A float has as many decimals as it has bits after the point.
    let exact_decimals = (53 - crate::math::float_exponent(value)).max(0);
    if !value.is_finite() || decimals >= exact_decimals {
        return value;
    }
    let exact = format!("0{:.*}", exact_decimals as usize, value.abs());
    let mut digits: Buffer<u8> = exact.bytes().filter(u8::is_ascii_digit).collect();
    let kept = (digits.len() as i64 - exact_decimals).saturating_add(decimals);
    let Ok(kept @ 1..) = usize::try_from(kept) else { return 0.0_f64.copysign(value) };
    let is_tie = digits[kept] == b'5' && digits[kept + 1..].iter().all(|&digit| digit == b'0');
    let goes_up = digits[kept] >= b'5' && !(is_tie && half_even && digits[kept - 1] & 1 == 0);
    digits.truncate(kept);
    if goes_up && let Some(at) = digits.iter().rposition(|&digit| digit != b'9') {
        digits[at] += 1;
        digits[at + 1..].fill(b'0');
    }
    let rounded = format!("{}e{}", String::from_utf8_lossy(&digits), -decimals);
    rounded.parse::<f64>().map_or(value, |magnitude| magnitude.copysign(value))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::unit::shown;

    #[test]
    fn formats_are_pythons() {
        for (value, code, precision, flags, expected) in [
            (1e16, 'r', 0, ADD_DOT_0, "1e+16"),
            (1e15, 'r', 0, ADD_DOT_0, "1000000000000000.0"),
            (900719925474099.0 + 0.25, 'r', 0, ADD_DOT_0, "900719925474099.2"),
            (0.00012, 'r', 0, ADD_DOT_0, "0.00012"),
            (-0.0, 'r', 0, ADD_DOT_0, "-0.0"),
            (0.0001, 'g', 6, 0, "0.0001"),
            (0.00001, 'G', 6, SIGN, "+1E-05"),
            (100.0, 'g', 3, ADD_DOT_0, "1e+02"),
            (1.5, 'g', 4, ALTERNATE, "1.500"),
            (2.5, 'f', 0, 0, "2"),
            (-0.001, 'f', 1, NO_NEGATIVE_0, "0.0"),
            (1234.5678, 'e', 3, CUT_EXPONENT_0, "1.235e+3"),
        ] {
            assert_eq!(shown(&float_format(value, code as i64, precision, flags)), expected);
        }
    }

    #[test]
    fn rounding_goes_by_the_exact_value() {
        assert_eq!(float_round(2.675, 2, false), 2.67);
        assert_eq!((float_round(0.125, 2, false), float_round(0.125, 2, true)), (0.13, 0.12));
        assert_eq!((float_round(-250.0, -2, false), float_round(250.0, -2, true)), (-300.0, 200.0));
        assert_eq!((float_round(999.9, -3, true), float_round(999.9, i64::MIN, true)), (1e3, 0.0));
    }
}
