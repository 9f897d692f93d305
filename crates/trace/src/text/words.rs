//! Reads text a line at a time, and a line a word at a time.

use keelback_ir::ParseError;

const MARKS: &[char] = &[':', '=', '[', ']', '|', '(', ')', '{', '}', '@', '&'];

/// The rest of a line. Each mark is a word, and a comma is a space.
#[derive(Clone, Copy)]
pub struct Words<'a>(&'a str);

pub fn each_line<'a>(
    text: &'a str,
    mut read: impl FnMut(&mut Words<'a>) -> Result<(), String>,
) -> Result<(), ParseError> {
    for (index, line) in text.lines().enumerate() {
        let mut words = Words(line.split("//").next().unwrap_or_default());
        if words.peek().is_some() {
            let outcome = read(&mut words).and_then(|()| match words.peek() {
                Some(word) => Err(format!("unexpected `{word}`")),
                None => Ok(()),
            });
            outcome.map_err(|message| ParseError { line: index + 1, message })?;
        }
    }
    Ok(())
}

impl<'a> Words<'a> {
    pub fn next(&mut self) -> Result<&'a str, String> {
        let is_space = |it: char| it.is_whitespace() || it == ',';
        let rest = self.0.trim_start_matches(is_space);
        if rest.is_empty() {
            return Err("the line ends early".into());
        }
        let end = match rest.starts_with(MARKS) {
            true => 1,
            false => rest.find(|it| is_space(it) || MARKS.contains(&it)).unwrap_or(rest.len()),
        };
        self.0 = &rest[end..];
        Ok(&rest[..end])
    }

    pub fn peek(mut self) -> Option<&'a str> {
        self.next().ok()
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.peek() == Some(word) && self.next().is_ok()
    }

    pub fn expect(&mut self, word: &str) -> Result<(), String> {
        if self.eat(word) { Ok(()) } else { Err(format!("expected `{word}`")) }
    }

    /// The words between parentheses, each as `read` takes it.
    pub fn list<T>(
        &mut self,
        read: impl Fn(&'a str) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            items.push(read(self.next()?)?);
        }
        Ok(items)
    }
}
