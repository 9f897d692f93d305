//! What never ends meets a limit that names the function, and what is merely large builds.

use std::fmt::Write;
use std::path::Path;

use crate::sandbox::{KEELBACK, Outcome, Sandbox};

crate::tests![
    endless_specialisation,
    endless_unrolling,
    types_and_syntax_that_nest,
    constants_that_double,
    many_prebuilt_objects,
    a_long_function,
    many_classes_that_call_one_method,
];

const IMPORTS: &str = "
from rpython.rlib.objectmodel import specialize
from rpython.rlib.unroll import unrolling_iterable
";

/// Runs the command on a program that has `culprit(x)`, with 2 GiB for its data.
fn keelback(python: &Path, command: &str, source: &str) -> Outcome {
    let main = "def main(argv):\n    return culprit(len(argv))\n";
    let sandbox = Sandbox::with(python, format!("{IMPORTS}{source}\n{main}"));
    let script = format!("ulimit -d 2097152; exec \"$0\" {command} --python \"$1\" program.py");
    Outcome::of(sandbox.command("sh").args(["-c", &script, KEELBACK]).arg(python))
}

fn meets_a_limit(python: &Path, source: &str, function: &str) {
    keelback(python, "check", source).exits(1).says("error[limit]").says(&format!("`{function}`"));
}

fn endless_specialisation(python: &Path) {
    let recursions = [
        ("@specialize.arg(0)", "0", "grow(n + 1, x)"),
        ("@specialize.arg(0)", "''", "grow(n + 'a', x) + grow(n + 'b', x)"),
        ("@specialize.argtype(0)", "x", "grow([n], x)"),
        ("@specialize.argtype(0)", "x", "grow((n, n), x)"),
    ];
    for (decorator, first, again) in recursions {
        let grow = format!("{decorator}\ndef grow(n, x): return {again} if x else 0");
        meets_a_limit(python, &format!("{grow}\ndef culprit(x): return grow({first}, x)"), "grow");
    }
    let memo = "
class Tag(object):
    def _freeze_(self): return True
@specialize.memo()
def following(tag): return Tag()
FIRST = Tag()
def culprit(x):
    tag = FIRST
    for _ in range(x): tag = following(tag)
    return int(tag is FIRST)";
    meets_a_limit(python, memo, "following");
}

fn endless_unrolling(python: &Path) {
    let nested = "
ITEMS = unrolling_iterable(range(1000))
def culprit(x):
    for a in ITEMS:
        for b in ITEMS:
            for c in ITEMS:
                for d in ITEMS: pass
    return x";
    meets_a_limit(python, nested, "culprit");
    let endless = "import itertools\nITEMS = unrolling_iterable(itertools.count())";
    keelback(python, "check", endless).exits(1).says("program.py:5").says("cannot be unrolled");
}

fn types_and_syntax_that_nest(python: &Path) {
    let tuples = "def nest(x): return (nest(x - 1), 1) if x else None
def culprit(x): return int(nest(x) is None)";
    meets_a_limit(python, tuples, "nest");
    meets_a_limit(python, &format!("def culprit(x): return x{}", " + x".repeat(950)), "culprit");
}

fn constants_that_double(python: &Path) {
    let doubling = |first: &str, next: &str| {
        let turns = "TURNS = unrolling_iterable(range(60))";
        let body = format!("    for _ in TURNS: it = {next}\n    return int(it == {first})");
        format!("{turns}\ndef culprit(x):\n    it = {first}\n{body}")
    };
    keelback(python, "check", &doubling("'a'", "it + it")).exits(0);
    keelback(python, "check", &doubling("'a'", "it * 4000")).exits(0);
    meets_a_limit(python, &doubling("(1,)", "it + it"), "culprit");
    assert!(matches!(keelback(python, "check", &doubling("3", "it * it")).status, Some(0 | 1)));
}

fn many_prebuilt_objects(python: &Path) {
    let source = "
class Link(object):
    def __init__(self, rest): self.rest = rest
LINKS = [None]
for _ in range(50000): LINKS.append(Link(LINKS[-1]))
def culprit(x):
    link = LINKS[-x]
    while link is not None: link, x = link.rest, x + 1
    print(x)
    return 0";
    keelback(python, "run", source).exits(0).prints("50001\n");
}

fn a_long_function(python: &Path) {
    let (mut source, mut expected) = ("def culprit(x):\n".to_owned(), 1);
    for number in 0..2500 {
        writeln!(source, "    if x & 1:\n        x = (x * 6 + {}) & 4095", 2 * number + 1).unwrap();
        expected = (expected * 6 + 2 * number + 1) & 4095;
    }
    source += "    print(x)\n    return 0";
    keelback(python, "run", &source).exits(0).prints(&format!("{expected}\n"));
}

/// A term for each class at each call would not fit in the memory that is allowed.
fn many_classes_that_call_one_method(python: &Path) {
    let mut source = "class Node(object): pass\n".to_owned();
    for number in 0..2000 {
        let sum = "self.child.run(x) + self.child.run(x) + self.child.run(x) + self.child.run(x)";
        writeln!(source, "class Node{number}(Node):").unwrap();
        writeln!(source, "    def run(self, x): return {sum} if x else {number}").unwrap();
    }
    source += "
KINDS = Node.__subclasses__()
def culprit(x):
    node = KINDS[x]()
    node.child = KINDS[x + 1]()
    return node.run(x)";
    keelback(python, "check", &source).exits(0);
}
