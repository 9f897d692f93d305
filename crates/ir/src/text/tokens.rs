//! Splits a line into tokens, and reads them from left to right. The text formats of the IR and of
//! traces share it.

use super::{Flag, ParseError, meaning};

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// An identifier or a quoted string. `copy` is the number after `'`, or zero.
    Name {
        text: Vec<u8>,
        quoted: bool,
        copy: u32,
    },
    Int(i64),
    Float(u64),
    Mark(char),
}

/// A name as written, which means one entity.
pub type Key = (String, u32);

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub(super) fn tokenize(line: &str) -> Result<Vec<Token>, String> {
    let mut tokens = Vec::new();
    let mut rest = line.trim_start();
    while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
        if let Some(after) = rest.strip_prefix("->") {
            tokens.push(Token::Mark('>'));
            rest = after;
        } else if first == '-' || first.is_ascii_digit() {
            let word = take(&mut rest, |byte| is_name_byte(byte) || b"-.".contains(&byte));
            tokens.push(number(word).ok_or_else(|| format!("`{word}` is not a number"))?);
        } else if first == '"' || first.is_ascii_alphabetic() || first == '_' {
            // Only the names of functions have dots in them.
            let dotted = tokens.last() == Some(&Token::Mark('@'));
            let text = match first {
                '"' => unquote(&mut rest).ok_or("malformed string")?,
                _ => take(&mut rest, |byte| is_name_byte(byte) || dotted && byte == b'.').into(),
            };
            let mut copy = 0;
            if let Some(after) = rest.strip_prefix('\'') {
                rest = after;
                let digits = take(&mut rest, |byte| byte.is_ascii_digit());
                copy = digits.parse().map_err(|_| "expected a number after `'`")?;
            }
            tokens.push(Token::Name { text, quoted: first == '"', copy });
        } else {
            tokens.push(Token::Mark(first));
            rest = &rest[first.len_utf8()..];
        }
        rest = rest.trim_start();
    }
    Ok(tokens)
}

fn take<'a>(rest: &mut &'a str, accept: impl Fn(u8) -> bool) -> &'a str {
    let (word, after) = rest.split_at(rest.bytes().take_while(|&byte| accept(byte)).count());
    *rest = after;
    word
}

/// `0f` and hex digits give a float by its bits, as infinities and NaNs need.
fn number(word: &str) -> Option<Token> {
    if let Some(digits) = word.strip_prefix("0f") {
        return u64::from_str_radix(digits, 16).ok().map(Token::Float);
    }
    if let Some(digits) = word.strip_prefix("0x") {
        return u64::from_str_radix(digits, 16).ok().map(|bits| Token::Int(bits.cast_signed()));
    }
    if word.contains(['.', 'e']) {
        return word.parse().ok().map(|value: f64| Token::Float(value.to_bits()));
    }
    word.parse().ok().map(Token::Int)
}

/// The inverse of `escape_ascii`.
fn unquote(rest: &mut &str) -> Option<Vec<u8>> {
    let mut bytes = rest.bytes().skip(1).enumerate();
    let mut text = Vec::new();
    loop {
        text.push(match bytes.next()? {
            (index, b'"') => {
                *rest = &rest[index + 2..];
                return Some(text);
            }
            (_, b'\\') => match bytes.next()?.1 {
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                b'x' => {
                    let mut digit = || char::from(bytes.next()?.1).to_digit(16);
                    (digit()? * 16 + digit()?) as u8
                }
                other => other,
            },
            (_, other) => other,
        });
    }
}

/// Gives `read` each line that has tokens, and fails if it leaves some.
pub fn each_line(
    text: &str,
    mut read: impl FnMut(&mut Cursor) -> Result<(), ParseError>,
) -> Result<(), ParseError> {
    for (number, text) in (1..).zip(text.lines()) {
        let tokens = tokenize(text).map_err(|message| ParseError { line: number, message })?;
        if !tokens.is_empty() {
            let mut line = Cursor { number, tokens: &tokens, scope: () };
            read(&mut line)?;
            line.end()?;
        }
    }
    Ok(())
}

/// The rest of a line. The scope is what a parser needs to know what its names mean.
#[derive(Clone, Copy)]
pub struct Cursor<'a, Scope = ()> {
    pub number: usize,
    pub tokens: &'a [Token],
    pub scope: Scope,
}

impl<'a, Scope> Cursor<'a, Scope> {
    pub fn error(&self, message: String) -> ParseError {
        ParseError { line: self.number, message }
    }

    pub fn expected<T>(&self, what: &str) -> Result<T, ParseError> {
        Err(self.error(format!("expected {what}")))
    }

    /// Takes the next token if `accept` makes something of it.
    pub fn take<T>(&mut self, accept: impl FnOnce(&'a Token) -> Option<T>) -> Option<T> {
        let (first, rest) = self.tokens.split_first()?;
        accept(first).inspect(|_| self.tokens = rest)
    }

    pub fn take_word<T>(&mut self, accept: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        self.take(|token| match token {
            Token::Name { text, quoted: false, copy: 0 } => accept(str::from_utf8(text).ok()?),
            _ => None,
        })
    }

    pub fn word(&mut self) -> Result<&'a str, ParseError> {
        self.take_word(Some).map_or_else(|| self.expected("a word"), Ok)
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.take_word(|next| (next == word).then_some(())).is_some()
    }

    pub fn one_of<T: Copy>(&mut self, words: &[(&str, T)]) -> Option<T> {
        self.take_word(|word| meaning(words, word))
    }

    pub fn flag<T>(&mut self, flags: &[Flag<T>], target: &mut T) -> bool {
        self.one_of(flags).map(|flag| *flag(target) = true).is_some()
    }

    pub fn eat(&mut self, mark: char) -> bool {
        self.take(|token| (*token == Token::Mark(mark)).then_some(())).is_some()
    }

    pub fn expect(&mut self, mark: char) -> Result<(), ParseError> {
        if self.eat(mark) { Ok(()) } else { self.expected(&format!("`{mark}`")) }
    }

    pub fn key(&mut self) -> Result<Key, ParseError> {
        let key = self.take(|token| match token {
            Token::Name { text, copy, .. } => Some((String::from_utf8_lossy(text).into(), *copy)),
            _ => None,
        });
        key.map_or_else(|| self.expected("a name"), Ok)
    }

    pub fn name(&mut self) -> Result<String, ParseError> {
        Ok(self.key()?.0)
    }

    pub fn bytes(&mut self) -> Result<Vec<u8>, ParseError> {
        let bytes = self.take(|token| match token {
            Token::Name { text, quoted: true, .. } => Some(text.clone()),
            _ => None,
        });
        bytes.map_or_else(|| self.expected("a string"), Ok)
    }

    /// Items with commas between them, up to and including `close`.
    pub fn list<T>(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Result<T, ParseError>,
    ) -> Result<Vec<T>, ParseError> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn end(&self) -> Result<(), ParseError> {
        if self.tokens.is_empty() { Ok(()) } else { self.expected("the end of the line") }
    }
}
