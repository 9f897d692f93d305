//! A program's text, with the parts marked that can be replaced by something simpler.

use std::collections::HashSet;

const OPEN: char = '\u{1}';
const MIDDLE: char = '\u{2}';
const CLOSE: char = '\u{3}';

const DEFINITIONS: &str = include_str!("python/definitions.py");
pub(crate) const SUPPORT: &str = include_str!("python/support.py");
pub(crate) const IMPORT: &str = "# coding: utf-8\nfrom support import *\n";

/// Marks `text` as a part that `simpler` may replace.
pub(crate) fn part(simpler: &str, text: &str) -> String {
    if simpler == text { text.into() } else { format!("{OPEN}{simpler}{MIDDLE}{text}{CLOSE}") }
}

#[derive(Clone)]
pub struct Program {
    pub seed: u64,
    pub(crate) marked: String,
}

impl Program {
    /// A module that defines `run()`, and relies on the names of the support module.
    pub(crate) fn text(&self) -> String {
        with_definitions(self.own_text())
    }

    fn own_text(&self) -> String {
        let mut pieces = self.marked.split(OPEN);
        let start = pieces.next().unwrap_or_default().to_owned();
        let kept = pieces.filter_map(|piece| Some(piece.split_once(MIDDLE)?.1));
        kept.fold(start, |text, piece| text + piece).replace(CLOSE, "")
    }

    /// A target that needs no other file, and runs on Python too.
    pub fn standalone(&self) -> String {
        let main = "def main(argv):\n    world.start(len(argv))\n    run()\n    return 0\n";
        format!(
            "{SUPPORT}\n\n{}\n\n{main}\n\nif __name__ == \"__main__\":\n    main([0])\n",
            self.text()
        )
    }

    /// Replaces one part after another, outermost first, keeping each change that `still_fails`.
    pub fn shrink(mut self, mut still_fails: impl FnMut(&Program) -> bool) -> Program {
        loop {
            let length = self.marked.len();
            let mut from = 0;
            while let Some(start) = self.marked[from..].find(OPEN).map(|offset| from + offset) {
                let simpler = self.simplified_at(start);
                if still_fails(&simpler) {
                    self = simpler;
                } else {
                    from = start + 1;
                }
            }
            if self.marked.len() == length {
                return self;
            }
        }
    }

    fn simplified_at(&self, start: usize) -> Program {
        let (simpler, rest) = self.marked[start + 1..].split_once(MIDDLE).expect("parts are whole");
        let mut depth = 1;
        let end = rest.find(|character| {
            depth += i32::from(character == OPEN) - i32::from(character == CLOSE);
            depth == 0
        });
        let after = &rest[end.expect("parts are whole") + 1..];
        Program { seed: self.seed, marked: [&self.marked[..start], simpler, after].concat() }
    }
}

/// Puts before the text the definitions that it needs. Each can need only earlier ones.
fn with_definitions(mut text: String) -> String {
    let words_of = |text: &str| -> Vec<String> {
        let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        words.map(str::to_owned).collect()
    };
    let mut mentioned: HashSet<_> = words_of(&text).into_iter().collect();
    for definition in DEFINITIONS.trim_end().rsplit("\n\n\n") {
        let header = definition.lines().find(|line| !line.starts_with('@')).unwrap_or_default();
        let header = header.trim_start_matches("class ").trim_start_matches("def ");
        if header.split(['(', ':', ' ']).next().is_some_and(|name| mentioned.contains(name)) {
            mentioned.extend(words_of(definition));
            text = format!("{definition}\n\n\n{text}");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_keeps_only_what_fails() {
        let sum = part("0", &format!("({} + {})", part("1", "bad()"), part("1", "fine()")));
        let marked = [part("pass", "x = 2"), part("pass", &format!("y = {sum}"))].join("; ");
        let program = Program { seed: 0, marked };
        assert_eq!(program.text(), "x = 2; y = (bad() + fine())");
        assert_eq!(program.shrink(|it| it.text().contains("bad")).text(), "pass; y = (bad() + 1)");
    }

    #[test]
    fn a_program_has_only_the_definitions_that_it_needs() {
        let text = Program { seed: 0, marked: "NOTING.apply(1)".into() }.text();
        assert!(text.starts_with("class Operation") && text.contains("def noisy"));
        assert!(!text.contains("DOUBLING") && !text.contains("def double"));
    }
}
