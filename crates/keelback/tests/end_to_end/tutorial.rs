//! Follows `docs/tutorial.md`.

use std::path::Path;

use crate::sandbox::{Outcome, Sandbox, summary_figure};

crate::tests![each_hint_shortens_the_trace];

const PAGE: &str = include_str!("../../../../docs/tutorial.md");

fn blocks<'a>(text: &'a str, language: &str) -> impl Iterator<Item = &'a str> {
    text.split("```").filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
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
    let mut source = blocks(PAGE, "python").next().unwrap().to_owned();
    let (command, output) = blocks(PAGE, "console").next().unwrap().split_once('\n').unwrap();
    let guest = command.split('"').nth(1).unwrap();
    let sandbox = Sandbox::new(python);
    sandbox.write("vm.py", &source);
    sandbox.keelback(&["run", "-O2", "vm.py", "--", guest]).exits(0).prints(output);
    sandbox.keelback(&["python", "vm.py", "2 3 +2 print"]).exits(0).prints("5\n");

    let mut lengths = Vec::new();
    for step in PAGE.split("\n## ") {
        let Some(diff) = blocks(step, "diff").next() else { continue };
        source = diff.split("@@\n").fold(source, patched);
        sandbox.write("vm.py", &source);
        assert_eq!(sandbox.keelback(&["build", "-Ojit", "vm.py"]).exits(0).stderr, "");
        let mut command = sandbox.command(sandbox.path("vm"));
        command.arg(guest).env("PYPYLOG", "jit-summary,jit-profile:jit.log");
        Outcome::of(&mut command).exits(0).prints(output);
        lengths.push(summary_figure(&String::from_utf8_lossy(&sandbox.read("jit.log")), "opt ops"));
        let report = sandbox.keelback_alone(&["trace", "jit.log"]).exits(0).printed();
        let first_advice = report.split("\n 2. ").next().unwrap();
        for line in blocks(step, "text").flat_map(str::lines) {
            assert!(first_advice.contains(line), "no `{line}` in:\n{report}");
        }
    }
    assert!(lengths.len() > 1 && lengths.is_sorted_by(|a, b| a > b), "{lengths:?}");

    let test = blocks(PAGE, "python").last().unwrap();
    sandbox.write("test_vm.py", format!("{test}\ntest_the_loop_only_adds()"));
    sandbox.keelback(&["python", "test_vm.py"]).exits(0);
}
