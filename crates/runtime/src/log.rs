//! The log that `PYPYLOG` asks for, made of nested sections.
//!
//! `PREFIX,PREFIX:FILE` logs the sections whose names start with a prefix, and `:FILE` logs all.
//! A bare `FILE` logs when every section starts and stops, but nothing that is printed in one.
//! The file `-` is standard error, and `%d` in a name is the process id.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use crate::environment::warn;

struct Log {
    /// `None` logs only times.
    prefixes: Option<Vec<String>>,
    output: BufWriter<Box<dyn Write + Send>>,
    /// Whether each open section is wanted.
    open: Vec<bool>,
    started: Instant,
}

static LOG: LazyLock<Option<Mutex<Log>>> = LazyLock::new(|| {
    let setting = std::env::var("PYPYLOG").ok().filter(|setting| !setting.is_empty())?;
    let (prefixes, path) = parse(&setting);
    let path = path.replace("%d", &std::process::id().to_string());
    let output: Box<dyn Write + Send> = match path.as_str() {
        "-" | "" => Box::new(io::stderr()),
        path => Box::new(
            File::create(path)
                .map_err(|error| warn(format_args!("PYPYLOG: cannot write {path}: {error}")))
                .ok()?,
        ),
    };
    let output = BufWriter::new(output);
    Some(Mutex::new(Log { prefixes, output, open: Vec::new(), started: Instant::now() }))
});

fn parse(setting: &str) -> (Option<Vec<String>>, &str) {
    match (setting.strip_prefix('+'), setting.split_once(':')) {
        (Some(path), _) => (None, path),
        (None, Some((list, path))) => (Some(list.split(',').map(String::from).collect()), path),
        (None, None) => (None, setting),
    }
}

fn log() -> Option<MutexGuard<'static, Log>> {
    Some(LOG.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
}

impl Log {
    fn wants(&self, name: &str) -> bool {
        self.prefixes.iter().flatten().any(|prefix| name.starts_with(prefix))
    }

    fn stamp(&mut self, wanted: bool, text: impl Display) {
        if wanted || self.prefixes.is_none() {
            let time = self.started.elapsed().as_nanos();
            self.line(format_args!("[{time:x}] {text}"));
        }
    }

    /// A log that cannot be written must not stop the program.
    fn line(&mut self, text: impl Display) {
        let _ = writeln!(self.output, "{text}");
        if self.open.is_empty() {
            let _ = self.output.flush();
        }
    }
}

/// Whether what is printed in a section of this name is logged.
pub fn enabled(name: &str) -> bool {
    log().is_some_and(|log| log.wants(name))
}

/// Whether there is a log at all.
pub fn exists() -> bool {
    LOG.is_some()
}

/// Logs a whole section. `text` is called only if it is wanted.
pub fn section<T: Display>(name: &str, text: impl FnOnce() -> T) {
    start(name);
    if enabled(name) {
        print(text().to_string().trim_end_matches('\n'));
    }
    stop(name);
}

pub fn start(name: &str) {
    if let Some(mut log) = log() {
        let wanted = log.wants(name);
        log.open.push(wanted);
        log.stamp(wanted, format_args!("{{{name}"));
    }
}

pub fn stop(name: &str) {
    if let Some(mut log) = log() {
        let wanted = log.open.pop().unwrap_or(false);
        log.stamp(wanted, format_args!("{name}}}"));
    }
}

/// Whether there is a log and [`print`] would write to it now.
pub fn is_printing() -> bool {
    log().is_some_and(|log| log.open.last().copied().unwrap_or(true))
}

/// Logs a line, unless it is in a section that is not wanted.
pub fn print(line: impl Display) {
    if is_printing()
        && let Some(mut log) = log()
    {
        log.line(line);
    }
}

pub(crate) fn flush() {
    if let Some(mut log) = log() {
        let _ = log.output.flush();
    }
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn settings_name_prefixes_and_a_file() {
        let prefixes = |list: &[&str]| Some(list.iter().map(|text| text.to_string()).collect());
        assert_eq!(parse("jit-log,gc:a:b"), (prefixes(&["jit-log", "gc"]), "a:b"));
        assert_eq!(parse(":-"), (prefixes(&[""]), "-"));
        assert_eq!(parse("times.log"), (None, "times.log"));
        assert_eq!(parse("+a:b"), (None, "a:b"));
    }
}
