//! What works through other programs: pytest, a browser and a debugger.

use std::ffi::OsStr;
use std::path::Path;

use keelback_testkit::{Tool, trial};
use libtest_mimic::Trial;

use crate::sandbox::{KEELBACK, Outcome, Sandbox};

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const PYTHON_TESTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/python");

pub fn trials(pythons: &[Tool], clang: &Tool) -> Vec<Trial> {
    let [pytest, playwright, chromium, gdb] =
        ["pytest", "playwright", "chromium", "gdb"].map(Tool::program);
    let python = &pythons[0];
    let mut trials = vec![
        trial("tools::pytest_tests_traces".into(), [&pytest], |[pytest]| {
            run_pytest(&pytest, format!("{PYTHON_TESTS}/test_trace_testing.py"))
        }),
        trial("tools::pytest_tests_pebble".into(), [&pytest], |[pytest]| {
            run_pytest(&pytest, format!("{CHECKOUT}/examples/pebble"))
        }),
        trial("tools::pages".into(), [&pytest, &playwright, &chromium], |[pytest, ..]| {
            run_pytest(&pytest, format!("{PYTHON_TESTS}/test_pages.py"))
        }),
        trial("tools::gdb::cranelift".into(), [python, &gdb], |[python, gdb]| {
            debug(&python, &gdb, "cranelift")
        }),
        trial("tools::gdb::llvm".into(), [python, &gdb, clang], |[python, gdb, _]| {
            debug(&python, &gdb, "llvm")
        }),
    ];
    for python in &pythons[1..] {
        let name = format!("tools::unittest_tests_traces::{}", python.name);
        trials.push(trial(name, [python], |[python]| run_unittest(&python)));
    }
    trials
}

type Verdict = Result<(), libtest_mimic::Failed>;

/// With the checkout in place of an installed wheel.
fn run_pytest(pytest: &Path, tests: impl AsRef<OsStr>) -> Verdict {
    let sandbox = Sandbox::new(Path::new(""));
    let mut command = sandbox.command(pytest);
    command.args(["-q", "-p", "no:cacheprovider", "--basetemp", "scratch"]).arg(tests);
    command.env("KEELBACK", KEELBACK).env("PYTHONPATH", format!("{CHECKOUT}/python"));
    let outcome = Outcome::of(command.env("PYTHONDONTWRITEBYTECODE", "1"));
    assert_eq!(outcome.status, Some(0), "{}{}", outcome.printed(), outcome.stderr);
    Ok(())
}

fn run_unittest(python: &Path) -> Verdict {
    let sandbox = Sandbox::new(python);
    let mut command = sandbox.keelback_command(&["python", "-m", "unittest", "test_trace_testing"]);
    Outcome::of(command.env("PYTHONPATH", PYTHON_TESTS)).exits(0).says("\nOK");
    Ok(())
}

const NESTED_CALLS: &str = "
class Walker:
    def descend(self, depth):
        if depth == 0:
            print('bottom')
            return 0
        return self.descend(depth - 1) ^ depth

def start(depth):
    return Walker().descend(depth) + 1

def main(argv):
    print(start(len(argv)))
    return 0
";

fn debug(python: &Path, gdb: &Path, backend: &str) -> Verdict {
    let sandbox = Sandbox::with(python, NESTED_CALLS);
    for level in ["-O0", "-O2"] {
        sandbox.keelback(&["build", level, "--backend", backend, "program.py"]).exits(0);
        let mut command = sandbox.command(gdb);
        command.args(["-nx", "-batch", "-iex", "set debuginfod enabled off"]);
        command.args(["-ex", "break program.py:5", "-ex", "run", "-ex", "backtrace", "program"]);
        let printed = Outcome::of(&mut command).exits(0).printed();
        let frames = printed.lines().filter(|line| line.starts_with('#')).map(|frame| {
            let (call, place) = frame.split_once(" ()").unwrap_or((frame, ""));
            format!("{}{place}", call.rsplit(' ').next().unwrap_or_default())
        });
        let expected = [("descend", 5), ("descend", 7), ("start", 10), ("main", 13)]
            .map(|(function, line)| format!("{function} at program.py:{line}"));
        assert_eq!(Vec::from_iter(frames.take(4)), expected, "{level}\n{printed}");
        assert!(!printed.contains("Backtrace stopped") && !printed.contains("??"), "{printed}");
    }
    Ok(())
}
