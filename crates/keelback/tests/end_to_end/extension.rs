//! Extension modules, imported by the Python that built them.

use std::path::Path;

use crate::sandbox::{Outcome, Sandbox};

crate::tests![
    a_module_works_in_every_mode,
    a_module_has_stubs,
    what_cannot_cross_is_named,
    changing_a_kept_argument_is_refused,
    a_kept_argument_can_be_read_or_copied,
    a_module_needs_a_name_that_python_can_import,
];

const SHAPES: &str = include_str!("../extension/shapes.py");

fn build(sandbox: &Sandbox, flags: &[&str]) -> Outcome {
    sandbox.keelback(&[&["build", "--emit", "extension", "program.py"], flags].concat())
}

fn a_module_works_in_every_mode(python: &Path) {
    let sandbox = Sandbox::with(python, SHAPES);
    sandbox.write("check.py", include_str!("../extension/check.py"));
    build(&sandbox, &["-Ojit", "-o", "shapes.abi3.so"]).exits(0);
    build(&sandbox, &["-O0", "-o", "other.so"]).exits(0);
    for stress in ["", "gc=101"] {
        let mut command = sandbox.command(python);
        command.arg("check.py").env("KEELBACK_STRESS", stress).env("PYPYLOG", "jit-summary:-");
        Outcome::of(&mut command).exits(0).prints("ok\n").says("Total # of loops:");
    }
}

fn a_module_has_stubs(python: &Path) {
    let sandbox = Sandbox::with(python, SHAPES);
    build(&sandbox, &[]).exits(0);
    assert_eq!(sandbox.files(), ["program.abi3.so", "program.py", "program.pyi"]);
    let stubs = String::from_utf8(sandbox.read("program.pyi")).unwrap();
    for part in [
        "class ShapeError(ValueError): ...\n",
        "class Square(Shape):\n    def __init__(self, side: float) -> None: ...\n",
        "\ndef add(a: int, b: int = ..., *, times: int = ...) -> int: ...\n",
        "\ndef largest(shapes: list[Shape]) -> Shape | None: ...\n",
    ] {
        assert!(stubs.contains(part), "{part} is not in:\n{stubs}");
    }
}

fn what_cannot_cross_is_named(python: &Path) {
    for (source, message) in [
        ("\ndef f(a: set[int]) -> int: return 0", "there is no conversion for `set[int]`"),
        ("\ndef f(a, b: int) -> int: return 0", "parameter `a` of `f` needs an annotation"),
        ("\ndef f(a: int): return 0", "result of `f` needs an annotation"),
        ("\ndef f(*a: int) -> int: return 0", "with `*` or `**`"),
        ("\ndef f(a: 'Absent') -> int: return 0", "name 'Absent' is not defined"),
    ] {
        build(&Sandbox::with(python, source), &[]).exits(1).says(message).says("program.py:2");
    }
    build(&Sandbox::with(python, "def f(a): return a"), &[]).exits(1).says("no public function");
}

/// Each line that is marked must be reported, and no other.
fn changing_a_kept_argument_is_refused(python: &Path) {
    let source = include_str!("../extension/changes_kept.py");
    let outcome = build(&Sandbox::with(python, source), &[]);
    let outcome = outcome.exits(1).says("kept-argument").says("it is kept here");
    let headings = outcome.stderr.split("error[").filter_map(|error| error.lines().nth(1));
    let places: Vec<_> = headings.collect();
    for (line, text) in (1..).zip(source.lines()) {
        let is_reported = places.iter().any(|place| place.contains(&format!(".py:{line}:")));
        assert_eq!(is_reported, text.ends_with("# refused"), "{text}\n{}", outcome.stderr);
    }
}

fn a_kept_argument_can_be_read_or_copied(python: &Path) {
    let sandbox = Sandbox::with(python, include_str!("../extension/reads_kept.py"));
    build(&sandbox, &["-O0"]).exits(0);
    sandbox.write("check.py", include_str!("../extension/check_kept.py"));
    Outcome::of(sandbox.command(python).arg("check.py")).exits(0).prints("ok\n");
}

fn a_module_needs_a_name_that_python_can_import(python: &Path) {
    let sandbox = Sandbox::with(python, SHAPES);
    build(&sandbox, &["-o", "my-module.so"]).exits(2).says("`my-module` cannot be");
}
