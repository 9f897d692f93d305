//! Where the agent and the `rpython` package are on disk, and the cache that they may be in.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use keelback_diagnostics::Diagnostic;

#[allow(dead_code, reason = "each build profile makes one of the variants")]
enum Package {
    /// A debug build reads `python/` in place, so that editing it rebuilds no Rust.
    Checkout(&'static str),
    Embedded {
        hash: u64,
        files: &'static [(&'static str, &'static [u8])],
    },
}

const PACKAGE: Package = include!(concat!(env!("OUT_DIR"), "/package.rs"));

pub(crate) struct Folders {
    /// Holds `launch.py`.
    pub python: PathBuf,
    /// Where the agent keeps compiled modules.
    pub code_cache: PathBuf,
}

pub(crate) fn folders() -> Result<Folders, Diagnostic> {
    let cache = cache_root();
    let prepare = || {
        let cache = std::path::absolute(&cache)?;
        let code_cache = cache.join(concat!("code-", env!("CARGO_PKG_VERSION")));
        fs::create_dir_all(&code_cache)?;
        io::Result::Ok(Folders { python: PACKAGE.unpack(&cache)?, code_cache })
    };
    prepare().map_err(|error| {
        Diagnostic::error("cache", format!("cannot write to {}: {error}", cache.display()))
            .help("set KEELBACK_CACHE to a folder that keelback may write to")
    })
}

fn cache_root() -> PathBuf {
    let setting = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    setting("KEELBACK_CACHE").unwrap_or_else(|| {
        let home = || env::home_dir().unwrap_or_default().join(".cache");
        setting("XDG_CACHE_HOME").unwrap_or_else(home).join("keelback")
    })
}

impl Package {
    fn unpack(&self, cache: &Path) -> io::Result<PathBuf> {
        let (hash, files) = match *self {
            Package::Checkout(path) => return Ok(path.into()),
            Package::Embedded { hash, files } => (hash, files),
        };
        let root = cache.join(format!("python-{hash:016x}"));
        // Each file appears whole or not at all, so builds may race here, and a cache that was
        // partly deleted mends itself.
        for &(name, content) in files {
            let path = root.join(name);
            if !fs::metadata(&path).is_ok_and(|found| found.len() == content.len() as u64) {
                let folder = path.parent().expect("it is under the root");
                fs::create_dir_all(folder)?;
                let partial = tempfile::NamedTempFile::new_in(folder)?;
                fs::write(&partial, content)?;
                partial.persist(&path)?;
            }
        }
        Ok(root)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unpacking_survives_races_and_damage() {
        let package = Package::Embedded { hash: 1, files: &[("a.py", b"a"), ("b/c.py", b"cc")] };
        let cache = tempfile::tempdir().unwrap();
        let unpack = || {
            let root = package.unpack(cache.path()).unwrap();
            assert_eq!(fs::read(root.join("a.py")).unwrap(), b"a");
            assert_eq!(fs::read(root.join("b/c.py")).unwrap(), b"cc");
            root
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(unpack);
            }
        });
        let root = unpack();
        fs::remove_file(root.join("a.py")).unwrap();
        fs::write(root.join("b/c.py"), "").unwrap();
        unpack();
    }
}
