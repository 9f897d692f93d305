//! Comparing, hashing and searching strings. Text is searched as the bytes that it is stored in.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hasher};

use bytemuck::cast_slice;
use memchr::memmem;

use crate::Buffer;
use crate::unit::Unit;

/// Up to this many items, a plain loop beats setting up a vectorised search.
const SHORT: usize = 16;

/// Most strings are short or differ early, which is settled here sooner than a call would return.
#[inline]
fn compare<T: Unit>(left: &[T], right: &[T]) -> Ordering {
    match left.iter().zip(right).take(SHORT).find(|(left, right)| left != right) {
        Some((left, right)) => left.cmp(right),
        None if left.len().min(right.len()) <= SHORT => left.len().cmp(&right.len()),
        None => left.cmp(right),
    }
}

#[inline]
pub fn str_eq<T: Unit>(left: &[T], right: &[T]) -> bool {
    /// Compares the first and the last bytes, which are all of them.
    fn ends<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        left.first_chunk::<N>() == right.first_chunk()
            && left.last_chunk::<N>() == right.last_chunk()
    }
    let (left, right): (&[u8], &[u8]) = (cast_slice(left), cast_slice(right));
    match left.len() {
        length if length != right.len() => false,
        0..2 => ends::<1>(left, right),
        2..4 => ends::<2>(left, right),
        4..8 => ends::<4>(left, right),
        8..=16 => ends::<8>(left, right),
        _ => left == right,
    }
}

#[inline]
fn starts_with<T: Unit>(string: &[T], prefix: &[T]) -> bool {
    string.get(..prefix.len()).is_some_and(|start| str_eq(start, prefix))
}

pub fn str_compare<T: Unit>(left: &[T], right: &[T]) -> i64 {
    compare(left, right) as i64
}

pub fn str_hash<T: Unit>(string: &[T]) -> i64 {
    let mut hasher = foldhash::fast::FixedState::default().build_hasher();
    hasher.write(cast_slice(string));
    hasher.finish().cast_signed()
}

/// Python 2's hash of a string, which programs can observe through `compute_hash`.
pub fn str_stable_hash<T: Unit>(string: &[T]) -> i64 {
    let Some(first) = string.first() else { return -1 };
    let step = |hash: i64, unit: &T| hash.wrapping_mul(1_000_003) ^ i64::from(unit.code());
    string.iter().fold(i64::from(first.code()) << 7, step) ^ string.len() as i64
}

pub fn str_has_at<T: Unit>(string: &[T], needle: &[T], at: i64) -> bool {
    string.get(at as usize..).is_some_and(|rest| starts_with(rest, needle))
}

/// The word at an index, or zero past the last whole one.
pub fn bytes_word(bytes: &[u8], index: i64) -> i64 {
    bytes.as_chunks().0.get(index as usize).map_or(0, |&word| i64::from_le_bytes(word))
}

/// The first match that starts on an item.
fn first_aligned<T: Unit>(string: &[T], find: impl Fn(&[u8]) -> Option<usize>) -> Option<usize> {
    let bytes: &[u8] = cast_slice(string);
    let mut from = 0;
    loop {
        let at = from + find(&bytes[from..])?;
        if at % size_of::<T>() == 0 {
            return Some(at / size_of::<T>());
        }
        from = at + 1;
    }
}

/// Searches up to [`SHORT`] bytes a word at a time, so that no branch depends on where it stops.
#[inline(always)]
fn find_in_short(bytes: &[u8], sought: u8) -> Option<usize> {
    const ONES: u64 = u64::MAX / 0xff;
    let in_word = |word: u64| {
        let differences = word ^ (ONES * u64::from(sought));
        let zeroes = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        (zeroes != 0).then_some(zeroes.trailing_zeros() as usize / 8)
    };
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let in_last = || Some(bytes.len() - 8 + in_word(u64::from_le_bytes(last))?);
        in_word(u64::from_le_bytes(first)).or_else(in_last)
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let [first, last] = [first, last].map(|half| u64::from(u32::from_le_bytes(half)));
        in_word(first | last << (8 * (bytes.len() - 4))).filter(|&at| at < bytes.len())
    } else {
        bytes.iter().position(|&byte| byte == sought)
    }
}

#[inline(always)]
fn find_unit<T: Unit>(string: &[T], sought: T) -> Option<usize> {
    match (string.len() <= SHORT, T::IS_TEXT) {
        (true, false) => find_in_short(cast_slice(string), sought.code() as u8),
        (true, true) => string.iter().position(|&unit| unit == sought),
        (false, _) => find_unit_in_long(string, sought),
    }
}

#[inline(never)]
fn find_unit_in_long<T: Unit>(string: &[T], sought: T) -> Option<usize> {
    let (head, rest) = string.split_at(SHORT);
    find_unit(head, sought).or_else(|| {
        let found = match T::IS_TEXT {
            false => memchr::memchr(sought.code() as u8, cast_slice(rest)),
            // Testing a whole chunk at once, with no early exit, is vectorised.
            true => rest
                .chunks(SHORT)
                .position(|chunk| chunk.iter().fold(false, |any, &unit| any | (unit == sought)))
                .and_then(|at| Some(at * SHORT + find_unit(rest.chunks(SHORT).nth(at)?, sought)?)),
        };
        Some(SHORT + found?)
    })
}

#[inline(always)]
fn find<T: Unit>(string: &[T], needle: &[T]) -> Option<usize> {
    if string.len() > SHORT {
        return find_in_long(string, needle);
    }
    let Some((&first, tail)) = needle.split_first() else { return Some(0) };
    let mut rest = string;
    while let Some((&unit, after)) = rest.split_first()
        && after.len() >= tail.len()
    {
        if unit == first && after.iter().zip(tail).all(|(left, right)| left == right) {
            return Some(string.len() - rest.len());
        }
        rest = after;
    }
    None
}

#[inline(never)]
fn find_in_long<T: Unit>(string: &[T], needle: &[T]) -> Option<usize> {
    let Some((&first, tail)) = needle.split_first() else { return Some(0) };
    // A searcher takes time to build, so a few likely places are tried without one.
    let mut from = 0;
    for _ in 0..SHORT {
        let at = from + find_unit(&string[from..], first)?;
        let rest = &string[at + 1..];
        if starts_with(rest, tail) {
            return Some(at);
        }
        from = at + 1;
    }
    Some(from + find_far(&string[from..], needle)?)
}

#[inline(never)]
fn find_far<T: Unit>(string: &[T], needle: &[T]) -> Option<usize> {
    let finder = memmem::Finder::new(cast_slice::<T, u8>(needle));
    first_aligned(string, |bytes| finder.find(bytes))
}

fn rfind<T: Unit>(string: &[T], needle: &[T]) -> Option<usize> {
    let (mut bytes, needle): (&[u8], &[u8]) = (cast_slice(string), cast_slice(needle));
    loop {
        let at = memmem::rfind(bytes, needle)?;
        if at % size_of::<T>() == 0 {
            return Some(at / size_of::<T>());
        }
        bytes = &bytes[..at + needle.len() - 1];
    }
}

/// Where the needle occurs, without overlaps.
fn occurrences<T: Unit>(string: &[T], needle: &[T]) -> impl Iterator<Item = usize> {
    let finder = (needle.len() > 1 && string.len() > SHORT * SHORT)
        .then(|| memmem::Finder::new(cast_slice::<T, u8>(needle)));
    let mut from = 0;
    std::iter::from_fn(move || {
        let rest = string.get(from..)?;
        let at = from
            + match &finder {
                Some(finder) => first_aligned(rest, |bytes| finder.find(bytes))?,
                None => find(rest, needle)?,
            };
        from = at + needle.len().max(1);
        Some(at)
    })
}

#[inline(always)]
fn within<T>(
    string: &[T],
    start: i64,
    stop: i64,
    search: impl FnOnce(&[T]) -> Option<usize>,
) -> i64 {
    string.get(start as usize..stop as usize).and_then(search).map_or(-1, |at| start + at as i64)
}

pub fn str_find<T: Unit>(string: &[T], needle: &[T], start: i64, stop: i64) -> i64 {
    within(string, start, stop, |part| find(part, needle))
}

pub fn str_rfind<T: Unit>(string: &[T], needle: &[T], start: i64, stop: i64) -> i64 {
    match needle {
        [unit] => str_rfind_char(string, unit.code().into(), start, stop),
        _ => within(string, start, stop, |part| rfind(part, needle)),
    }
}

pub fn str_count<T: Unit>(string: &[T], needle: &[T], start: i64, stop: i64) -> i64 {
    match (needle, string.get(start as usize..stop as usize)) {
        ([unit], _) => str_count_char(string, unit.code().into(), start, stop),
        (_, Some(part)) => occurrences(part, needle).count() as i64,
        (_, None) => 0,
    }
}

pub fn str_find_char<T: Unit>(string: &[T], code: i64, start: i64, stop: i64) -> i64 {
    within(string, start, stop, |part| find_unit(part, T::try_from(code as u32).ok()?))
}

pub fn str_rfind_char<T: Unit>(string: &[T], code: i64, start: i64, stop: i64) -> i64 {
    within(string, start, stop, |part| match T::IS_TEXT {
        false => memchr::memrchr(code as u8, cast_slice(part)),
        true => part.iter().rposition(|unit| unit.code() == code as u32),
    })
}

pub fn str_count_char<T: Unit>(string: &[T], code: i64, start: i64, stop: i64) -> i64 {
    let part = string.get(start as usize..stop as usize).unwrap_or_default();
    let count = match T::IS_TEXT {
        false => memchr::memchr_iter(code as u8, cast_slice(part)).count(),
        true => part.iter().filter(|unit| unit.code() == code as u32).count(),
    };
    count as i64
}

/// Where the line that has this position ends.
pub fn str_line_end<T: Unit>(string: &[T], start: i64) -> i64 {
    let rest = &string[start as usize..];
    let ends_text = |unit: &T| matches!(unit.code(), 10..=13 | 28..=30 | 0x85 | 0x2028 | 0x2029);
    let end = match T::IS_TEXT {
        false => memchr::memchr2(b'\n', b'\r', cast_slice(rest)),
        true => rest.iter().position(ends_text),
    };
    start + end.unwrap_or(rest.len()) as i64
}

/// A negative limit is none.
pub fn str_replace<T: Unit>(string: &[T], old: &[T], new: &[T], limit: i64) -> Buffer<T> {
    if let (&[old], &[new], ..0) = (old, new, limit) {
        let mut result = Buffer::from_slice(string);
        result.iter_mut().for_each(|unit| *unit = if *unit == old { new } else { *unit });
        return result;
    }
    let mut result = Vec::with_capacity(string.len());
    let mut copied = 0;
    for at in occurrences(string, old).take(limit as usize) {
        result.extend_from_slice(&string[copied..at]);
        result.extend_from_slice(new);
        copied = at + old.len();
    }
    result.extend_from_slice(&string[copied..]);
    result.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_agree_with_trying_every_position() {
        let mut seed = 1_u32;
        let mut random = |limit: u32| {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (seed >> 16) % limit
        };
        for _ in 0..2000 {
            // These code points also match each other a byte out of step.
            let mut string = |longest| -> Vec<u32> {
                (0..random(longest)).map(|_| [0, 1, 0x100, 0x10000][random(4) as usize]).collect()
            };
            let (string, needle) = (string(400), string(6));
            let stop = string.len() as i64;
            let places = || (0..=stop).filter(|&at| string[at as usize..].starts_with(&needle));
            assert_eq!(str_find(&string, &needle, 0, stop), places().next().unwrap_or(-1));
            assert_eq!(str_rfind(&string, &needle, 0, stop), places().next_back().unwrap_or(-1));
            let mut apart: Vec<i64> = places().collect();
            apart.dedup_by(|later, kept| *later < *kept + needle.len() as i64);
            assert_eq!(str_count(&string, &needle, 0, stop), apart.len() as i64);
        }
    }

    #[test]
    fn a_byte_is_found_at_each_place_of_each_length() {
        for (length, sought) in (0..40).flat_map(|length| [0, 1, 0x80, 0xff].map(|it| (length, it)))
        {
            for place in 0..=length {
                let byte =
                    |at| if at >= place && (at - place) % 3 == 0 { sought } else { sought ^ 1 };
                let bytes: Vec<u8> = (0..length).map(byte).collect();
                assert_eq!(find_unit(&bytes, sought), (place < length).then_some(place));
            }
        }
    }

    #[test]
    fn the_empty_string_is_everywhere_but_past_the_end() {
        assert_eq!(&str_replace(b"ab", b"", b"-", -1)[..], b"-a-b-");
        assert_eq!(&str_replace(b"ab", b"", b"-", 2)[..], b"-a-b");
        assert_eq!(str_find(b"ab", b"", 2, 2), 2);
        assert_eq!(str_find(b"ab", b"", 3, 2), -1);
    }
}
