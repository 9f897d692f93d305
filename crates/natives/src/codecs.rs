//! ASCII, Latin-1 and UTF-8, each known by its highest code point, with Python's error handlers.

use crate::Buffer;
use crate::unit::widen;

const LATIN_1: i64 = 0xFF;
const SURROGATES: std::ops::RangeInclusive<u32> = 0xD800..=0xDFFF;
/// `surrogateescape` keeps a byte that it cannot decode as this plus the byte.
const ESCAPED: u32 = 0xDC00;

/// Passes the bytes to `emit`. It gives `None` at a character that the handler cannot deal with.
fn encode_with(
    text: &[u32],
    highest: i64,
    handler: &[u8],
    mut emit: impl FnMut(&[u8]),
) -> Option<()> {
    let is_utf8 = highest > LATIN_1;
    for &code in text {
        match (char::from_u32(code), handler) {
            _ if code < 0x80 || !is_utf8 && i64::from(code) <= highest => emit(&[code as u8]),
            (Some(character), _) if is_utf8 => emit(character.encode_utf8(&mut [0; 4]).as_bytes()),
            (_, b"ignore") => {}
            (_, b"replace") => emit(b"?"),
            (_, b"surrogateescape") if (ESCAPED + 0x80..=ESCAPED + 0xFF).contains(&code) => {
                emit(&[code as u8])
            }
            (_, b"surrogatepass") if is_utf8 && SURROGATES.contains(&code) => {
                emit(&[0xED, 0x80 | (code >> 6) as u8 & 0x3F, 0x80 | code as u8 & 0x3F])
            }
            _ => return None,
        }
    }
    Some(())
}

/// Whether each character is its own byte.
fn is_narrow(text: &[u32], highest: i64) -> bool {
    text.iter().fold(0, |bits, code| bits | code) <= if highest == LATIN_1 { 0xFF } else { 0x7F }
}

pub fn can_encode(text: &[u32], highest: i64, handler: &[u8]) -> bool {
    is_narrow(text, highest) || encode_with(text, highest, handler, |_| {}).is_some()
}

pub fn encode(text: &[u32], highest: i64, handler: &[u8]) -> Buffer<u8> {
    if is_narrow(text, highest) {
        return text.iter().map(|&code| code as u8).collect();
    }
    let mut result = Buffer::with_capacity(text.len());
    encode_with(text, highest, handler, |bytes| result.extend(bytes.iter().copied()));
    result
}

/// The valid text at the start of some bytes, and the length of the error that follows it.
fn valid_prefix(bytes: &[u8], highest: i64) -> Option<(&str, usize)> {
    let length = match highest > LATIN_1 {
        true => bytes.len(),
        false => bytes.iter().position(|byte| !byte.is_ascii()).map_or(bytes.len(), |at| at + 1),
    };
    bytes[..length].utf8_chunks().next().map(|chunk| (chunk.valid(), chunk.invalid().len()))
}

fn decode_with(
    mut bytes: &[u8],
    highest: i64,
    handler: &[u8],
    mut emit: impl FnMut(u32),
) -> Option<()> {
    while let Some((valid, mut invalid)) = valid_prefix(bytes, highest) {
        valid.chars().for_each(|character| emit(character.into()));
        bytes = &bytes[valid.len()..];
        match (bytes, handler) {
            ([], _) | (_, b"ignore") => {}
            (_, b"replace") => emit(char::REPLACEMENT_CHARACTER.into()),
            (_, b"surrogateescape") => {
                bytes[..invalid].iter().for_each(|&byte| emit(ESCAPED + u32::from(byte)))
            }
            (&[0xED, high @ 0xA0..=0xBF, low @ 0x80..=0xBF, ..], b"surrogatepass")
                if highest > LATIN_1 =>
            {
                emit(0xD000 | u32::from(high & 0x3F) << 6 | u32::from(low & 0x3F));
                invalid = 3;
            }
            _ => return None,
        }
        bytes = &bytes[invalid..];
    }
    Some(())
}

pub fn can_decode(bytes: &[u8], highest: i64, handler: &[u8]) -> bool {
    highest == LATIN_1 || bytes.is_ascii() || decode_with(bytes, highest, handler, |_| {}).is_some()
}

pub fn decode(bytes: &[u8], highest: i64, handler: &[u8]) -> Buffer<u32> {
    if highest == LATIN_1 || bytes.is_ascii() {
        return widen(bytes);
    }
    let mut result = Buffer::with_capacity(bytes.len());
    decode_with(bytes, highest, handler, |code| result.push(code));
    result
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::unit::shown;

    const UTF_8: i64 = 0x10FFFF;

    #[test]
    fn handlers_deal_with_bad_bytes() {
        let bytes = b"a\xe2\x82b\xc3\xa9\xff";
        assert!(!can_decode(bytes, UTF_8, b"strict"));
        assert_eq!(shown(&decode(bytes, UTF_8, b"replace")), "a\u{fffd}bé\u{fffd}");
        assert_eq!(shown(&decode(bytes, 0x7F, b"ignore")), "ab");
        let escaped = decode(bytes, UTF_8, b"surrogateescape");
        assert_eq!(&encode(&escaped, UTF_8, b"surrogateescape")[..], bytes);
    }

    #[test]
    fn surrogates_pass_only_on_request() {
        assert!(!can_encode(&[0xD800], UTF_8, b"strict"));
        let bytes = encode(&[0xDBFF], UTF_8, b"surrogatepass");
        assert_eq!(&decode(&bytes, UTF_8, b"surrogatepass")[..], [0xDBFF]);
    }
}
