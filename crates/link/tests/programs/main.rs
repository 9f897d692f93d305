//! Programs in IR text, compiled, linked and run.

mod arithmetic;
mod failures;
mod heap;
mod linking;

use std::path::PathBuf;
use std::process::Command;

use keelback_codegen::Options;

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

fn compile(text: &str, options: &Options) -> Vec<Vec<u8>> {
    let module = keelback_ir::parse(&format!("{text}{LIBRARY}")).unwrap();
    keelback_ir::verify(&module).unwrap();
    keelback_codegen::compile(&module, options).unwrap()
}

/// One executable from each back end.
fn build(text: &str) -> Vec<Executable> {
    let link = |options: Options| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("program");
        keelback_link::link(&compile(text, &options), &path, &Default::default()).unwrap();
        Executable { path, _folder: folder }
    };
    vec![link(Options::default())]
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
fn check_prints(text: &str, lines: impl IntoIterator<Item = i64>) {
    let stdout = lines.into_iter().map(|line| format!("{line}\n")).collect();
    let expected = Outcome { stdout, stderr: String::new(), status: Some(0) };
    for executable in build(text) {
        for stress in ["", "gc=1,verify", "gc=7"] {
            assert_eq!(executable.run(&[("KEELBACK_STRESS", stress)]), expected, "with {stress:?}");
        }
    }
}
