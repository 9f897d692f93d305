//! Python in, flow graphs out.

use expect_test::{Expect, expect};
use keelback_flow::World;
use keelback_host::{Object, Python};

/// Checks the graph of `main(argv)`.
fn check(source: &str, expected: Expect) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("program.py");
    std::fs::write(&path, source).unwrap();
    let mut host = Python::start("python3".as_ref()).unwrap();
    host.load(&path, &[], false).unwrap();
    let mut world = World::new(&mut host);
    let main = world.host.entry_point();
    let (object, body) = (world.describe(main), world.host.body(main).unwrap());
    let Object::Function(function) = &*object else { panic!("`main` is {object:?}") };
    let graph = keelback_flow::build(&mut world, (main, function), &body, &[None]);
    expected.assert_eq(&graph.to_string());
}

#[test]
fn constants_fold_and_dead_branches_are_not_visited() {
    let source = "
DEBUG, NAMES = False, ('a', 'b')
def main(argv):
    if DEBUG:
        undefined()
    return getattr(argv, 'op_' + NAMES[len(NAMES) - 1].upper())
";
    check(source, expect![[""]]);
}

#[test]
fn only_live_locals_become_parameters() {
    let source = "
def main(argv):
    if argv:
        kept, dead = 1, 'text'
    else:
        kept, dead = 2, 3
    return kept
";
    check(source, expect![[""]]);
}

#[test]
fn a_test_narrows_the_local_on_each_side() {
    let source = "
def main(argv):
    if argv is None:
        return argv
    return argv.size
";
    check(source, expect![[""]]);
}

#[test]
fn an_unrolled_loop_has_a_constant_in_each_turn() {
    let source = "
from rpython.rlib.unroll import unrolling_iterable
FIELDS = unrolling_iterable(['x', 'y'])
def main(argv):
    for name in FIELDS:
        argv[name] = getattr(argv, name)
";
    check(source, expect![[""]]);
}

#[test]
fn finally_runs_on_each_way_out() {
    let source = "
def main(argv):
    try:
        return argv.first
    finally:
        argv.last = 0
";
    check(source, expect![[""]]);
}

#[test]
fn only_masked_arithmetic_wraps() {
    let source = "
from rpython.rlib.rarithmetic import ovfcheck
def main(argv):
    masked = (argv * 3 + 1) & 255
    return ovfcheck(masked * argv) - 1
";
    check(source, expect![[""]]);
}
