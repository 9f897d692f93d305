//! `keelback trace` and `keelback run --trace`, on an interpreter that lacks its hints.

use std::path::Path;

use crate::sandbox::{Outcome, Sandbox};

crate::tests![
    advice_names_the_missing_hints,
    an_abandoned_trace_is_explained,
    any_guest_can_be_profiled,
    bad_logs_are_refused,
    the_perf_map_names_guest_locations
];

const UNHINTED: &str = include_str!("../python/unhinted.py");

fn advice_names_the_missing_hints(python: &Path) {
    let sandbox = Sandbox::with(python, UNHINTED);
    let outcome = sandbox.keelback(&["run", "-Ojit", "--trace", "program.py"]);
    let report = &outcome.exits(3).stderr;
    for expected in [
        "calls of `apply<i id=injected>` stayed opaque, because it has a loop",
        "program.py:29: for step in code.steps:  # </code><b id=injected>",
        "a new `Box` escapes here: it is passed to `keep`",
        "program.py:45: keep(state, box)",
        "add \"scale\" to `_immutable_fields_` in `Code`",
        "`run` searches a dictionary",
        "this promotion saw 400 values",
    ] {
        assert!(report.contains(expected), "no `{expected}` in:\n{report}");
    }
    assert_eq!(sandbox.files(), ["program.py"]);
}

fn an_abandoned_trace_is_explained(python: &Path) {
    let sandbox = Sandbox::with(python, UNHINTED);
    let mut command = sandbox.keelback_command(&["run", "-Ojit", "--trace", "program.py"]);
    let outcome = Outcome::of(command.env("KEELBACK_JIT", "trace_limit=2")).exits(3);
    outcome.says("was abandoned here").says("trace too long").says("raise `trace_limit`");
}

fn any_guest_can_be_profiled(python: &Path) {
    let sandbox = Sandbox::with(python, include_str!("../cases/jit/random_guests.py"));
    let outcome = sandbox.keelback(&["run", "-Ojit", "--trace", "program.py", "--", "0", "60"]);
    outcome.exits(0).says("Advice, the costliest first");
}

fn bad_logs_are_refused(python: &Path) {
    let sandbox = Sandbox::with(python, UNHINTED);
    sandbox.write("damaged", "[1] {jit-profile\ncounts\t7\t1\t1\n");
    for (log, reason) in
        [("missing", "No such file"), ("program.py", "PYPYLOG=jit:FILE"), ("damaged", "line 2")]
    {
        assert!(sandbox.keelback_alone(&["trace", log]).exits(1).stderr.contains(reason));
    }
    sandbox.keelback_alone(&["trace", "damaged", "-o", "damaged"]).exits(2);
    sandbox.keelback(&["run", "--trace", "program.py"]).exits(2);
    sandbox.keelback(&["run", "-Ojit", "--trace=program.py", "program.py"]).exits(2);
    sandbox.write("program.py", crate::commands::GREETER);
    sandbox.keelback(&["run", "-Ojit", "--trace", "program.py"]).exits(1).says("logged nothing");
}

fn the_perf_map_names_guest_locations(python: &Path) {
    let sandbox = Sandbox::with(python, UNHINTED);
    sandbox.keelback(&["build", "-Ojit", "program.py"]).exits(0);
    let mut program = std::process::Command::new(sandbox.path("program"));
    let mut child = program.env("KEELBACK_PERF_MAP", "1").spawn().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(3));
    let path = format!("/tmp/perf-{}.map", child.id());
    let map = std::fs::read_to_string(&path).unwrap();
    std::fs::remove_file(path).unwrap();
    let words: Vec<&str> = map.lines().next().unwrap().splitn(3, ' ').collect();
    assert!(words[..2].iter().all(|word| u64::from_str_radix(word, 16).is_ok()), "{map}");
    assert_eq!(words[2], "unit0: entry of loop0 (<script id=injected>&amp;)");
}
