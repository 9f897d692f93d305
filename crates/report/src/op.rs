//! An operation of a compiled trace, and what its text says.

use std::rc::Rc;

use keelback_profile::{Note, SourceId};

pub struct Op {
    pub text: Box<str>,
    pub source: SourceId,
    pub note: Note,
    pub other: SourceId,
    pub field: Box<str>,
    pub guest: Option<Rc<str>>,
    pub runs: u64,
}

impl Op {
    /// The text without its result and its exit's values.
    fn operation(&self) -> &str {
        let is_result = |start: &str| start.starts_with('v') && start.len() < 24;
        let text =
            self.text.split_once(" = ").filter(|it| is_result(it.0)).map_or(&*self.text, |it| it.1);
        if self.is_guard() { text.rsplit_once(" [").map_or(text, |it| it.0) } else { text }
    }

    pub fn name(&self) -> &str {
        self.operation().split(' ').next().unwrap_or_default()
    }

    pub fn is_guard(&self) -> bool {
        self.text.starts_with("guard_") || self.text.contains(" = checked_")
    }

    /// Whether it allocates an object that the optimiser had hoped not to.
    pub fn was_virtual(&self) -> bool {
        self.note == Note::Escapes
    }

    pub fn loads_from_dictionary(&self) -> bool {
        self.name() == "get_field" && self.parts().0.starts_with("dicts.")
    }

    /// The type, field or function that it names, and its operands.
    pub fn parts(&self) -> (&str, Vec<&str>) {
        let is_operand = |word: &str| {
            let digits = word.trim_start_matches(['v', '&', '-']);
            word == "null"
                || digits.starts_with(|it: char| it.is_ascii_digit())
                    && !word.contains([' ', ']', ')'])
        };
        let mut subject = &self.operation()[self.name().len()..];
        let mut operands = Vec::new();
        while let Some((rest, word)) = subject.rsplit_once(' ').filter(|it| is_operand(it.1)) {
            operands.insert(0, word);
            subject = rest.strip_suffix(',').unwrap_or(rest);
            if subject.len() == rest.len() {
                break;
            }
        }
        (subject.trim(), operands)
    }
}
