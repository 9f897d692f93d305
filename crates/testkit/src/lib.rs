//! Finds the Pythons and other tools that tests need. A test whose tool is missing is reported as
//! ignored, unless `KEELBACK_TEST_REQUIRE_ALL` is set, which makes it fail.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use libtest_mimic::{Failed, Trial};

#[derive(Clone, Debug)]
pub struct Tool {
    /// What it is called in the names of tests.
    pub name: String,
    pub path: Option<PathBuf>,
}

impl Tool {
    /// Asks the Python where it is, since the command may be a slow wrapper or a broken one.
    pub fn python(command: &str) -> Tool {
        let output =
            Command::new(command).args(["-c", "import sys; print(sys.executable)"]).output();
        let output = output.ok().filter(|output| output.status.success());
        let path = output.map(|output| String::from_utf8_lossy(&output.stdout).trim_end().into());
        Tool { name: command.rsplit('/').next().unwrap_or(command).to_owned(), path }
    }

    pub fn program(command: &str) -> Tool {
        let works =
            Command::new(command).arg("--version").output().is_ok_and(|it| it.status.success());
        Tool { name: command.to_owned(), path: works.then(|| command.into()) }
    }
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
