//! Follows `docs/tutorial.md`.

use std::path::Path;

use crate::jit::count;
use crate::sandbox::{Outcome, Sandbox};

crate::tests![each_hint_shortens_the_trace];

const PAGE: &str = include_str!("../../../../docs/tutorial.md");

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    PAGE.split("```").filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

fn patched(source: String, hunk: &str) -> String {
    let without = |sign| -> String {
        let lines = hunk.split_inclusive('\n').filter(|line| !line.starts_with(sign));
        lines.map(|line| &line[1..]).collect()
    };
    assert_eq!(source.matches(&without('+')).count(), 1, "{hunk}");
    source.replace(&without('+'), &without('-'))
}

fn each_hint_shortens_the_trace(python: &Path) {
    let mut source = blocks("python").next().unwrap().to_owned();
    let (command, output) = blocks("console").next().unwrap().split_once('\n').unwrap();
    let guest = command.split('"').nth(1).unwrap();
    let sandbox = Sandbox::with(python, &source);
    sandbox.keelback(&["run", "-O2", "program.py", "--", guest]).exits(0).prints(output);
    sandbox.keelback(&["python", "program.py", "2 3 +2 print"]).exits(0).prints("5\n");
    let mut lengths = Vec::new();
    for step in blocks("diff") {
        source = step.split("@@\n").fold(source, patched);
        sandbox.write("program.py", &source);
        assert_eq!(sandbox.keelback(&["build", "-Ojit", "program.py"]).exits(0).stderr, "");
        let mut command = sandbox.command(sandbox.path("program"));
        let outcome = Outcome::of(command.arg(guest).env("PYPYLOG", "jit-summary:-"));
        lengths.push(count(&outcome.exits(0).prints(output), "opt ops"));
    }
    assert!(lengths.len() > 1 && lengths.is_sorted_by(|a, b| a > b), "{lengths:?}");
}
