//! `keelback trace` and `keelback run --trace`, on an interpreter that lacks its hints.

use std::path::Path;

use crate::sandbox::{Outcome, Sandbox};

crate::tests![
    advice_names_the_missing_hints,
    the_page_keeps_names_as_text,
    bad_logs_are_refused,
    the_perf_map_names_guest_locations
];

const UNHINTED: &str = "
from rpython.rlib import jit

driver = jit.JitDriver(greens=['code'], reds=['n', 'state'], get_printable_location=lambda code: code.name)

class Box(object):
    def __init__(self, value):
        self.value = value

class State(object):
    def __init__(self):
        self.last = Box(0)

class Code(object):
    def __init__(self, name, steps):
        self.name = name
        self.steps = steps
        self.scale = len(steps)

def apply(code, n):
    for step in code.steps:  # the loop
        n += step
    return n

@jit.dont_look_inside
def keep(state, box):
    state.last = box

def run(code, n, state):
    while n > 0:
        driver.jit_merge_point(code=code, n=n, state=state)
        box = Box(apply(code, n) * code.scale + jit.promote(n % 400))
        keep(state, box)  # the escape
        n -= 1

def main(argv):
    run(Code('<script>&', [1, len(argv)]), 9000, State())
    return 3
";

/// The sandbox's own way adds `--python`, which this subcommand has no use for.
fn trace(sandbox: &Sandbox, args: &[&str]) -> Outcome {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_keelback"));
    Outcome::of(command.current_dir(sandbox.path("")).arg("trace").args(args))
}

fn advice_names_the_missing_hints(python: &Path) {
    let sandbox = Sandbox::with(python, UNHINTED);
    let outcome = sandbox.keelback(&["run", "-Ojit", "--trace", "program.py"]);
    let report = &outcome.exits(3).stderr;
    for expected in [
        "calls of `apply` stayed opaque, because it has a loop",
        "program.py:21: for step in code.steps:  # the loop",
        "add \"scale\" to `_immutable_fields_` in `Code`",
        "this promotion saw 400 values",
    ] {
        assert!(report.contains(expected), "no `{expected}` in:\n{report}");
    }
    assert_eq!(sandbox.files(), ["program.py"]);
}

fn the_page_keeps_names_as_text(python: &Path) {
    let sandbox = Sandbox::with(python, UNHINTED.replace("n % 400", "1"));
    sandbox.keelback(&["build", "-Ojit", "program.py"]).exits(0);
    Outcome::of(
        std::process::Command::new(sandbox.path("program"))
            .env("PYPYLOG", format!("jit:{}", sandbox.path("log").display())),
    )
    .exits(3);
    trace(&sandbox, &["log", "-o", "report.html"]).exits(0).prints("");
    let page = std::fs::read_to_string(sandbox.path("report.html")).unwrap();
    assert!(page.contains("&lt;script&gt;&amp;") && !page.contains("<script"));
    assert!(page.contains("program.py:33</small> keep(state, box)  # the escape"), "{page}");
}

fn bad_logs_are_refused(python: &Path) {
    let sandbox = Sandbox::with(python, UNHINTED);
    sandbox.write("damaged", "[1] {jit-profile\ncounts\t7\t1\t1\n");
    for (log, reason) in
        [("missing", "No such file"), ("program.py", "PYPYLOG=jit:FILE"), ("damaged", "line 2")]
    {
        assert!(trace(&sandbox, &[log]).exits(1).stderr.contains(reason));
    }
    trace(&sandbox, &["damaged", "-o", "damaged"]).exits(2);
    sandbox.keelback(&["run", "--trace", "program.py"]).exits(2);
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
    assert_eq!(words[2], "unit0: entry of loop0 (<script>&)");
}
