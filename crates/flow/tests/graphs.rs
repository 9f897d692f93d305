//! Python in, flow graphs out.

use expect_test::{Expect, expect};
use keelback_flow::{Variant, World};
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
    let graph = keelback_flow::build(&mut world, (main, function), &body, &Variant::plain(1));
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
    check(
        source,
        expect![[r#"
        b0(v0):
          v1 = GetAttr("op_B") v0
          Return v1
    "#]],
    );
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
    check(
        source,
        expect![[r#"
        b0(v0):
          v1 = Truth v0
          branch v1, b1, b2
        b1():
          jump b3(1)
        b2():
          jump b3(2)
        b3(v6):
          Return v6
    "#]],
    );
}

#[test]
fn a_test_narrows_the_local_on_each_side() {
    let source = "
def main(argv):
    if argv is None:
        return argv
    return argv.size
";
    check(
        source,
        expect![[r#"
        b0(v0):
          v1 = Compare(Is) v0, None
          v2 = Truth v1
          branch v2, b1, b2
        b1():
          v5 = Narrow { test: Compare(Is), holds: true } v0, None
          Return v5
        b2():
          v7 = Narrow { test: Compare(Is), holds: false } v0, None
          v9 = GetAttr("size") v7
          Return v9
    "#]],
    );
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
    check(
        source,
        expect![[r#"
        b0(v0):
          v1 = GetAttr("x") v0
          v2 = Operator("setitem") v0, "x", v1
          v3 = GetAttr("y") v0
          v4 = Operator("setitem") v0, "y", v3
          End None
    "#]],
    );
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
    check(
        source,
        expect![[r#"
        b0(v0):
          v2 = GetAttr("first") v0 catch b1
          v3 = SetAttr("last") v0, 0
          Return v2
        b1(v1):
          v5 = SetAttr("last") v0, 0
          Raise v1
    "#]],
    );
}

#[test]
fn only_masked_arithmetic_wraps() {
    let source = "
from rpython.rlib.rarithmetic import ovfcheck
def main(argv):
    masked = (argv * 3 + 1) & 255
    return ovfcheck(masked * argv) - 1
";
    check(
        source,
        expect![[r#"
        b0(v0):
          v1 = Mul Wraps v0, 3
          v2 = Add Wraps v1, 1
          v3 = And Fails v2, 255
          v4 = Mul Raises v3, v0
          v5 = Sub Fails v4, 1
          Return v5
    "#]],
    );
}
