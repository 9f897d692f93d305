//! Classes of characters, case, and quoting. Bytes follow ASCII's rules and text Unicode's.

use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::Buffer;
use crate::unit::{Unit, widen};

fn all<T: Unit>(string: &[T], in_ascii: fn(&char) -> bool, beyond: fn(char) -> bool) -> bool {
    let holds = |c: char| if c.is_ascii() || !T::IS_TEXT { in_ascii(&c) } else { beyond(c) };
    !string.is_empty() && string.iter().all(|unit| unit.character().is_some_and(holds))
}

fn is_letter(character: char) -> bool {
    character.general_category_group() == GeneralCategoryGroup::Letter
}

fn is_decimal(character: char) -> bool {
    character.general_category() == GeneralCategory::DecimalNumber
}

/// Unicode's `Numeric_Type=Digit`, such as superscripts.
fn is_other_digit(character: char) -> bool {
    matches!(u32::from(character),
        0xB2 | 0xB3 | 0xB9 | 0x1369..=0x1371 | 0x19DA | 0x2070 | 0x2074..=0x2079 | 0x2080..=0x2089
        | 0x2460..=0x2468 | 0x2474..=0x247C | 0x2488..=0x2490 | 0x24EA | 0x24F5..=0x24FD | 0x24FF
        | 0x2776..=0x277E | 0x2780..=0x2788 | 0x278A..=0x2792 | 0x10A40..=0x10A43
        | 0x10E60..=0x10E68 | 0x11052..=0x1105A | 0x1F100..=0x1F10A)
}

fn is_space<T: Unit>(unit: T) -> bool {
    unit.character().is_some_and(char::is_whitespace) || T::IS_TEXT && matches!(unit.code(), 28..32)
}

pub fn str_isalpha<T: Unit>(string: &[T]) -> bool {
    all(string, char::is_ascii_alphabetic, is_letter)
}

pub fn str_isalnum<T: Unit>(string: &[T]) -> bool {
    all(string, char::is_ascii_alphanumeric, |c| is_letter(c) || c.is_numeric())
}

pub fn str_isdecimal<T: Unit>(string: &[T]) -> bool {
    all(string, char::is_ascii_digit, is_decimal)
}

pub fn str_isdigit<T: Unit>(string: &[T]) -> bool {
    all(string, char::is_ascii_digit, |c| is_decimal(c) || is_other_digit(c))
}

pub fn str_isspace<T: Unit>(string: &[T]) -> bool {
    !string.is_empty() && string.iter().all(|&unit| is_space(unit))
}

pub fn str_isascii<T: Unit>(string: &[T]) -> bool {
    string.iter().fold(0, |bits, unit| bits | unit.code()) < 128
}

/// The place of a code point's general category in Unicode's list of them.
pub fn char_category(code: i64) -> i64 {
    let category = match u32::try_from(code).ok().and_then(char::from_u32) {
        Some(character) => character.general_category(),
        None if (0xD800..0xE000).contains(&code) => GeneralCategory::Surrogate,
        None => GeneralCategory::Unassigned,
    };
    category as i64
}

fn is_cased(character: char) -> bool {
    character.is_lowercase()
        || character.is_uppercase()
        || !character.is_ascii() && character.general_category() == GeneralCategory::TitlecaseLetter
}

fn has_only_case<T: Unit>(string: &[T], has_case: fn(char) -> bool) -> bool {
    let mut cased = string.iter().filter_map(|unit| unit.character()).filter(|&c| is_cased(c));
    cased.next().is_some_and(has_case) && cased.all(has_case)
}

pub fn str_islower<T: Unit>(string: &[T]) -> bool {
    has_only_case(string, char::is_lowercase)
}

pub fn str_isupper<T: Unit>(string: &[T]) -> bool {
    has_only_case(string, char::is_uppercase)
}

/// Whether each run of letters with a case has a capital first, and nowhere else.
pub fn str_istitle<T: Unit>(string: &[T]) -> bool {
    let cased = |unit: &T| unit.character().filter(|&character| is_cased(character));
    let mut words = string.split(|unit| cased(unit).is_none()).filter(|word| !word.is_empty());
    let is_small = |unit: &T| cased(unit).is_some_and(char::is_lowercase);
    let is_title = |word: &[T]| !is_small(&word[0]) && word[1..].iter().all(is_small);
    words.next().is_some_and(is_title) && words.all(is_title)
}

pub fn text_isidentifier(text: &[u32]) -> bool {
    let mut characters = text.iter().map(|unit| unit.character());
    characters.next().flatten().is_some_and(|it| it == '_' || unicode_ident::is_xid_start(it))
        && characters.all(|it| it.is_some_and(unicode_ident::is_xid_continue))
}

#[derive(Clone, Copy)]
enum Case {
    Lower,
    Upper,
    Title,
    Same,
}

/// Gives each character the case that `choose` picks for its position.
fn change_case<T: Unit>(string: &[T], choose: impl Fn(usize) -> Case) -> Buffer<T> {
    if !T::IS_TEXT || str_isascii(string) {
        let mut result = Buffer::from_slice(string);
        for (at, unit) in result.iter_mut().enumerate() {
            let byte = unit.code() as u8;
            *unit = T::from(match choose(at) {
                Case::Lower => byte.to_ascii_lowercase(),
                Case::Upper | Case::Title => byte.to_ascii_uppercase(),
                Case::Same => byte,
            });
        }
        return result;
    }
    let mut result = Buffer::with_capacity(string.len());
    for (at, &unit) in string.iter().enumerate() {
        let Some(character) = unit.character() else {
            result.push(unit);
            continue;
        };
        let mut push = |character: char| result.extend(T::try_from(character.into()).ok());
        match choose(at) {
            Case::Lower if character == 'Σ' && ends_word(string, at) => push('ς'),
            Case::Lower => character.to_lowercase().for_each(push),
            Case::Upper => character.to_uppercase().for_each(push),
            Case::Title => title_case(character, push),
            Case::Same => push(character),
        }
    }
    result
}

fn title_case(character: char, mut push: impl FnMut(char)) {
    match character {
        'Ǆ'..='ǆ' => push('ǅ'),
        'Ǉ'..='ǉ' => push('ǈ'),
        'Ǌ'..='ǌ' => push('ǋ'),
        'Ǳ'..='ǳ' => push('ǲ'),
        // Georgian has capitals, but does not start words with them.
        'ა'..='ჿ' => push(character),
        // A Greek iota below a letter stays there, where upper case makes a letter of it.
        'ᾀ'..='ᾯ' => char::from_u32(u32::from(character) | 8).into_iter().for_each(push),
        'ᾳ' | 'ᾼ' => push('ᾼ'),
        'ῃ' | 'ῌ' => push('ῌ'),
        'ῳ' | 'ῼ' => push('ῼ'),
        'ᾲ' | 'ᾴ' | 'ᾷ' | 'ῂ' | 'ῄ' | 'ῇ' | 'ῲ' | 'ῴ' | 'ῷ' => {
            character.to_uppercase().map(|it| if it == 'Ι' { '\u{345}' } else { it }).for_each(push)
        }
        'ŉ' => character.to_uppercase().for_each(push),
        _ => {
            let mut capitals = character.to_uppercase();
            capitals.next().into_iter().chain(capitals.flat_map(char::to_lowercase)).for_each(push);
        }
    }
}

/// The punctuation that does not end a word.
const WITHIN_WORDS: &str =
    "'.:·\u{387}\u{55f}\u{5f4}‘’\u{2024}\u{2027}\u{fe13}\u{fe52}\u{fe55}\u{ff07}\u{ff0e}\u{ff1a}";

/// Whether the nearest letter before the position has a case, and the nearest after it has none.
fn ends_word<T: Unit>(string: &[T], at: usize) -> bool {
    fn next_is_cased<'a, T: Unit>(units: impl Iterator<Item = &'a T>) -> bool {
        use GeneralCategory::*;
        let counts = |character: &char| {
            let category = character.general_category();
            !WITHIN_WORDS.contains(*character)
                && ![NonspacingMark, EnclosingMark, Format, ModifierLetter, ModifierSymbol]
                    .contains(&category)
        };
        units.map_while(|unit| unit.character()).find(counts).is_some_and(is_cased)
    }
    next_is_cased(string[..at].iter().rev()) && !next_is_cased(string[at + 1..].iter())
}

pub fn str_lower<T: Unit>(string: &[T]) -> Buffer<T> {
    change_case(string, |_| Case::Lower)
}

pub fn str_upper<T: Unit>(string: &[T]) -> Buffer<T> {
    change_case(string, |_| Case::Upper)
}

pub fn str_swapcase<T: Unit>(string: &[T]) -> Buffer<T> {
    change_case(string, |at| match string[at].character() {
        Some(character) if character.is_lowercase() => Case::Upper,
        Some(character) if character.is_uppercase() => Case::Lower,
        _ => Case::Same,
    })
}

pub fn str_capitalize<T: Unit>(string: &[T]) -> Buffer<T> {
    change_case(string, |at| if at == 0 { Case::Title } else { Case::Lower })
}

pub fn str_title<T: Unit>(string: &[T]) -> Buffer<T> {
    let continues_word = |at: usize| at > 0 && string[at - 1].character().is_some_and(is_cased);
    change_case(string, |at| if continues_word(at) { Case::Lower } else { Case::Title })
}

fn escape<T: Unit>(code: u32) -> Buffer<T> {
    let escape = match code {
        0..=0xFF => format!("\\x{code:02x}"),
        0x100..=0xFFFF => format!("\\u{code:04x}"),
        _ => format!("\\U{code:08x}"),
    };
    widen(escape.as_bytes())
}

fn is_printable(character: char) -> bool {
    use GeneralCategoryGroup::{Other, Separator};
    !matches!(character.general_category_group(), Other | Separator)
}

/// The string as a literal, without a prefix.
pub fn str_repr<T: Unit>(string: &[T], only_ascii: bool) -> Buffer<T> {
    let has = |quote: u8| string.contains(&T::from(quote));
    let quote = if has(b'\'') && !has(b'"') { b'"' } else { b'\'' };
    let mut result: Buffer<T> = widen(&[quote]);
    for &unit in string {
        let mut backslash = |letter: u8| result.extend([b'\\', letter].map(T::from));
        match u8::try_from(unit.code()) {
            Ok(b'\n') => backslash(b'n'),
            Ok(b'\r') => backslash(b'r'),
            Ok(b'\t') => backslash(b't'),
            Ok(byte) if byte == quote || byte == b'\\' => backslash(byte),
            Ok(b' '..=b'~') => result.push(unit),
            _ if T::IS_TEXT && !only_ascii && unit.character().is_some_and(is_printable) => {
                result.push(unit)
            }
            _ => result.extend(escape::<T>(unit.code())),
        }
    }
    result.push(quote.into());
    result
}

/// The text with escapes for all that is not ASCII.
pub fn text_escape(text: &[u32]) -> Buffer<u32> {
    let spelled = |&code: &u32| if code < 128 { Buffer::from_slice(&[code]) } else { escape(code) };
    text.iter().flat_map(spelled).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::unit::{shown, text};

    #[test]
    fn case_follows_unicode_in_text_and_ascii_in_bytes() {
        assert_eq!(shown(&str_upper(&text("straße"))), "STRASSE");
        assert_eq!(shown(&str_lower(&text("ΣΟΦΟΣ Σ"))), "σοφος σ");
        assert_eq!(shown(&str_title(&text("ǆa ßx o'k"))), "ǅa Ssx O'K");
        assert_eq!(&str_upper(b"a\xe9")[..], b"A\xe9");
        assert!(str_isalpha(&text("é")) && !str_isalpha(b"\xe9"));
        assert!(str_isdigit(&text("²")) && !str_isdecimal(&text("²")));
    }

    #[test]
    fn repr_picks_its_quotes_and_escapes() {
        assert_eq!(shown(&str_repr(&text("it's é\u{a0}\n"), false)), r#""it's é\xa0\n""#);
        assert_eq!(shown(&str_repr(&text("'\"😀"), true)), r#"'\'"\U0001f600'"#);
    }
}
