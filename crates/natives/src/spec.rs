//! Integers as strings, and Python's format specifications.

use crate::Buffer;
use crate::floats::{ADD_DOT_0, ALTERNATE, NO_NEGATIVE_0, float_format};
use crate::unit::widen;

pub fn int_to_bytes(number: i64) -> Buffer<u8> {
    Buffer::from_slice(itoa::Buffer::new().format(number).as_bytes())
}

pub fn int_to_text(number: i64) -> Buffer<u32> {
    widen(itoa::Buffer::new().format(number).as_bytes())
}

pub fn int_in_base(word: i64, unsigned: bool, base: i64) -> Buffer<u8> {
    let is_negative = word < 0 && !unsigned;
    let mut rest = if is_negative { word.unsigned_abs() } else { word.cast_unsigned() };
    let mut digits = Buffer::new();
    while digits.is_empty() || rest != 0 {
        digits.push(b"0123456789abcdef"[(rest % base as u64) as usize]);
        rest /= base as u64;
    }
    digits.extend(is_negative.then_some(b'-'));
    digits.reverse();
    digits
}

/// `[[fill]align][sign][z][#][0][width][grouping][.precision][kind]`
#[derive(Default)]
struct Spec {
    fill: Option<u32>,
    align: Option<u8>,
    sign: Option<u8>,
    no_negative_zero: bool,
    alternate: bool,
    zero: bool,
    width: usize,
    grouping: Option<u8>,
    precision: Option<usize>,
    kind: Option<u8>,
}

fn take(rest: &mut &[u32], among: &[u8]) -> Option<u8> {
    let byte = u8::try_from(*rest.first()?).ok().filter(|byte| among.contains(byte))?;
    *rest = &rest[1..];
    Some(byte)
}

/// `None` if it is too large.
fn take_number(rest: &mut &[u32]) -> Option<usize> {
    std::iter::from_fn(|| take(rest, b"0123456789"))
        .try_fold(0_i32, |number, digit| number.checked_mul(10)?.checked_add((digit - b'0').into()))
        .map(|number| number as usize)
}

const ALIGNMENTS: &[u8] = b"<>=^";
const FLOAT_KINDS: &[u8] = b"eEfFgG%";

impl Spec {
    fn parse(mut text: &[u32]) -> Option<Spec> {
        let rest = &mut text;
        let mut spec = Spec::default();
        if rest.len() > 1 && take(&mut &rest[1..], ALIGNMENTS).is_some() {
            spec.fill = rest.split_off_first().copied();
        }
        spec.align = take(rest, ALIGNMENTS);
        spec.sign = take(rest, b"+- ");
        spec.no_negative_zero = take(rest, b"z").is_some();
        spec.alternate = take(rest, b"#").is_some();
        spec.zero = take(rest, b"0").is_some();
        spec.width = take_number(rest)?;
        spec.grouping = take(rest, b",_");
        if take(rest, b".").is_some() {
            take(&mut &**rest, b"0123456789")?;
            spec.precision = Some(take_number(rest)?);
        }
        spec.kind = take(rest, b"bcdnosxXeEfFgG%");
        rest.is_empty().then_some(spec)
    }

    fn kind_is_among(&self, kinds: &[u8]) -> bool {
        self.kind.is_some_and(|kind| kinds.contains(&kind))
    }

    fn fill(&self) -> u32 {
        self.fill.unwrap_or(if self.zero { '0' } else { ' ' }.into())
    }

    fn pad(&self, align: u8, prefix: &[u8], body: &[u32]) -> Buffer<u32> {
        let margin = self.width.saturating_sub(prefix.len() + body.len());
        let (before, between) = match align {
            b'>' => (margin, 0),
            b'^' => (margin / 2, 0),
            b'=' => (0, margin),
            _ => (0, 0),
        };
        let padding = |count| std::iter::repeat_n(self.fill(), count);
        padding(before)
            .chain(prefix.iter().map(|&byte| byte.into()))
            .chain(padding(between))
            .chain(body.iter().copied())
            .chain(padding(margin - before - between))
            .collect()
    }

    /// Lays out a number, whose first `whole` digits are grouped.
    fn number(&self, negative: bool, radix: &[u8], digits: &[u8], whole: usize) -> Buffer<u32> {
        let sign = if negative { Some(b'-') } else { self.sign.filter(|&sign| sign != b'-') };
        let prefix: Buffer<u8> = sign.into_iter().chain(radix.iter().copied()).collect();
        let align = self.align.unwrap_or(if self.zero { b'=' } else { b'>' });
        let Some(separator) = self.grouping.filter(|_| whole > 0) else {
            return self.pad(align, &prefix, &widen(digits));
        };
        let group = if self.kind_is_among(b"boxX") { 4 } else { 3 };
        // Zeros that pad a number are grouped with its digits.
        let least = match align == b'=' && self.fill() == u32::from(b'0') {
            true => self.width.saturating_sub(prefix.len()),
            false => 0,
        };
        let mut body: Buffer<u8> = digits[whole..].iter().rev().copied().collect();
        for (count, &digit) in digits[..whole].iter().rev().chain([b'0'].iter().cycle()).enumerate()
        {
            if count >= whole && body.len() >= least {
                break;
            }
            body.extend((count > 0 && count % group == 0).then_some(separator));
            body.push(digit);
        }
        body.reverse();
        self.pad(align, &prefix, &widen(&body))
    }

    fn float(&self, value: f64) -> Buffer<u32> {
        let mut flags = if self.alternate { ALTERNATE } else { 0 };
        flags |= if self.no_negative_zero { NO_NEGATIVE_0 } else { 0 };
        flags |= if self.kind.is_none() { ADD_DOT_0 } else { 0 };
        let (code, value) = match self.kind {
            None if self.precision.is_none() => (b'r', value),
            None | Some(b'n') => (b'g', value),
            Some(b'%') => (b'f', value * 100.0),
            Some(kind) => (kind, value),
        };
        let mut text = float_format(value, code.into(), self.precision.unwrap_or(6) as i64, flags);
        text.extend(self.kind.filter(|&kind| kind == b'%'));
        let digits = text.strip_prefix(b"-").unwrap_or(&text);
        let whole = digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.number(digits.len() < text.len(), b"", digits, whole)
    }
}

pub fn spec_suits_int(spec: &[u32]) -> bool {
    Spec::parse(spec).is_some_and(|spec| match spec.kind {
        _ if spec.kind_is_among(FLOAT_KINDS) => true,
        _ if spec.precision.is_some() || spec.no_negative_zero => false,
        Some(b's') => false,
        Some(b'c') => spec.grouping.is_none() && spec.sign.is_none() && !spec.alternate,
        Some(b'n') => spec.grouping.is_none(),
        None | Some(b'd') => true,
        Some(_) => spec.grouping != Some(b','),
    })
}

pub fn spec_suits_float(spec: &[u32]) -> bool {
    Spec::parse(spec).is_some_and(|spec| match spec.kind {
        Some(b'n') => spec.grouping.is_none(),
        kind => kind.is_none() || spec.kind_is_among(FLOAT_KINDS),
    })
}

pub fn spec_suits_text(spec: &[u32]) -> bool {
    Spec::parse(spec).is_some_and(|spec| {
        matches!(spec.kind, None | Some(b's'))
            && (spec.sign, spec.grouping) == (None, None)
            && !(spec.alternate || spec.no_negative_zero || spec.align == Some(b'='))
    })
}

/// A precision is the least number of digits, as in a `%` format.
pub fn format_int(word: i64, unsigned: bool, spec: &[u32]) -> Buffer<u32> {
    let spec = Spec::parse(spec).unwrap_or_default();
    let (base, radix): (i64, &[u8]) = match spec.kind {
        _ if spec.kind_is_among(FLOAT_KINDS) => {
            return spec.float(if unsigned { word.cast_unsigned() as f64 } else { word as f64 });
        }
        Some(b'c') => return spec.pad(spec.align.unwrap_or(b'>'), b"", &[word as u32]),
        Some(b'b') => (2, b"0b"),
        Some(b'o') => (8, b"0o"),
        Some(b'x') => (16, b"0x"),
        Some(b'X') => (16, b"0X"),
        _ => (10, b""),
    };
    let negative = word < 0 && !unsigned;
    let mut digits = int_in_base(if negative { word.wrapping_neg() } else { word }, true, base);
    digits.insert_many(0, (digits.len()..spec.precision.unwrap_or(0)).map(|_| b'0'));
    if spec.kind == Some(b'X') {
        digits.make_ascii_uppercase();
    }
    spec.number(negative, if spec.alternate { radix } else { b"" }, &digits, digits.len())
}

pub fn format_float(value: f64, spec: &[u32]) -> Buffer<u32> {
    Spec::parse(spec).unwrap_or_default().float(value)
}

pub fn format_text(text: &[u32], spec: &[u32]) -> Buffer<u32> {
    let spec = Spec::parse(spec).unwrap_or_default();
    let length = text.len().min(spec.precision.unwrap_or(usize::MAX));
    spec.pad(spec.align.unwrap_or(b'<'), b"", &text[..length])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::unit::{shown, text};

    #[test]
    fn specifications_mean_what_they_do_in_python() {
        for (number, spec, expected) in [
            (255, "#012b", "0b0011111111"),
            (-255, "*^#9x", "**-0xff**"),
            (1234, "08,", "0,001,234"),
            (0xFFFFF, "_X", "F_FFFF"),
            (i64::MIN, "+", "-9223372036854775808"),
            (5, ".1%", "500.0%"),
        ] {
            assert!(spec_suits_int(&text(spec)));
            assert_eq!(shown(&format_int(number, false, &text(spec))), expected);
        }
        assert_eq!(shown(&format_float(-1234.5, &text("=+12,.2f"))), "-   1,234.50");
        assert_eq!(shown(&format_text(&text("it's"), &text("é>5.2"))), "éééit");
    }

    #[test]
    fn unsuitable_specifications_are_refused() {
        for spec in [".2", "s", ",x", "dd", "99999999999"] {
            assert!(!spec_suits_int(&text(spec)), "{spec}");
        }
        assert!(!spec_suits_float(&text("d")) && !spec_suits_float(&text(".f")));
        assert!(!spec_suits_text(&text("+")));
    }
}
