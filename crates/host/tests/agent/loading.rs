//! Importing a target, and the ways in which that fails.

use std::fs;
use std::path::Path;

use keelback_host::{Host, Object, Value};

use crate::Session;

crate::tests![
    the_target_protocol,
    a_package_may_share_the_targets_name,
    standard_streams_are_the_targets_own,
    failures_name_the_programs_line,
    a_dead_host_is_reported,
    edits_are_seen_and_no_bytecode_is_left,
];

fn the_target_protocol(python: &Path) {
    let mut session = Session::start(python);
    session.write("rpython/__init__.py", "raise ImportError('not ours')");
    session.write("ast.py", "MINE = 1");
    let source = "
import ast, sys
from rpython import _prelude
assert ast.MINE and sys.argv[0].endswith('rpython')
def start(argv): return 0
def target(driver, args):
    driver.exe_name = '%(targetname)s-' + args[0] + str(driver.config.translation.jit)
    return start, None
";
    assert_eq!(session.load(source).unwrap().as_deref(), Some("program-argTrue"));
    assert_eq!(session.value("start"), Value::Object(session.host.entry_point()));
}

fn a_package_may_share_the_targets_name(python: &Path) {
    let mut session = Session::start(python);
    session.write("program/__init__.py", "def main(argv): return 0");
    session.load("from program import main").unwrap();
}

fn standard_streams_are_the_targets_own(python: &Path) {
    let source = "import os, sys\nread = len(sys.stdin.read())\nos.close(0)\nos.close(1)";
    assert_eq!(Session::loaded(python, source).value("read"), Value::Int(0));
}

fn failures_name_the_programs_line(python: &Path) {
    let cases = [
        ("x = 1\ny = (2 3)\n", "syntax-error", Some(("program.py", 2))),
        ("\nimport broken\n", "syntax-error", Some(("broken.py", 3))),
        ("\n\nimport raising\n", "import-failed", Some(("raising.py", 2))),
        ("import os\nos.path.join(1, 2)\n", "import-failed", Some(("program.py", 2))),
        ("def target(driver, args):\n    return 1 // 0", "import-failed", Some(("program.py", 2))),
        ("import sys\nsys.exit(3)\n", "import-exited", Some(("program.py", 2))),
        ("x = 1\n", "no-entry-point", None),
        ("def target(driver, args): return 1\n", "no-entry-point", None),
    ];
    for (source, code, place) in cases {
        let mut session = Session::start(python);
        session.write("broken.py", "\n\ndef (): pass\n");
        session.write("raising.py", "\nraise ValueError(u'\\xe9')\n");
        let error = session.load(source).unwrap_err();
        let found =
            error.location.as_ref().map(|at| (at.file.rsplit('/').next().unwrap(), at.line));
        assert_eq!((error.code, found), (code, place), "{error:?}");
        assert!(error.labels.iter().all(|(at, _)| at.file.ends_with("program.py")), "{error:?}");
    }
}

fn a_dead_host_is_reported(python: &Path) {
    let mut session = Session::loaded(python, "from os import _exit\nclass Big(object): pass");
    let exit = session.value("_exit");
    let outcome = session.host.while_alive(|host| host.call(&exit, &[Value::Int(7)]).unwrap());
    assert!(outcome.unwrap_err().message.contains("status: 7"));
    assert!(session.host.module("os").is_err());
    assert!(matches!(*session.host.describe(keelback_host::Handle(9999)), Object::Opaque { .. }));
}

fn edits_are_seen_and_no_bytecode_is_left(python: &Path) {
    let mut session = Session::start(python);
    for number in [1, 2, 2] {
        session.host = Session::start(python).host;
        session.write("package/__init__.py", format!("number = {number}"));
        session.load("from package import number\ndef main(argv): return 0").unwrap();
        assert_eq!(session.value("number"), Value::Int(number));
    }
    assert_eq!(fs::read_dir(session.folder.path()).unwrap().count(), 2);
    assert_eq!(fs::read_dir(session.folder.path().join("package")).unwrap().count(), 1);
}
