//! Imports the target, and explains why that failed.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use keelback_diagnostics::{Diagnostic, Location};
use serde::Deserialize;

use crate::{Dialect, Handle, Host, Python, Raised};

/// What the target asked of the build.
#[derive(Debug)]
pub struct Target {
    /// Its `driver.exe_name`.
    pub exe_name: Option<String>,
    /// The `.pyi` of an extension module.
    pub stubs: Option<String>,
    /// Its `config.translation.jit`.
    pub jit: bool,
}

/// What a target may ask about a build that the `rpython` launcher started.
#[derive(Clone, Debug)]
pub struct Launch {
    /// Without the command's name.
    pub command_line: Vec<OsString>,
    /// The level of optimisation, as it was spelled.
    pub opt: String,
    /// `name=value`, for options of `config.translation`.
    pub settings: Vec<String>,
}

/// Each list of locations is the program's own frames, outermost first.
#[derive(Deserialize)]
enum Loaded {
    Ready(Handle, Option<String>, bool),
    Refused(String),
    Extension(Handle, String),
    Unexportable(String, Vec<Location>),
    Unreadable(String),
    SyntaxError(String, Vec<Location>),
    Raised(String, Vec<Location>),
    Exited(String, Vec<Location>),
    NoEntryPoint,
    NotAFunction(String),
}

const CALLERS_SHOWN: usize = 3;
const PYTHON_2_NAMES: [&str; 7] =
    ["xrange", "unicode", "long", "basestring", "unichr", "execfile", "__builtin__"];
const PYTHON_2_HELP: &str = "if this program is written for Python 2, pass --python python2.7";
const PYTHON_3_HELP: &str = "if this program is written for Python 3, pass --python python3";
const CHECKOUT_HELP: &str = "PyPy's checkout has this package: add its folder to PYTHONPATH, and \
    keelback still uses its own `rpython`";
const ENTRY_POINT_HELP: &str =
    "define `main(argv)`, or a `target(driver, args)` that returns such a function";

impl Python {
    /// Comes before [`Self::load`], which reports any failure.
    pub fn launch(&mut self, launch: &Launch) {
        let command_line: Vec<_> = launch.command_line.iter().map(OsString::as_os_str).collect();
        let settings: Vec<_> = launch.settings.iter().map(OsStr::new).collect();
        let opt = OsStr::new(&launch.opt);
        _ = self.ask::<bool>("launch", &[&command_line.as_slice(), &opt, &settings.as_slice()]);
    }

    /// Imports the target and calls its `target(driver, args)`.
    pub fn load(
        &mut self,
        path: &Path,
        args: &[OsString],
        jit: bool,
    ) -> Result<Target, Diagnostic> {
        self.load_as(path, args, jit, false)
    }

    /// Imports the target, and makes an entry point that serves calls to what it exports.
    pub fn load_extension(&mut self, path: &Path, jit: bool) -> Result<Target, Diagnostic> {
        self.load_as(path, &[], jit, true)
    }

    fn load_as(
        &mut self,
        path: &Path,
        args: &[OsString],
        jit: bool,
        is_extension: bool,
    ) -> Result<Target, Diagnostic> {
        let args: Vec<&OsStr> = args.iter().map(OsString::as_os_str).collect();
        let loaded = self.ask("load", &[&path.as_os_str(), &args.as_slice(), &jit, &is_extension]);
        let name = path.display();
        let is_python_3 = self.dialect() == Dialect::Python3;
        Err(match loaded {
            Ok(Loaded::Ready(entry_point, exe_name, jit)) => {
                self.entry_point = Some(entry_point);
                return Ok(Target { exe_name, jit, stubs: None });
            }
            Ok(Loaded::Refused(reason)) => Diagnostic::error("configuration", reason),
            Ok(Loaded::Extension(entry_point, stubs)) => {
                self.entry_point = Some(entry_point);
                return Ok(Target { exe_name: None, jit, stubs: Some(stubs) });
            }
            Ok(Loaded::Unexportable(message, places)) => traced("unexportable", message, places)
                .help("a name that starts with `_`, or that `__all__` leaves out, is not exported"),
            Ok(Loaded::Unreadable(reason)) => {
                Diagnostic::error("missing-target", format!("cannot read {name}: {reason}"))
            }
            Ok(Loaded::SyntaxError(message, frames)) => traced("syntax-error", message, frames)
                .help(if is_python_3 { PYTHON_2_HELP } else { PYTHON_3_HELP }),
            Ok(Loaded::Raised(error, frames)) => {
                let message = format!("importing {name} raised {error}");
                let diagnostic = traced("import-failed", message, frames);
                let names_python_2 = |word| error.contains(&format!("'{word}'"));
                let missing = error.split_once("No module named ").map(|(_, module)| module);
                let package = missing.and_then(|it| it.trim_matches('\'').split('.').next());
                match is_python_3 && PYTHON_2_NAMES.iter().any(names_python_2) {
                    true => diagnostic.help(PYTHON_2_HELP),
                    false if matches!(package, Some("pypy" | "pytest" | "_pytest")) => {
                        diagnostic.help(CHECKOUT_HELP)
                    }
                    false => diagnostic,
                }
            }
            Ok(Loaded::Exited(status, frames)) => {
                traced("import-exited", format!("importing {name} called exit({status})"), frames)
                    .help("put code that runs the program under `if __name__ == \"__main__\":`")
            }
            Ok(Loaded::NoEntryPoint) => {
                let message = format!("{name} has no `target`, `main` or `entry_point`");
                Diagnostic::error("no-entry-point", message).help(ENTRY_POINT_HELP)
            }
            Ok(Loaded::NotAFunction(kind)) => {
                let message = format!("the entry point of {name} is a `{kind}`, not a function");
                Diagnostic::error("no-entry-point", message).help(ENTRY_POINT_HELP)
            }
            Err(Raised(error)) => {
                Diagnostic::error("import-failed", format!("cannot import {name}: {error}"))
            }
        })
    }
}

fn traced(code: &'static str, message: String, mut frames: Vec<Location>) -> Diagnostic {
    frames.dedup();
    let location = frames.pop();
    let callers = frames.into_iter().rev().take(CALLERS_SHOWN);
    let labels = callers.map(|caller| (caller, "reached from here".to_owned())).collect();
    Diagnostic { location, labels, ..Diagnostic::error(code, message) }
}
