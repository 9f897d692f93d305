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

use std::path::Path;

use keelback_testkit::{Tool, pythons, trial};

type Test = (&'static str, fn(&Path));

#[macro_export]
macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub const TESTS: &[$crate::Test] = &[$((stringify!($name), $name)),*];
    };
}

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
        for &(name, test) in tests {
            for python in pythons {
                let name = format!("{group}::{name}::{}", python.name);
                trials.push(trial(name, [python], move |[python]| {
                    test(&python);
                    Ok(())
                }));
            }
        }
    }
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit();
}
