//! Links a program's object files with the runtime, which this crate carries inside it.
//!
//! The executable needs only the C library and those that the program names. It appears whole or
//! not at all, and the same input gives the same bytes. Nothing here looks inside an object file.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use keelback_abi::extension::INIT_SYMBOL;

const RUNTIME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.o"));
/// With the JIT, and with what an extension module needs.
const WHOLE_RUNTIME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime-whole.o"));

const FLAGS: &[&str] =
    &["-static-libgcc", "-fno-use-linker-plugin", "-Wl,--gc-sections,--as-needed,--build-id=none"];

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether the program was built with a JIT.
    pub jit: bool,
    /// What the program's C code needs, such as libraries.
    pub arguments: Vec<std::ffi::OsString>,
    /// The name of the module, to write an extension module for CPython and not an executable.
    pub extension: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot find `cc`, which keelback needs to link: install a C compiler such as gcc")]
    MissingCc,
    #[error("cannot run `cc`: {0}")]
    Spawn(io::Error),
    #[error("`cc` could not link the program:\n{0}")]
    Failed(String),
    #[error("cannot write {}: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
}

/// Whether an extension module can have this name.
pub fn is_module_name(name: &str) -> bool {
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_word && name.starts_with(|first: char| !first.is_ascii_digit())
}

/// Writes an executable or an extension module, in place of any file that is there.
pub fn link(objects: &[Vec<u8>], output: &Path, options: &Options) -> Result<(), Error> {
    let cannot_write = |source| Error::Write { path: output.into(), source };
    // Beside the output, so that the last step is a rename.
    let folder = output.parent().unwrap_or(Path::new("."));
    let scratch =
        tempfile::Builder::new().prefix(".keelback-").tempdir_in(folder).map_err(cannot_write)?;

    // Names are relative to the scratch folder, so that no path of the user's becomes an argument.
    let mut cc = Command::new("cc");
    cc.current_dir(scratch.path()).stdin(Stdio::null()).args(FLAGS).args(["-o", "program"]);
    if let Some(name) = &options.extension {
        assert!(is_module_name(name));
        // All else is private, so that each module in a process has a runtime of its own.
        let exports = format!("{{ global: PyInit_{name}; local: *; }};");
        std::fs::write(scratch.path().join("exports"), exports).map_err(cannot_write)?;
        cc.args(["-shared", "-Wl,--version-script=exports"]);
        cc.arg(format!("-Wl,--defsym=PyInit_{name}={INIT_SYMBOL}"));
    } else {
        // With fixed addresses, prebuilt objects cost nothing until they are used.
        cc.arg("-no-pie");
    }
    let runtime = if options.jit || options.extension.is_some() { WHOLE_RUNTIME } else { RUNTIME };
    for (index, object) in objects.iter().map(Vec::as_slice).chain([runtime]).enumerate() {
        let name = format!("{index}.o");
        std::fs::write(scratch.path().join(&name), object).map_err(cannot_write)?;
        cc.arg(name);
    }
    let outcome =
        cc.args(&options.arguments).arg("-lm").output().map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::MissingCc,
            _ => Error::Spawn(error),
        })?;
    if !outcome.status.success() {
        return Err(Error::Failed(String::from_utf8_lossy(&outcome.stderr).trim_end().into()));
    }
    std::fs::rename(scratch.path().join("program"), output).map_err(cannot_write)
}
