//! Runs the `keelback` command as a user would. `docs/testing.md` says how to add a case.

mod c;
mod cases;
mod commands;
mod diagnostics;
mod example;
mod extension;
mod failures;
mod jit;
mod launcher;
mod limits;
mod random;
mod safety;
mod sandbox;
mod tools;
mod tracing;
mod tutorial;
mod variants;

use keelback_testkit::{Tool, python_trials, pythons, tests};

fn main() {
    let pythons = pythons();
    let clang = Tool::program("clang");
    let mut trials = cases::trials(&pythons, &clang);
    trials.extend(random::trials(&pythons, &clang));
    trials.extend(tools::trials(&pythons, &clang));
    trials.extend(safety::trials(&pythons, &clang));
    let groups = [
        ("commands", commands::TESTS, &pythons[..]),
        ("failures", failures::TESTS, &pythons[..]),
        ("limits", limits::TESTS, &pythons[..]),
        ("launcher", launcher::TESTS, &pythons[..]),
        ("c", c::TESTS, &pythons[..]),
        ("variants", variants::TESTS, &pythons[..]),
        ("diagnostics", diagnostics::TESTS, &pythons[..1]),
        ("jit_control", jit::TESTS, &pythons[..1]),
        ("tracing", tracing::TESTS, &pythons[..1]),
        ("example", example::TESTS, &pythons[..1]),
        ("tutorial", tutorial::TESTS, &pythons[..1]),
        ("extension", extension::TESTS, &pythons[..1]),
    ];
    for (group, tests, pythons) in groups {
        trials.extend(python_trials(group, tests, pythons));
    }
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit();
}
