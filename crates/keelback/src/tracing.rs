//! `keelback trace`, and the part of `keelback run --trace` that follows the build.

use std::fs::File;
use std::io::{self, BufReader};
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;

use keelback_diagnostics::Diagnostic;
use keelback_report::{LogError, Profile};

use crate::output;

pub fn read(log: &Path) -> Result<Profile, Diagnostic> {
    File::open(log).map_err(LogError::Unreadable).and_then(parse).map_err(|error| {
        let diagnostic =
            Diagnostic::error("log", format!("cannot read the log {}: {error}", log.display()));
        match error {
            LogError::NoProfile => {
                diagnostic.help("run an executable built with -Ojit under `PYPYLOG=jit:FILE`")
            }
            _ => diagnostic,
        }
    })
}

fn parse(log: File) -> Result<Profile, LogError> {
    keelback_report::read(BufReader::with_capacity(1 << 20, log))
}

pub fn write_page(profile: &Profile, subject: &Path, page: &Path) -> Result<(), Diagnostic> {
    let title = subject.file_name().unwrap_or_default().to_string_lossy();
    output::write(page, &keelback_report::page(profile, &title).to_string())
}

/// Runs a program with a log, and gives what that says and the status to exit with.
pub fn run(program: &mut Command) -> Result<(Profile, i32), Diagnostic> {
    // The log has no name, so nothing is left of it however this process ends.
    let file = tempfile::tempfile().map_err(cannot_run)?;
    let log = format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd());
    let setting = format!("{}:{log}", keelback_profile::SECTION);
    let status = program.env("PYPYLOG", setting).status().map_err(cannot_run)?;
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    let profile = parse(file).map_err(|error| match error {
        LogError::NoProfile => Diagnostic::error("log", "the program's JIT logged nothing")
            .help("it has no merge point, or it was stopped before anything was traced"),
        _ => Diagnostic::error("log", format!("cannot read the program's log: {error}")),
    })?;
    Ok((profile, code.unwrap_or(1)))
}

pub fn cannot_run(error: io::Error) -> Diagnostic {
    Diagnostic::error("run", format!("cannot run the program: {error}"))
}
