//! A program's text, with the parts marked that can be replaced by something simpler.

const OPEN: char = '\u{1}';
const MIDDLE: char = '\u{2}';
const CLOSE: char = '\u{3}';

pub(crate) const SUPPORT: &str = include_str!("support.py");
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
}
