//! A folder in which to run commands.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub const KEELBACK: &str = env!("CARGO_BIN_EXE_keelback");
const TIME_LIMIT: &str = "120s";

pub struct Sandbox {
    folder: TempDir,
    pub python: PathBuf,
}

#[derive(Debug)]
pub struct Outcome {
    /// None after a signal.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Sandbox {
    pub fn new(python: &Path) -> Sandbox {
        Sandbox { folder: TempDir::new().unwrap(), python: python.into() }
    }

    /// One that holds `program.py`.
    pub fn with(python: &Path, source: impl AsRef<[u8]>) -> Sandbox {
        let sandbox = Sandbox::new(python);
        sandbox.write("program.py", source);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.folder).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// As the `jit-summary` in `jit.log` has it.
    pub fn compiled_loops(&self) -> usize {
        summary_figure(&String::from_utf8_lossy(&self.read("jit.log")), "Total # of loops")
    }

    /// A command with no time limit.
    pub fn bare_command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).stdin(Stdio::null());
        command.env("KEELBACK_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
        command
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.bare_command("timeout");
        command.arg(TIME_LIMIT).arg(program);
        command
    }

    /// `keelback SUBCOMMAND --python PYTHON ARGS`
    pub fn keelback_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(KEELBACK);
        command.arg(args[0]).arg("--python").arg(&self.python).args(&args[1..]);
        command
    }

    pub fn keelback(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.keelback_command(args))
    }

    /// For the subcommands that take no `--python`.
    pub fn keelback_alone(&self, args: &[&str]) -> Outcome {
        Outcome::of(self.command(KEELBACK).args(args))
    }

    /// An executable that was built here. Its `jit-summary` goes to `jit.log`.
    pub fn built(&self, executable: &str, args: &[&str]) -> Command {
        let mut command = self.command(self.path(executable));
        command.args(args).env("PYPYLOG", "jit-summary:jit.log");
        command
    }

    pub fn run(&self, executable: &str) -> Outcome {
        Outcome::of(&mut self.command(self.path(executable)))
    }
}

/// A line of a `jit-summary`.
pub fn summary_figure(summary: &str, name: &str) -> usize {
    let line = summary.lines().find_map(|line| line.strip_prefix(name)).expect(name);
    line.trim_start_matches(':').trim().parse().unwrap()
}

impl Outcome {
    pub fn of(command: &mut Command) -> Outcome {
        let output = command.output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(!stderr.contains("panicked at") && !stderr.contains("keelback_agent"), "{stderr}");
        Outcome { status: output.status.code(), stdout: output.stdout, stderr }
    }

    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Outcome {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, expected: &str) -> Outcome {
        assert_eq!(self.printed(), expected, "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Outcome {
        assert!(self.stderr.contains(part), "`{part}` is not in:\n{}", self.stderr);
        self
    }
}
