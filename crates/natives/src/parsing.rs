//! Numbers from strings. `modern` picks Python 3's syntax, which has underscores between digits and
//! no octal with a bare leading zero.

use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use crate::Buffer;
use crate::unit::Unit;

/// The string without surrounding space and with ASCII for its digits, if that makes it ASCII.
fn with_ascii<T: Unit, R>(string: &[T], parse: impl FnOnce(&[u8]) -> Option<R>) -> Option<R> {
    let counts = |unit: &T| !unit.character().is_some_and(char::is_whitespace);
    let string = &string[string.iter().position(counts)?..=string.iter().rposition(counts)?];
    if !T::IS_TEXT {
        return parse(bytemuck::cast_slice(string));
    }
    let is_digit = |&code: &u32| {
        char::from_u32(code).is_some_and(|c| c.general_category() == GeneralCategory::DecimalNumber)
    };
    let narrow = |code: u32| match code {
        0..128 => Some(code as u8),
        // Unicode's digits come in runs of ten, from zero.
        _ => {
            Some(b'0' + ((0..=code).rev().take_while(is_digit).count().checked_sub(1)? % 10) as u8)
        }
    };
    parse(&string.iter().map(|unit| narrow(unit.code())).collect::<Option<Buffer<u8>>>()?)
}

/// The low 64 bits of the number, and whether they are all of it.
fn parse_int(text: &[u8], base: i64, modern: bool) -> Option<(i64, bool)> {
    let (negative, text) = match text {
        [sign @ (b'-' | b'+'), rest @ ..] => {
            (*sign == b'-', if modern { rest } else { rest.trim_ascii_start() })
        }
        _ => (false, text),
    };
    let announced = match text {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        _ => -1,
    };
    let (base, digits) = match base {
        1 | 37.. | ..0 => return None,
        _ if announced > 0 && (base == 0 || base == announced) => {
            (announced, text[2..].strip_prefix(b"_").filter(|_| modern).unwrap_or(&text[2..]))
        }
        // In Python 3 only zeros may follow a leading zero, as in base 1.
        0 if text.starts_with(b"0") => (if modern { 1 } else { 8 }, text),
        0 => (10, text),
        _ => (base, text),
    };
    let (mut magnitude, mut overflowed, mut after_digit) = (0_u64, false, false);
    for &byte in digits {
        if byte == b'_' && modern && after_digit {
            after_digit = false;
            continue;
        }
        let digit = char::from(byte).to_digit(36).filter(|&digit| i64::from(digit) < base)?;
        let wide = u128::from(magnitude) * base as u128 + u128::from(digit);
        (magnitude, after_digit) = (wide as u64, true);
        overflowed |= wide > u64::MAX.into();
    }
    let fits = !overflowed && magnitude <= i64::MAX as u64 + u64::from(negative);
    let word = if negative { magnitude.wrapping_neg() } else { magnitude };
    after_digit.then_some((word.cast_signed(), fits))
}

/// The smallest integer if the string is no number, or if it is `modern` and does not fit.
pub fn str_to_int<T: Unit>(string: &[T], base: i64, modern: bool) -> i64 {
    match with_ascii(string, |text| parse_int(text, base, modern)) {
        Some((number, fits)) if fits || !modern => number,
        _ => i64::MIN,
    }
}

pub fn str_is_int<T: Unit>(string: &[T], base: i64, modern: bool) -> bool {
    with_ascii(string, |text| parse_int(text, base, modern)).is_some()
}

pub fn str_int_fits<T: Unit>(string: &[T], base: i64) -> bool {
    with_ascii(string, |text| parse_int(text, base, true)).is_some_and(|(_, fits)| fits)
}

fn parse_float(text: &[u8], modern: bool) -> Option<f64> {
    let text = str::from_utf8(text).ok()?;
    if !modern || !text.contains('_') {
        return text.parse().ok();
    }
    let is_digit = |character: char| character.is_ascii_digit();
    text.match_indices('_')
        .all(|(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit))
        .then(|| text.replace('_', "").parse().ok())?
}

/// NaN if the string is no number.
pub fn str_to_float<T: Unit>(string: &[T], modern: bool) -> f64 {
    with_ascii(string, |text| parse_float(text, modern)).unwrap_or(f64::NAN)
}

pub fn str_is_float<T: Unit>(string: &[T], modern: bool) -> bool {
    with_ascii(string, |text| parse_float(text, modern)).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::unit::text;

    #[test]
    fn integers_follow_their_dialect() {
        assert_eq!(str_to_int(b" -0x_1f\n", 0, true), -31);
        assert_eq!(str_to_int(b"017", 0, false), 15);
        assert_eq!(str_to_int(b"0b1", 16, true), 0xB1);
        assert_eq!(str_to_int(b"18446744073709551617", 10, false), 1);
        assert_eq!(str_to_int(&text("\u{2003}٤٢"), 10, true), 42);
        assert!(str_int_fits(b"-9223372036854775808", 10));
        assert!(!str_int_fits(b"9223372036854775808", 10));
        for bad in ["", "-", "1_", "_1", "1__0", "017", "0x", "1 2", "- 1"] {
            assert!(!str_is_int(bad.as_bytes(), 0, true), "{bad}");
        }
    }

    #[test]
    fn floats_follow_their_dialect() {
        assert_eq!(str_to_float(b" 1_0.5e1 ", true), 105.0);
        assert!(str_is_float(b"-NaN", false) && !str_is_float(b"1_0", false));
        assert!(!str_is_float(b"1_.0", true) && !str_is_float(b".", true));
    }
}
