//! Asks each Python on the machine about small programs.

mod loading;
mod objects;
mod syntax;

use std::fs;
use std::path::Path;
use std::rc::Rc;

use keelback_diagnostics::Diagnostic;
use keelback_host::{Dialect, Host, Object, Python, Value};
use keelback_testkit::{python_trials, pythons, tests};
use tempfile::TempDir;

fn main() {
    let pythons = pythons();
    let groups =
        [("loading", loading::TESTS), ("objects", objects::TESTS), ("syntax", syntax::TESTS)];
    let trials = groups.iter().flat_map(|(group, tests)| python_trials(group, tests, &pythons));
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), trials.collect()).exit();
}

/// A host, and a folder in which `program.py` is the target.
struct Session {
    host: Python,
    folder: TempDir,
}

impl Session {
    fn start(python: &Path) -> Session {
        Session {
            host: Python::start(python.as_os_str()).unwrap(),
            folder: TempDir::new().unwrap(),
        }
    }

    fn loaded(python: &Path, source: &str) -> Session {
        let mut session = Session::start(python);
        session.load(format!("{source}\ndef main(argv): return 0\n")).unwrap();
        session
    }

    fn write(&self, name: &str, source: impl AsRef<[u8]>) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, source).unwrap();
    }

    fn load(&mut self, source: impl AsRef<[u8]>) -> Result<Option<String>, Box<Diagnostic>> {
        self.write("program.py", source);
        let target =
            self.host.load(&self.folder.path().join("program.py"), &["arg".into()], true)?;
        Ok(target.exe_name)
    }

    fn is_python_2(&self) -> bool {
        self.host.dialect() == Dialect::Python2
    }

    /// A global of the program, or an attribute of one, as in `Class.method`.
    fn value(&mut self, path: &str) -> Value {
        let module = self.host.module("program").unwrap();
        path.split('.').fold(module, |owner, name| self.host.attribute(&owner, name).unwrap())
    }

    fn object(&mut self, path: &str) -> Rc<Object> {
        let handle = self.value(path).handle().unwrap();
        self.host.describe(handle)
    }
}
