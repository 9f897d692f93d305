//! Random flow graphs, irreducible ones too, agree with the reference interpreter.
//!
//! They pass references round joins, loops, calls and handlers, which is where a root gets lost.

use std::fmt::Write;

use fastrand::Rng;

use crate::{Backend, check_prints, parse};

tests![random_graphs_keep_their_roots];

const FUNCTIONS: usize = 60;

/// `@coin` gives only 0 once the fuel is used up. Nothing but `@make` and `@risk` allocates.
const SUPPORT: &str = "
struct Node { next: ref, value: i64 }
array Refs of ref
object $end = Node { next: $end, value: 1 }
object $fuel = Node { value: 0 }
object $sum = Node { value: 0 }
fn @coin() -> int {
    fuel = get_field Node.value $fuel
    less = int_sub fuel, 1
    set_field Node.value $fuel, less
    sum = get_field Node.value $sum
    mixed = int_mul sum, 6364136223846793005
    heads = int_lt mixed, 0
    lasts = int_lt 0, fuel
    result = int_and heads, lasts
    call @note $fuel
    return result
}
fn @note(node: ref) {
    value = get_field Node.value node
    old = get_field Node.value $sum
    scaled = int_mul old, 31
    sum = int_add scaled, value
    set_field Node.value $sum, sum
    return
}
fn @make(next: ref) -> ref {
    node = new Node
    sum = get_field Node.value $sum
    set_field Node.value node, sum
    set_field Node.next node, next
    return node
}
fn @risk(next: ref) -> ref {
    node = call @make next
    heads = call @coin
    branch heads, fail, fine
fail:
    raise node
fine:
    return node
}
";

struct Generator {
    rng: Rng,
    text: String,
    values: usize,
}

impl Generator {
    fn fresh(&mut self) -> String {
        self.values += 1;
        format!("x{}", self.values)
    }

    fn pick(&mut self, nodes: &[String]) -> String {
        self.rng.choice(nodes).unwrap().clone()
    }

    fn statement(&mut self, nodes: &mut Vec<String>) {
        let (a, b, new) = (self.pick(nodes), self.pick(nodes), self.fresh());
        let (line, defines) = match self.rng.u8(..40) {
            0..5 => (format!("{new} = call @make {a}"), true),
            5..13 => (
                format!(
                    "{new} = new Node\nset_field Node.next {new}, {a}\n\
                     set_field Node.value {new}, {}",
                    self.values
                ),
                true,
            ),
            13..16 => (
                format!(
                    "{new}n = int_add 2, 0\n{new}v = get_field Node.value {b}\n\
                     {new}l = int_and {new}v, 1\n{new}s = int_add {new}l, {new}n\n\
                     {new}a = new_array Refs {new}s\nset_item Refs {new}a, 1, {a}\n\
                     {new} = get_item Refs {new}a, 1"
                ),
                true,
            ),
            16..21 => (format!("{new} = get_field Node.next {a}"), true),
            21 => (format!("{new} = call @risk {a}"), true),
            22..29 => (format!("set_field Node.next {a}, {b}"), false),
            _ => (format!("call @note {a}"), false),
        };
        writeln!(self.text, "{line}").unwrap();
        nodes.extend(defines.then_some(new));
    }

    fn function(&mut self, index: usize) {
        // Each block leads to the next, and to any other but the entry.
        let count = self.rng.usize(2..12);
        let others: Vec<usize> = (0..count).map(|_| self.rng.usize(1..=count)).collect();
        let mut defined: Vec<Vec<String>> = Vec::new();
        writeln!(self.text, "fn @f{index}(p0: ref) -> ref {{").unwrap();
        for block in 0..=count {
            if block != 0 {
                writeln!(self.text, "b{block}(p{block}: ref):").unwrap();
            }
            let above = (0..block).filter(|&above| dominates(above, block, &others));
            let mut nodes: Vec<_> = above.flat_map(|above| defined[above].clone()).collect();
            let inherited = nodes.len();
            nodes.push(format!("p{block}"));
            (0..self.rng.usize(..5)).for_each(|_| self.statement(&mut nodes));
            let (a, b, new) = (self.pick(&nodes), self.pick(&nodes), self.fresh());
            let exit = match others.get(block) {
                None => format!("return {a}\n}}"),
                Some(other) if self.rng.u8(..4) == 0 => format!(
                    "{new} = call @risk {a}\n{new}e = catch b{}({new}), b{other}({new}e)",
                    block + 1
                ),
                Some(other) => {
                    format!("{new} = call @coin\nbranch {new}, b{other}({a}), b{}({b})", block + 1)
                }
            };
            writeln!(self.text, "{exit}").unwrap();
            defined.push(nodes.split_off(inherited));
        }
    }
}

/// Whether an earlier block lies on every path to a later one.
fn dominates(above: usize, below: usize, others: &[usize]) -> bool {
    let (mut seen, mut pending) = (vec![false; others.len() + 1], vec![0]);
    while let Some(block) = pending.pop() {
        if block != above && !std::mem::replace(&mut seen[block], true) {
            pending.extend(others.get(block).into_iter().flat_map(|&other| [block + 1, other]));
        }
    }
    !seen[below]
}

/// `KEELBACK_TEST_SEEDS=0..100` tries more programs.
fn random_graphs_keep_their_roots(backend: Backend) {
    for seed in keelback_testkit::seeds(2) {
        let mut generator =
            Generator { rng: Rng::with_seed(seed), text: SUPPORT.into(), values: 0 };
        (0..FUNCTIONS).for_each(|index| generator.function(index));
        let mut text = generator.text + "fn @main() -> int {\n";
        for n in 0..FUNCTIONS {
            writeln!(
                text,
                "set_field Node.value $fuel, 40\nset_field Node.next $end, $end\n\
                 a{n} = call @make $end\nr{n} = call @f{n} a{n}\ne{n} = catch b{n}(r{n}), b{n}(e{n})\n\
                 b{n}(p{n}: ref):\ncall @note p{n}\ncall @note a{n}\n\
                 s{n} = get_field Node.value $sum\ncall @print s{n}"
            )
            .unwrap();
        }
        text += "return 0\n}";
        let reference = keelback_interp::run(&parse(&text), &Default::default());
        assert_eq!(reference.end, keelback_interp::End::Exited(0), "seed {seed}");
        let output = String::from_utf8(reference.output).unwrap();
        check_prints(backend, &text, output.lines().map(|line| line.parse().unwrap()));
    }
}
