//! What the JIT does, as its logs tell. That it changes no result is for the cases to show.

use std::path::Path;

use crate::sandbox::{Outcome, Sandbox, summary_figure};

crate::tests![
    a_driver_that_is_never_reached_gets_a_warning,
    an_items_hint_on_a_resized_list_gets_a_warning,
    a_slice_of_a_constant_string_folds,
    settings_come_from_the_environment,
    invalid_and_unused_code_is_freed,
    a_trace_that_is_always_too_long_backs_off,
    a_long_loop_is_compiled_in_segments,
    a_virtualizable_keeps_its_contents_unallocated,
    recursion_between_traces_stops_at_the_stack_limit,
];

/// `step(self, i)` is the body of a loop that runs 20,000 times for each of `machines`.
fn program(machine: &str, machines: usize, driver: &str) -> String {
    format!(
        "
from rpython.rlib import jit

driver = jit.JitDriver({driver})

class Box(object):
    def __init__(self, value):
        self.value = value

class Machine(object):
{machine}

def run(machine):
    i = 0
    while i < 20000:
        driver.jit_merge_point(machine=machine, i=i)
        machine.step(i)
        i += 1

def main(argv):
    for _ in range({machines}):
        run(Machine())
    return 0
"
    )
}

const GREEN: &str = "greens=['machine'], reds=['i']";
const IDLE: &str = "    def step(self, i): pass";

fn built(python: &Path, source: String) -> Sandbox {
    let sandbox = Sandbox::with(python, source);
    sandbox.keelback(&["build", "-Ojit", "program.py"]).exits(0);
    sandbox
}

fn logged(sandbox: &Sandbox, section: &str, settings: &str) -> Outcome {
    let mut command = sandbox.command(sandbox.path("program"));
    Outcome::of(command.env("PYPYLOG", format!("{section}:-")).env("KEELBACK_JIT", settings))
}

pub fn count(summary: &Outcome, name: &str) -> usize {
    summary_figure(&summary.stderr, name)
}

fn a_driver_that_is_never_reached_gets_a_warning(python: &Path) {
    let spare = "spare = jit.JitDriver(greens=[], reds=[], name='spare')\n";
    let source = program(IDLE, 1, GREEN) + spare;
    let line = source.lines().count();
    let outcome =
        Sandbox::with(python, source).keelback(&["check", "-Ojit", "program.py"]).exits(0);
    let outcome = outcome.says("`spare` is never reached").says(&format!("program.py:{line}"));
    assert_eq!(outcome.stderr.matches("never reached").count(), 1);
}

fn an_items_hint_on_a_resized_list_gets_a_warning(python: &Path) {
    let check = |copy: &str| {
        let machine = format!(
            "
    _immutable_fields_ = ['items[*]']
    def __init__(self):
        items = [1]
        items.append(2)
        self.items = items{copy}
    def step(self, i):
        assert self.items[i & 1]"
        );
        let sandbox = Sandbox::with(python, program(&machine, 1, GREEN));
        sandbox.keelback(&["check", "-Ojit", "program.py"]).exits(0)
    };
    check("").says("`items[*]` of `Machine` has no effect");
    assert_eq!(check("[:]").stderr, "");
}

fn a_slice_of_a_constant_string_folds(python: &Path) {
    let machine = "
    _immutable_fields_ = ['word']
    def __init__(self):
        self.total = 0
        self.word = '+%d' % (self.total + 1234567)
    def step(self, i):
        self.total += int(self.word[1:])";
    let sandbox = built(python, program(machine, 1, GREEN));
    let log = logged(&sandbox, "jit-log-opt", "").exits(0).says(", 1234567").stderr;
    assert!(!log.contains("new_array"), "{log}");
}

fn settings_come_from_the_environment(python: &Path) {
    let sandbox = built(python, program(IDLE, 1, GREEN));
    let loops = |settings| count(&logged(&sandbox, "jit-summary", settings), "Total # of loops");
    assert_eq!(["", "off", "threshold=30000", "speed=9"].map(loops), [1, 0, 0, 1]);
    logged(&sandbox, "jit-summary", "speed=9").exits(0).says("there is no parameter `speed`");
}

fn invalid_and_unused_code_is_freed(python: &Path) {
    let machine = "
    _immutable_fields_ = ['version?']
    def __init__(self): self.version = 0
    def step(self, i):
        if i == 10000: self.version += 1
        assert self.version < 2";
    let sandbox = built(python, program(machine, 100, GREEN));
    let kept = logged(&sandbox, "jit-summary", "threshold=50,loop_longevity=0");
    assert_eq!([count(&kept, "invalidations"), count(&kept, "Total # of loops")], [100, 200]);
    assert!((60..=100).contains(&count(&kept, "Freed # of loops")));
    let aged = logged(&sandbox, "jit-summary", "threshold=50,loop_longevity=5");
    assert!(count(&aged, "Freed # of loops") > 150);
}

fn a_trace_that_is_always_too_long_backs_off(python: &Path) {
    let machine = "
    def __init__(self): self.total = 0
    def step(self, i): self.total = (self.total * 3 + i) % 1009";
    let sandbox = built(python, program(machine, 1, GREEN));
    let summary = logged(&sandbox, "jit-summary", "threshold=2,trace_limit=2").exits(0);
    assert_eq!(count(&summary, "Total # of loops"), 0);
    assert!((4..20).contains(&count(&summary, "abort: trace too long")));
}

fn a_long_loop_is_compiled_in_segments(python: &Path) {
    let source = "
from rpython.rlib import jit

driver = jit.JitDriver(greens=['pc'], reds=['turns', 'total'])

def main(argv):
    pc = turns = total = 0
    while turns < 500:
        driver.jit_merge_point(pc=pc, turns=turns, total=total)
        total = (total * 3 + pc) % 1009
        pc = (pc + 1) % 200
        if pc == 0:
            turns += 1
            driver.can_enter_jit(pc=pc, turns=turns, total=total)
    print(total)
    return 0
";
    let total = (0..100_000).fold(0, |total, step| (total * 3 + step % 200) % 1009);
    let summary =
        logged(&built(python, source.into()), "jit-summary", "threshold=5,trace_limit=200");
    let summary = summary.exits(0).prints(&format!("{total}\n"));
    assert_eq!(count(&summary, "abort: trace too long"), 0);
    assert!((3..10).contains(&count(&summary, "Total # of loops")));
    assert!(count(&summary, "guard failures") < 5);
}

fn a_virtualizable_keeps_its_contents_unallocated(python: &Path) {
    let machine = "
    _virtualizable_ = ['last', 'boxes[*]']
    def __init__(self):
        self.last = Box(0)
        self.boxes = [Box(0), Box(1)]
    def step(self, i):
        self.last = Box(self.boxes[1].value)
        self.boxes[1] = Box((self.last.value + i) & 255)";
    let driver = "greens=[], reds=['i', 'machine'], virtualizables=['machine']";
    let log = logged(&built(python, program(machine, 1, driver)), "jit-log-opt", "").stderr;
    let (_, turn) = log.split_once("\nlabel").expect("the loop is peeled");
    assert!(!["new ", "set_field", "set_item"].iter().any(|op| turn.contains(op)), "{turn}");
}

fn recursion_between_traces_stops_at_the_stack_limit(python: &Path) {
    let source = "
from rpython.rlib import jit

driver = jit.JitDriver(greens=[], reds=['depth'])

def descend(depth):
    driver.jit_merge_point(depth=depth)
    return 0 if depth < 0 else descend(depth + 1) ^ depth

def main(argv):
    return descend(len(argv))
";
    let sandbox = built(python, source.into());
    for settings in ["", "function_threshold=1", "inlining=0"] {
        logged(&sandbox, "jit-summary", settings).exits(1).says("RecursionError");
    }
}
