//! Starts Python, and carries messages to and from the agent.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufReader, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};

use keelback_diagnostics::Diagnostic;

use crate::package;

/// Replaces this process with a Python that runs the script, with `rpython` importable.
/// The script may be `-m` and a module. It returns only if that fails.
pub fn run_script(python: &OsStr, script_and_args: &[OsString]) -> Diagnostic {
    match launcher(python, &[]) {
        Ok(mut command) => {
            // Tests of traces build with the keelback that runs them.
            command.envs(std::env::current_exe().map(|path| ("KEELBACK", path)));
            cannot_start(python, command.arg("script").args(script_and_args).exec())
        }
        Err(diagnostic) => diagnostic,
    }
}

fn launcher(python: &OsStr, flags: &[&str]) -> Result<Command, Diagnostic> {
    let folders = package::folders()?;
    let mut command = Command::new(python);
    command.arg("-B").args(flags).arg(folders.python.join("launch.py")).arg(folders.code_cache);
    // These would strip asserts, hide the launcher's folder and open a prompt.
    for name in ["PYTHONOPTIMIZE", "PYTHONSAFEPATH", "PYTHONINSPECT"] {
        command.env_remove(name);
    }
    Ok(command)
}

fn cannot_start(python: &OsStr, error: io::Error) -> Diagnostic {
    let message = match error.kind() {
        io::ErrorKind::NotFound => format!("cannot find the Python `{}`", python.display()),
        _ => format!("cannot run the Python `{}`: {error}", python.display()),
    };
    Diagnostic::error("missing-python", message).help(SUPPORTED)
}

pub(crate) const SUPPORTED: &str = "give the path of Python 2.7, or of 3.9 or later, with --python";

pub(crate) struct Process {
    /// `None` if another process started the agent.
    child: Option<Child>,
    channel: BufReader<UnixStream>,
}

impl Process {
    pub fn spawn(python: &OsStr) -> Result<Process, Diagnostic> {
        let mut command = launcher(python, &["-u"])?;
        let mut spawn = || {
            let (ours, theirs) = UnixStream::pair()?;
            // What the target prints goes to standard error, clear of our own output.
            command.arg("serve").stdin(OwnedFd::from(theirs)).stdout(io::stderr());
            // The order of a set, and so the executable, is the same in every build.
            command.env("PYTHONHASHSEED", "0");
            end_with_this_thread(&mut command);
            Ok(Process::new(Some(command.spawn()?), ours))
        };
        spawn().map_err(|error| cannot_start(python, error))
    }

    /// The agent that is already at the other end of standard input.
    pub fn attach() -> Result<Process, Diagnostic> {
        let channel = io::stdin().as_fd().try_clone_to_owned().map_err(|error| {
            Diagnostic::error("missing-python", format!("cannot use standard input: {error}"))
        })?;
        Ok(Process::new(None, channel.into()))
    }

    fn new(child: Option<Child>, channel: UnixStream) -> Process {
        Process { child, channel: BufReader::with_capacity(1 << 16, channel) }
    }

    pub fn send(&mut self, message: &[u8]) -> io::Result<()> {
        let length = u32::try_from(message.len()).map_err(io::Error::other)?;
        self.channel.get_mut().write_all(&[&length.to_le_bytes(), message].concat())
    }

    pub fn receive(&mut self) -> io::Result<Vec<u8>> {
        let mut length = [0; 4];
        self.channel.read_exact(&mut length)?;
        let mut message = vec![0; u32::from_le_bytes(length) as usize];
        self.channel.read_exact(&mut message)?;
        Ok(message)
    }

    /// How the process ended. If it is still running, this ends it.
    pub fn stop(&mut self) -> io::Result<ExitStatus> {
        let child = self.child.as_mut().ok_or(io::ErrorKind::NotFound)?;
        child.kill()?;
        child.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

/// A target that loops for ever must not outlive a compiler that was killed.
fn end_with_this_thread(command: &mut Command) {
    // SAFETY: between fork and exec the closure makes one system call and touches no memory.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        });
    }
}
