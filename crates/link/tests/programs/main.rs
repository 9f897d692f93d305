//! Programs in IR text, compiled, linked and run.

/// Lists a module's tests, each of which runs with both back ends.
macro_rules! tests {
    ($($test:ident),* $(,)?) => {
        pub const TESTS: &[(&str, fn(Backend))] = &[$((stringify!($test), $test)),*];
    };
}

mod arithmetic;
mod failures;
mod heap;
mod linking;
mod random;

use std::path::PathBuf;
use std::process::Command;

use keelback_codegen::{Backend, Options};
use keelback_testkit::{Tool, trial};

fn main() -> std::process::ExitCode {
    let tests =
        [arithmetic::TESTS, failures::TESTS, heap::TESTS, linking::TESTS, random::TESTS].concat();
    let mut trials = Vec::new();
    for (backend, tool) in [(Backend::Cranelift, "cc"), (Backend::Llvm, "clang")] {
        let tool = Tool::program(tool);
        trials.extend(tests.iter().map(|&(name, test)| {
            let name = format!("{backend:?}::{name}");
            // Shrinking finds the test by the name of its thread.
            let thread = std::thread::Builder::new().name(name.clone());
            trial(name, [&tool], move |_| {
                thread.spawn(move || test(backend))?.join().map_err(|_| "it panicked".into())
            })
        }));
    }
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials).exit_code()
}

/// `@print` writes an integer on a line.
const LIBRARY: &str = r#"
entry @main
object $newline = bytes "\n"
fn @print(n: int) {
    digits = native int_to_bytes n
    a = native stdout_write digits
    b = native stdout_write $newline
    return
}
"#;

struct Executable {
    path: PathBuf,
    _folder: tempfile::TempDir,
}

#[derive(Debug, PartialEq)]
struct Outcome {
    stdout: String,
    stderr: String,
    /// `None` after a signal.
    status: Option<i32>,
}

fn parse(text: &str) -> keelback_ir::Module {
    let module = keelback_ir::parse(&format!("{text}{LIBRARY}")).unwrap();
    keelback_ir::verify(&module).unwrap();
    module
}

fn compile(backend: Backend, text: &str) -> Vec<Vec<u8>> {
    keelback_codegen::compile(&parse(text), &Options { backend, ..Options::default() }).unwrap()
}

fn build(backend: Backend, text: &str) -> Executable {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("program");
    keelback_link::link(&compile(backend, text), &path, &Default::default()).unwrap();
    Executable { path, _folder: folder }
}

fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        stdout: text(output.stdout),
        stderr: text(output.stderr),
        status: output.status.code(),
    }
}

impl Executable {
    fn run(&self, environment: &[(&str, &str)]) -> Outcome {
        outcome(Command::new(&self.path).env_clear().envs(environment.iter().copied()))
    }
}

/// The program prints these lines and succeeds, however often it collects.
#[track_caller]
fn check_prints(backend: Backend, text: &str, lines: impl IntoIterator<Item = i64>) {
    let stdout = lines.into_iter().map(|line| format!("{line}\n")).collect();
    let expected = Outcome { stdout, stderr: String::new(), status: Some(0) };
    let executable = build(backend, text);
    for stress in ["", "gc=1,verify", "gc=7"] {
        assert_eq!(executable.run(&[("KEELBACK_STRESS", stress)]), expected, "with {stress:?}");
    }
}
