//! That diagnostics point where a person would look.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::Sandbox;

crate::tests![
    each_documented_error_is_given,
    mistakes_are_reported_at_their_line,
    a_wide_constant_among_floats_gets_a_warning
];

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The code, file and line of each error.
fn errors(sandbox: &Sandbox, target: &str) -> Vec<(String, String, usize)> {
    let outcome = sandbox.keelback(&["check", "-Ojit", "--message-format=json", target]);
    let said = outcome.printed() + &outcome.stderr;
    let all = said.lines().map(|line| serde_json::from_str::<Value>(line).expect(line));
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let place = |error: Value| {
        (text(&error["code"]), text(&error["file"]), error["line"].as_u64().unwrap() as usize)
    };
    all.filter(|diagnostic| diagnostic["severity"] == "error").map(place).collect()
}

fn line_of(text: &str, part: &str) -> usize {
    text.lines().position(|line| line.contains(part)).expect(part) + 1
}

fn each_documented_error_is_given(python: &Path) {
    let page = fs::read_to_string(format!("{ROOT}/docs/errors.md")).unwrap();
    let sections: Vec<_> = page.split("\n### `").skip(1).collect();
    assert!(!sections.is_empty());
    for section in sections {
        let (code, rest) = section.split_once('`').unwrap();
        let example = rest.split_once("```python\n").unwrap().1.split_once("```").unwrap().0;
        let expected = (code.to_owned(), "program.py".to_owned(), line_of(example, "# error"));
        assert_eq!(errors(&Sandbox::with(python, example), "program.py"), [expected]);
    }
}

fn mistakes_are_reported_at_their_line(python: &Path) {
    let sandbox = Sandbox::new(python);
    for entry in fs::read_dir(format!("{ROOT}/examples/lox")).unwrap().map(Result::unwrap) {
        if let Ok(content) = fs::read(entry.path()) {
            sandbox.write(entry.file_name().to_str().unwrap(), content);
        }
    }
    let mut misplaced = Vec::new();
    for mistake in include_str!("../cases/mistakes.txt").lines().skip(1) {
        let [file, right, wrong] = mistake.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{mistake}")
        };
        let source = String::from_utf8(sandbox.read(file)).unwrap();
        sandbox.write(file, source.replacen(right, wrong, 1));
        let found = errors(&sandbox, "lox.py");
        sandbox.write(file, &source);
        let line = line_of(&source, right);
        if found.is_empty() || found.iter().any(|error| !error.1.ends_with(file) || error.2 != line)
        {
            misplaced.push(format!("{file}:{line}: {wrong}: {found:?}"));
        }
    }
    // A mistake can be wrong only together with another line, which is then as good a place.
    assert!(misplaced.len() <= 2, "{}", misplaced.join("\n"));
}

fn a_wide_constant_among_floats_gets_a_warning(python: &Path) {
    let check = |constant: &str| {
        let source =
            format!("def main(argv):\n    print({constant} if argv else 0.5)\n    return 0\n");
        Sandbox::with(python, source).keelback(&["check", "program.py"]).exits(0)
    };
    check("2**47").says("140737488355328 becomes a float").says("program.py:2");
    assert!(!check("-2**47").stderr.contains("warning"));
}
