//! A diagnostic as text, with an excerpt for its location and for each label.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::{Diagnostic, Location, Severity, Sources};

impl Diagnostic {
    /// The location and each label, with its text.
    fn places(&self) -> impl Iterator<Item = (&Location, Option<&str>)> {
        let labels = self.labels.iter().map(|(location, text)| (location, Some(text.as_str())));
        self.location.iter().map(|location| (location, None)).chain(labels)
    }

    /// Those of which it would show excerpts.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.places().map(|(location, _)| &*location.file)
    }

    pub fn render(&self, sources: &Sources, colored: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut groups = vec![Group::with_title(level.primary_title(&self.message).id(self.code))];
        for (location, label) in self.places() {
            // A label is a note of its own, so that its `FILE:LINE` shows.
            let group = match label {
                Some(text) => Group::with_title(Level::NOTE.secondary_title(text)),
                None => groups.pop().expect("the location follows the title"),
            };
            let (file, number) = (&*location.file, location.line as usize);
            groups.push(match sources.line(file, location.line) {
                Some(line) => {
                    let mark = AnnotationKind::Primary.span(marked(line, location));
                    group.element(
                        Snippet::source(line).path(file).line_start(number).annotation(mark),
                    )
                }
                None => group.element(Origin::path(file).line(number)),
            });
        }
        groups.extend(
            self.help.iter().map(|help| Group::with_title(Level::HELP.secondary_title(help))),
        );
        let renderer = if colored { Renderer::styled() } else { Renderer::plain() };
        if self.places().next().is_some() {
            return renderer.render(&groups);
        }
        // Rendered together, they would be joined by the margin of an excerpt that is not there.
        Vec::from_iter(groups.chunks(1).map(|group| renderer.render(group))).join("\n")
    }
}

/// The bytes to underline. Where the host gave no width, that is the rest of the line.
fn marked(line: &str, location: &Location) -> Range<usize> {
    let indent = line.len() - line.trim_start().len();
    let start = line.floor_char_boundary(location.column as usize).max(indent);
    let end = match location.width {
        0 => line.trim_end().len(),
        width => line.ceil_char_boundary(location.column as usize + width as usize),
    };
    start..end.max(start)
}

#[cfg(test)]
mod tests {
    use expect_test::{Expect, expect};

    use super::*;

    fn at(file: &str, line: u32, column: u32, width: u32) -> Location {
        Location { file: file.into(), line, column, width }
    }

    fn check(diagnostic: Diagnostic, expected: Expect) {
        let text = "x = 1\r\nif é:\r\n\ty = f(é) + 2\r\n";
        let sources =
            Sources::read(diagnostic.files(), |file| (file == "a.py").then(|| text.into()));
        expected.assert_eq(&format!(
            "{}\n{}\n",
            diagnostic.render(&sources, false),
            diagnostic.to_json()
        ));
    }

    #[test]
    fn every_place_shows_its_file_and_line() {
        let diagnostic = Diagnostic::error("clash", "two types meet")
            .at(at("a.py", 3, 5, 5))
            .label(at("a.py", 1, 0, 0), "an int comes from here")
            .label(at("gone.py", 7, 0, 0), "a string comes from here")
            .help("use one type");
        check(
            diagnostic,
            expect![[r#"
            error[clash]: two types meet
             --> a.py:3:6
              |
            3 |     y = f(é) + 2
              |         ^^^^
              |
            note: an int comes from here
             --> a.py:1:1
              |
            1 | x = 1
              | ^^^^^
            note: a string comes from here
             --> gone.py:7
            help: use one type
            {"severity":"error","code":"clash","message":"two types meet","file":"a.py","line":3,"column":6,"width":5,"labels":[{"message":"an int comes from here","file":"a.py","line":1,"column":1,"width":0},{"message":"a string comes from here","file":"gone.py","line":7,"column":1,"width":0}],"help":"use one type"}
        "#]],
        );
    }

    #[test]
    fn one_with_no_place_has_no_margin() {
        let diagnostic = Diagnostic::error("log", "no log").help("write one");
        let text = diagnostic.render(&Sources::read([], |_| None), false);
        assert_eq!(text, "error[log]: no log\nhelp: write one");
    }

    #[test]
    fn a_place_that_does_not_fit_the_text_is_clamped() {
        let diagnostic = Diagnostic::warning("odd", "odd places")
            .at(at("a.py", 2, 4, 90))
            .label(at("a.py", 1, 50, 1), "past the end of the line")
            .label(at("a.py", 9, 0, 1), "past the end of the file");
        check(
            diagnostic,
            expect![[r#"
            warning[odd]: odd places
             --> a.py:2:4
              |
            2 | if é:
              |    ^^
              |
            note: past the end of the line
             --> a.py:1:6
              |
            1 | x = 1
              |      ^
            note: past the end of the file
             --> a.py:9
            {"severity":"warning","code":"odd","message":"odd places","file":"a.py","line":2,"column":5,"width":90,"labels":[{"message":"past the end of the line","file":"a.py","line":1,"column":51,"width":1},{"message":"past the end of the file","file":"a.py","line":9,"column":1,"width":1}],"help":null}
        "#]],
        );
    }
}
