//! In every mode, a program that goes wrong in a hot loop raises or stops, and gets no signal.

use std::fs::File;
use std::process::Command;

use keelback_testkit::{Tool, trial};
use libtest_mimic::Trial;

use crate::sandbox::{Outcome, Sandbox};

const PROGRAM: &str = include_str!("../programs/late_failure.py");
const MODES: [&[&str]; 4] = [&["-O0"], &["-O2"], &["-O2", "--backend=llvm"], &["-Ojit"]];
const CHECKS: [(&str, &[&str]); 4] = [
    ("IndexError", &["item", "item_from_end", "item_stored", "item_unused", "character"]),
    ("AttributeError", &["none_read", "none_written", "none_called", "none_unused"]),
    ("ZeroDivisionError", &["quotient", "remainder_unused"]),
    ("AssertionError", &["asserted"]),
];
const RECURSIONS: [&str; 5] =
    ["recursion", "tail_recursion", "mutual_recursion", "unused_recursion", "portal_recursion"];
const GREEDY: [&str; 4] = ["many_objects", "long_list", "large_dict", "long_string"];

pub fn trials(pythons: &[Tool], clang: &Tool) -> Vec<Trial> {
    let mut trials = Vec::new();
    for python in pythons {
        for flags in MODES {
            let tool = if flags.contains(&"--backend=llvm") { clang } else { python };
            let name = format!("safety::{}::{}", flags.concat(), python.name);
            trials.push(trial(name, [python, tool], move |[python, _]| {
                let sandbox = Sandbox::with(&python, PROGRAM);
                sandbox.keelback(&[&["build", "program.py"], flags].concat()).exits(0);
                failed_checks(&sandbox, flags == ["-Ojit"]);
                stack_overflows(&sandbox);
                exhausted_heaps(&sandbox);
                failed_writes(&sandbox);
                Ok(())
            }));
        }
    }
    trials
}

fn program(sandbox: &Sandbox, args: &[&str]) -> Command {
    sandbox.built("program", args)
}

fn with_little_address_space(sandbox: &Sandbox, mistake: &str) -> Outcome {
    let script = "ulimit -v 200000; exec ./program $0";
    Outcome::of(sandbox.command("sh").args(["-c", script, mistake]))
}

fn failed_checks(sandbox: &Sandbox, has_jit: bool) {
    for (exception, mistakes) in CHECKS {
        for mistake in mistakes {
            let stopped = Outcome::of(&mut program(sandbox, &[mistake]));
            stopped.exits(1).says(&format!(", in {mistake}\n")).says(&format!("\n{exception}"));
            let handled = Outcome::of(&mut program(sandbox, &[mistake, "handled"]));
            handled.exits(3).says(&format!("caught {exception}"));
            assert!(!has_jit || sandbox.compiled_loops() > 0, "{mistake}");
        }
    }
}

fn stack_overflows(sandbox: &Sandbox) {
    for mistake in RECURSIONS {
        Outcome::of(&mut program(sandbox, &[mistake])).exits(1).says("recursion depth");
        Outcome::of(&mut program(sandbox, &[mistake, "handled"])).exits(3).says("RuntimeError");
        with_little_address_space(sandbox, mistake).exits(1).says("recursion depth");
    }
}

fn exhausted_heaps(sandbox: &Sandbox) {
    for mistake in GREEDY {
        let limited = Outcome::of(program(sandbox, &[mistake]).env("PYPY_GC_MAX", "10MB"));
        limited.exits(1).says("MemoryError");
        with_little_address_space(sandbox, mistake).exits(1).says("MemoryError");
    }
    for mistake in ["vast_list", "vast_string"] {
        Outcome::of(&mut program(sandbox, &[mistake])).exits(1).says("MemoryError");
    }
}

fn failed_writes(sandbox: &Sandbox) {
    for mistake in ["output", "raw_output"] {
        let closed_pipe = std::io::pipe().unwrap().1;
        let outcome = Outcome::of(program(sandbox, &[mistake, "handled"]).stdout(closed_pipe));
        outcome.exits(3).says(&format!("caught errno {}", libc::EPIPE));
        let full_disk = || File::create("/dev/full").unwrap();
        let outcome = Outcome::of(program(sandbox, &[mistake, "handled"]).stdout(full_disk()));
        outcome.exits(3).says(&format!("caught errno {}", libc::ENOSPC));
        Outcome::of(program(sandbox, &[mistake]).stdout(full_disk())).exits(1).says("Error");
    }
}
