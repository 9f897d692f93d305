//! What the user sees: the stage that is running, diagnostics and timings.

use std::io::{self, IsTerminal, Write};
use std::time::Instant;

use keelback_diagnostics::{Diagnostic, Severity, Sources};

use crate::Failed;
use crate::cli::MessageFormat;

const ERASE_LINE: &str = "\r\x1b[K";

pub struct Console {
    format: MessageFormat,
    shows_timings: bool,
    is_terminal: bool,
}

impl Console {
    pub fn new(format: MessageFormat, shows_timings: bool) -> Console {
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        Console { format, shows_timings, is_terminal: io::stderr().is_terminal() && !is_dumb }
    }

    /// For a command that has no options about its messages.
    pub fn plain() -> Console {
        Console::new(MessageFormat::Human, false)
    }

    pub fn stage<T>(&self, name: &str, work: impl FnOnce() -> T) -> T {
        self.progress(&format!("{name}... "));
        let start = Instant::now();
        let result = work();
        self.progress(ERASE_LINE);
        if self.shows_timings {
            say(&format!("{:8.1} ms  {name}\n", start.elapsed().as_secs_f64() * 1e3));
        }
        result
    }

    /// Says something on a terminal, and nothing in a pipe.
    pub fn progress(&self, text: &str) {
        if self.is_terminal {
            say(text);
        }
    }

    /// Prints the diagnostics, and fails if one is an error.
    pub fn report(
        &self,
        diagnostics: &[Diagnostic],
        source: impl FnMut(&str) -> Option<String>,
    ) -> Result<(), Failed> {
        let allows_color = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let is_colored = self.is_terminal && allows_color;
        let sources = Sources::read(diagnostics.iter().flat_map(Diagnostic::files), source);
        for diagnostic in diagnostics {
            match self.format {
                MessageFormat::Human => say(&(diagnostic.render(&sources, is_colored) + "\n\n")),
                MessageFormat::Json => drop(writeln!(io::stdout(), "{}", diagnostic.to_json())),
            }
        }
        let has_error = diagnostics.iter().any(|it| it.severity == Severity::Error);
        if has_error { Err(Failed) } else { Ok(()) }
    }

    /// Prints an error that has no source to show.
    pub fn fail(&self, error: Diagnostic) -> Failed {
        self.report(&[error], |_| None).err().unwrap_or(Failed)
    }
}

/// Unlike `eprint!`, it does not panic on a closed pipe.
fn say(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
