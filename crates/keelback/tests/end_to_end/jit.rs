//! What the JIT does, as its logs tell. That it changes no result is for the cases to show.

use std::path::Path;

use crate::sandbox::{Outcome, Sandbox, summary_figure};

crate::tests![
    a_driver_that_is_never_reached_gets_a_warning,
    an_items_hint_on_a_resized_list_gets_a_warning,
    strings_made_of_constants_fold,
    equal_strings_are_the_same_green,
    the_program_can_refuse_to_enter_the_jit,
    the_program_can_keep_calls_out_of_traces,
    a_short_flat_program_compiles_nothing,
    no_turn_of_a_long_inner_loop_is_inlined,
    a_bridge_goes_on_folding_a_constant_list,
    a_run_of_unpredictable_branches_joins,
    a_tiny_recursive_function_is_followed_further,
    a_turn_that_cannot_repeat_is_not_compiled_first,
    a_new_virtualizable_is_not_allocated_for_a_call,
    a_loop_that_was_traced_on_an_unusual_turn_is_traced_again,
    settings_come_from_the_environment,
    invalid_and_unused_code_is_freed,
    a_trace_that_is_always_too_long_backs_off,
    a_long_loop_is_compiled_in_segments,
    a_virtualizable_keeps_its_contents_unallocated,
    recursion_between_traces_stops_at_the_stack_limit,
    a_handler_of_a_stack_overflow_finds_the_new_frame_whole,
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

fn count(summary: &Outcome, name: &str) -> usize {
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

fn strings_made_of_constants_fold(python: &Path) {
    let machine = "
    _immutable_fields_ = ['word', 'words[*]']
    def __init__(self):
        self.total = 0
        self.word = '+%d' % (self.total + 1234567)
        self.words = ('8,' + self.word).split(',')
    def step(self, i):
        self.total += int(self.word[1:] + self.words[0])
        assert int(self.word[1:] + chr(48 + i % 10)) % 10 == i % 10 if i > 19990 else True";
    let sandbox = built(python, program(machine, 1, GREEN));
    let log = logged(&sandbox, "jit-log-opt", "").exits(0).says(", 12345678").stderr;
    assert!(!log.contains("new_array"), "{log}");
    logged(&sandbox, "jit-summary", "threshold=2,trace_eagerness=2").exits(0);
}

fn equal_strings_are_the_same_green(python: &Path) {
    let source = "
from rpython.rlib import jit

driver = jit.JitDriver(greens=['code'], reds=['turns', 'total'])

def run(code):
    turns = total = 0
    while turns < 50:
        driver.jit_merge_point(code=code, turns=turns, total=total)
        total += 1 if code is None else len(code) and ord(code[-1])
        turns += 1
    return total

def main(argv):
    total = 0
    for i in range(400):
        text = 'a long program, number %d' % (i % 2)
        total += run(text) + run(text[:0]) + run(None)
    print(total)
    return 0
";
    let summary = logged(&built(python, source.into()), "jit-summary", "");
    let summary = summary.exits(0).prints(&format!("{}\n", 50 * (200 * (48 + 49) + 400)));
    assert_eq!(count(&summary, "Total # of loops"), 4);
}

fn the_program_can_refuse_to_enter_the_jit(python: &Path) {
    let machine = "
    def step(self, i):
        if jit.we_are_jitted() and i % 5000 == 100: print(i)";
    let driver = format!("{GREEN}, confirm_enter_jit=lambda machine, i: i > 10000");
    logged(&built(python, program(machine, 2, &driver)), "jit-summary", "threshold=5")
        .exits(0)
        .prints("10100\n15100\n10100\n15100\n");
}

/// A guest function that loops `turns` times, and calls the one at the next level on each turn.
fn nested(turns: [usize; 2], options: &str) -> String {
    format!(
        "
from rpython.rlib import jit

driver = jit.JitDriver(greens=['level'], reds=['i', 'total'], {options})

def run(level):
    i = total = 0
    while i < {turns:?}[level]:
        driver.jit_merge_point(level=level, i=i, total=total)
        total += run(1) if level == 0 else i * 7919
        i += 1
    return total

def main(argv):
    return run(len(argv) - 1) & 0
"
    )
}

/// The last trace of `nested`'s outer loop.
fn outer_loop(sandbox: &Sandbox) -> String {
    let log = logged(sandbox, "jit-log-noopt", "").exits(0).stderr;
    let is_outer = |unit: &&str| unit.contains("entry of") && unit.contains("(jitdriver [0])");
    log.rsplit("# unit").find(is_outer).expect("it is compiled").into()
}

fn the_program_can_keep_calls_out_of_traces(python: &Path) {
    let calls =
        |options| outer_loop(&built(python, nested([5000, 1], options))).contains("call_loop");
    assert_eq!(["", "can_never_inline=lambda level: level == 1"].map(calls), [false, true]);
}

fn no_turn_of_a_long_inner_loop_is_inlined(python: &Path) {
    let trace = outer_loop(&built(python, nested([5000, 50], "")));
    assert!(trace.contains("call_loop") && !trace.contains("7919"), "{trace}");
}

fn a_short_flat_program_compiles_nothing(python: &Path) {
    let source = "
from rpython.rlib import jit

driver = jit.JitDriver(greens=['place'], reds=['turns'])

def run(place, turns):
    while turns:
        driver.jit_merge_point(place=place, turns=turns)
        turns -= 1

def main(argv):
    for place in range(100):
        run(place, 300)
    run(100, int(argv[1]))
    return 0
";
    let sandbox = built(python, source.into());
    let loops = |turns| {
        let mut command = sandbox.command(sandbox.path("program"));
        count(&Outcome::of(command.arg(turns).env("PYPYLOG", "jit-summary:-")), "Total # of loops")
    };
    assert_eq!(["3000", "10000"].map(loops), [0, 1]);
}

fn a_bridge_goes_on_folding_a_constant_list(python: &Path) {
    let machine = "
    _immutable_fields_ = ['steps[*]']
    def __init__(self):
        self.total = 0
        self.steps = [4, 7919]
        self.steps[self.total] = 2
    @jit.unroll_safe
    def step(self, i):
        for step in self.steps:
            if i & step == 2:
                self.total += 1";
    let log = logged(&built(python, program(machine, 1, GREEN)), "jit-log-opt", "").exits(0);
    assert!(!log.says("bridge from").stderr.contains("_item"));
}

fn a_run_of_unpredictable_branches_joins(python: &Path) {
    let source = "
from rpython.rlib import jit

driver = jit.JitDriver(greens=['pc'], reds=['turns', 'total'])

def main(argv):
    pc = turns = total = 0
    while turns < 200000:
        driver.jit_merge_point(pc=pc, turns=turns, total=total)
        if (turns * 40503) >> pc & 1:
            total += pc
        pc = (pc + 1) % 16
        if pc == 0:
            turns += 1
            driver.can_enter_jit(pc=pc, turns=turns, total=total)
    print(total)
    return 0
";
    let turn = |turn: u64| (0..16).filter(move |pc| (turn * 40503) >> pc & 1 != 0);
    let total: u64 = (0..200_000).flat_map(turn).sum();
    let summary = logged(&built(python, source.into()), "jit-summary", "");
    let bridges = count(&summary.exits(0).prints(&format!("{total}\n")), "Total # of bridges");
    assert!((50..1500).contains(&bridges), "{bridges}");
}

fn a_loop_that_was_traced_on_an_unusual_turn_is_traced_again(python: &Path) {
    let machine = "
    def __init__(self): self.total = 0
    def step(self, i): self.total += 7919 if 40 < i < 60 else 3";
    let sandbox = built(python, program(machine, 1, GREEN));
    let summary = logged(&sandbox, "jit-summary", "threshold=50");
    let counts = ["abort: unusual turn", "Total # of loops", "Total # of bridges"];
    assert_eq!(counts.map(|name| count(&summary, name)), [1, 2, 0]);
}

fn a_turn_that_cannot_repeat_is_not_compiled_first(python: &Path) {
    let machine = "
    def __init__(self): self.is_rare = False
    def step(self, i):
        if self.is_rare: self.is_rare = False
        elif i == 48: self.is_rare = True";
    let summary = logged(&built(python, program(machine, 1, GREEN)), "jit-summary", "threshold=49");
    assert_eq!(["abort: unusual turn", "Total # of bridges"].map(|it| count(&summary, it)), [1, 0]);
}

fn a_new_virtualizable_is_not_allocated_for_a_call(python: &Path) {
    let source = "
from rpython.rlib import jit

driver = jit.JitDriver(greens=[], reds=['frame'], virtualizables=['frame'])

class Box(object):
    def __init__(self, value): self.value = value

class Frame(object):
    _virtualizable_ = ['slots[*]']
    def __init__(self, argument):
        self.slots = [None] * 40
        self.slots[0] = Box(argument)

def count(frame):
    driver.jit_merge_point(frame=frame)
    depth = frame.slots[0].value
    return 1 if depth == 0 else count(Frame(depth - 1)) + count(Frame(depth - 1))

def main(argv):
    print(count(Frame(20)))
    return 0
";
    let outcome =
        logged(&built(python, source.into()), "gc-minor", "").exits(0).prints("1048576\n");
    assert!(outcome.stderr.matches("survived").count() < 100);
}

fn a_tiny_recursive_function_is_followed_further(python: &Path) {
    let deepest = |work: &str| {
        let source = format!(
            "
from rpython.rlib import jit

driver = jit.JitDriver(greens=[], reds=['box'])

class Box(object):
    def __init__(self, value): self.value = value

def tree(box):
    driver.jit_merge_point(box=box)
    n = box.value
    below = n if n < 2 else tree(Box(n - 1)) + tree(Box(n - 2))
    return (below{work}) & 255

def main(argv):
    return tree(Box(27)) & 0
"
        );
        let log = logged(&built(python, source), "jit-log-noopt", "").exits(0).stderr;
        (1..9).rfind(|depth| log.contains(&format!("# {depth} jitdriver")))
    };
    // The deepest is the call that is made.
    assert_eq!([deepest(""), deepest(&" * n % 251".repeat(60))], [Some(4), Some(3)]);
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

/// The frame's contents are only in the arguments of a variant when the stack overflows.
fn a_handler_of_a_stack_overflow_finds_the_new_frame_whole(python: &Path) {
    let source = "
from rpython.rlib import jit, rstackovf

driver = jit.JitDriver(greens=[], reds=['frame'], virtualizables=['frame'])

class Box(object):
    def __init__(self, value):
        self.value = value

class Frame(object):
    _virtualizable_ = ['depth']
    def __init__(self, depth):
        self.depth = Box(depth)

def descend(frame):
    driver.jit_merge_point(frame=frame)
    depth = frame.depth.value
    if depth == 0:
        return 0
    callee = Frame(depth - 1)
    try:
        return descend(callee) + (depth - 1 - callee.depth.value)
    except rstackovf.StackOverflow:
        return depth - callee.depth.value

def main(argv):
    for _ in range(2000):
        descend(Frame(50))
    print(descend(Frame(100000000)))
    return 0
";
    logged(&built(python, source.into()), "jit-summary", "").exits(0).prints("1\n");
}
