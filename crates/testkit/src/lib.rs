//! What tests take from their environment: seeds, Pythons and other tools. A test whose tool is
//! missing is reported as ignored, unless `KEELBACK_TEST_REQUIRE_ALL` is set, which makes it fail.

mod random;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use libtest_mimic::{Failed, Trial};

pub use random::{for_each_seed, parts, seeds, show_case};

#[derive(Clone, Debug)]
pub struct Tool {
    /// What it is called in the names of tests.
    pub name: String,
    pub path: Option<PathBuf>,
    pub is_python_2: bool,
    /// Whether it is a Python with the `match` statement.
    pub has_match: bool,
}

impl Tool {
    /// Asks the Python where it is, since the command may be a slow wrapper or a broken one.
    pub fn python(command: &str) -> Tool {
        let script = "import sys; print('%d.%d %s' % (sys.version_info[:2] + (sys.executable,)))";
        let answer = output(command, &["-c", script]).unwrap_or_default();
        let (version, path) = answer.trim_end().split_once(' ').unzip();
        Tool {
            name: command.rsplit('/').next().unwrap_or(command).to_owned(),
            path: path.map(PathBuf::from),
            is_python_2: version.map_or(command.contains("python2"), |it| it.starts_with("2.")),
            has_match: !matches!(version, Some("2.7" | "3.9")),
        }
    }

    pub fn program(command: &str) -> Tool {
        let path = output(command, &["--version"]).map(|_| command.into());
        Tool { name: command.to_owned(), path, is_python_2: false, has_match: false }
    }
}

fn output(command: &str, args: &[&str]) -> Option<String> {
    let output = Command::new(command).args(args).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

/// `python3`, `python2.7`, and those in `KEELBACK_TEST_PYTHONS`, which is separated by colons.
pub fn pythons() -> Vec<Tool> {
    let others = env::var("KEELBACK_TEST_PYTHONS").unwrap_or_default();
    let others = others.split(':').filter(|command| !command.is_empty());
    ["python3", "python2.7"].into_iter().chain(others).map(Tool::python).collect()
}

/// A test that gets the path of each tool that it needs.
pub fn trial<const N: usize>(
    name: String,
    tools: [&Tool; N],
    test: impl FnOnce([PathBuf; N]) -> Result<(), Failed> + Send + 'static,
) -> Trial {
    if let Some(missing) = tools.iter().find(|tool| tool.path.is_none()) {
        let message = format!("{} is missing", missing.name);
        let is_required = env::var_os("KEELBACK_TEST_REQUIRE_ALL").is_some();
        return Trial::test(name, move || Err(message.into())).with_ignored_flag(!is_required);
    }
    let paths = tools.map(|tool| tool.path.clone().unwrap_or_default());
    Trial::test(name, move || test(paths))
}

/// A test that gets the path of a Python, with its name.
pub type PythonTest = (&'static str, fn(&Path));

/// Lists a module's [`PythonTest`]s as its `TESTS`.
#[macro_export]
macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub const TESTS: &[$crate::PythonTest] = &[$((stringify!($name), $name)),*];
    };
}

/// Each test of a group on each Python.
pub fn python_trials(group: &str, tests: &[PythonTest], pythons: &[Tool]) -> Vec<Trial> {
    let on = |&(name, test): &PythonTest, python: &Tool| {
        trial(format!("{group}::{name}::{}", python.name), [python], move |[python]| {
            test(&python);
            Ok(())
        })
    };
    tests.iter().flat_map(|test| pythons.iter().map(move |python| on(test, python))).collect()
}
