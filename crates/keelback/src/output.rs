//! Writes the output so that a failed or interrupted build leaves the previous one whole, and
//! nothing else behind.

use std::path::Path;
use std::sync::atomic::{AtomicI32, Ordering};
use std::{fs, io};

use keelback_diagnostics::Diagnostic;

/// Has `write` make the file in a scratch folder beside `path`, and then moves it into place.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&Path) -> Result<(), Diagnostic>,
) -> Result<(), Diagnostic> {
    let failed = |error| cannot_write(path, error);
    // Renaming would replace a device such as /dev/null.
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        let copy = |made: &Path| io::copy(&mut fs::File::open(made)?, &mut fs::File::create(path)?);
        return in_scratch(&std::env::temp_dir(), write, |made| {
            copy(made).map(drop).map_err(failed)
        });
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    in_scratch(folder, write, |made| fs::rename(made, path).map_err(failed))
}

pub fn write(path: &Path, text: &str) -> Result<(), Diagnostic> {
    replace(path, |made| fs::write(made, text).map_err(|error| cannot_write(path, error)))
}

/// Has `write` make the file in a scratch folder, and gives it to `take` before that is removed.
pub fn in_scratch<T>(
    folder: &Path,
    write: impl FnOnce(&Path) -> Result<(), Diagnostic>,
    take: impl FnOnce(&Path) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let _signals = DeferredSignals::start();
    let scratch = tempfile::Builder::new().prefix(".keelback-").tempdir_in(folder);
    let scratch = scratch.map_err(|error| cannot_write(folder, error.kind().into()))?;
    let made = scratch.path().join("output");
    write(&made)?;
    take(&made)
}

pub fn cannot_write(path: &Path, error: io::Error) -> Diagnostic {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    Diagnostic::error("output", format!("cannot write to {}: {error}", path.display()))
}

/// Makes a write past `ulimit -f` fail as one to a full disk does.
pub fn survive_file_size_limit() {
    // SAFETY: no handler is installed.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

const SIGNALS: [libc::c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
static PENDING: AtomicI32 = AtomicI32::new(0);

/// Holds back Ctrl-C and its like until it is dropped. Child processes still get them at once.
struct DeferredSignals {
    previous: [libc::sighandler_t; 3],
}

impl DeferredSignals {
    fn start() -> DeferredSignals {
        extern "C" fn defer(signal: libc::c_int) {
            PENDING.store(signal, Ordering::Relaxed);
        }
        let handler = defer as extern "C" fn(libc::c_int) as libc::sighandler_t;
        // SAFETY: the handler only stores to an atomic.
        DeferredSignals { previous: SIGNALS.map(|signal| unsafe { libc::signal(signal, handler) }) }
    }
}

impl Drop for DeferredSignals {
    fn drop(&mut self) {
        // SAFETY: this restores the handlers that `signal` gave, and then sends what they missed.
        unsafe {
            for (signal, handler) in SIGNALS.into_iter().zip(self.previous) {
                libc::signal(signal, handler);
            }
            if let signal @ 1.. = PENDING.swap(0, Ordering::Relaxed) {
                libc::raise(signal);
            }
        }
    }
}
