//! Random flow graphs, irreducible ones too, agree with the reference interpreter.
//!
//! They pass references and numbers round joins, loops, calls and handlers, which is where a root
//! or a spilled value gets lost.

use std::fmt::Write;

use fastrand::Rng;

use keelback_testkit::parts;

use crate::{Backend, check_prints, parse};

tests![random_graphs_keep_their_roots];

const FUNCTIONS: usize = 60;

/// Defines `@heads`, which is 0 once the fuel is used up. Each use puts a fresh name for `@`.
const COIN: &str = "
    @fuel = get_field Node.value $fuel
    @less = int_sub @fuel, 1
    set_field Node.value $fuel, @less
    @sum = get_field Node.value $sum
    @mixed = int_mul @sum, 6364136223846793005
    @next = int_add @mixed, @fuel
    set_field Node.value $sum, @next
    @is_negative = int_lt @mixed, 0
    @lasts = int_lt 0, @fuel
    @heads = int_and @is_negative, @lasts";

const SUPPORT: &str = "
struct Node { next: ref, value: i64 }
array Refs of ref
object $end = Node { next: $end, value: 1 }
object $refs = Refs [$end, $end]
object $fuel = Node { value: 0 }
object $sum = Node { value: 0 }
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

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Node,
    /// Of two or three nodes.
    Array,
    Int,
    Float,
}

type Variable = (String, Sort);

#[derive(Default)]
struct Generator {
    rng: Rng,
    text: String,
    names: usize,
    functions: usize,
    /// For each block of the function but its last, what decides its contents.
    blocks: Vec<Rng>,
    /// What the current block can use.
    visible: Vec<Variable>,
}

impl Generator {
    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("x{}", self.names)
    }

    fn pick(&mut self, sort: Sort) -> String {
        let suitable: Vec<_> = self.visible.iter().filter(|it| it.1 == sort).collect();
        let constant = if sort == Sort::Array { "$refs" } else { "0.5" };
        self.rng.choice(suitable).map_or(constant.into(), |it| it.0.clone())
    }

    fn statement(&mut self) {
        use Sort::*;
        let [a, b, int, float] = [Node, Node, Int, Float].map(|sort| self.pick(sort));
        let ([array, other], index) = ([Array; 2].map(|sort| self.pick(sort)), self.rng.u8(..2));
        let new = self.fresh();
        let (lines, defines) = match self.rng.u8(..60) {
            0..5 => (format!("{new} = call @make {a}"), Some(Node)),
            5..13 => (
                format!(
                    "{new} = new Node\nset_field Node.next {new}, {a}\n\
                     set_field Node.value {new}, {int}"
                ),
                Some(Node),
            ),
            13..16 => (
                format!(
                    "{new}l = int_and {int}, 1\n{new}s = int_add {new}l, 2\n\
                     {new} = new_array Refs {new}s\nfill_items Refs {new}, 0, {new}s, {a}"
                ),
                Some(Array),
            ),
            16..21 => (format!("{new} = get_field Node.next {a}"), Some(Node)),
            21 => (format!("{new} = call @risk {a}"), Some(Node)),
            22..29 => (format!("set_field Node.next {a}, {b}"), None),
            29..33 => (format!("{new} = get_field Node.value {a}"), Some(Int)),
            33..35 => (format!("{new} = int_to_float {int}"), Some(Float)),
            35..37 => (format!("{new} = float_to_bits {float}"), Some(Int)),
            37..39 => (format!("set_field Node.value {a}, {int}"), None),
            39..43 => (format!("set_item Refs {array}, {index}, {a}"), None),
            43..47 => (format!("{new} = get_item Refs {array}, {index}"), Some(Node)),
            47 => (format!("fill_items Refs {array}, {index}, 1, {a}"), None),
            48 => (format!("copy_items Refs Refs {other}, 0, {array}, {index}, 1"), None),
            _ => (format!("call @note {a}"), None),
        };
        writeln!(self.text, "{lines}").unwrap();
        self.visible.extend(defines.map(|sort| (new, sort)));
    }

    fn exit(&mut self, next: usize, other: usize) -> String {
        let [a, b, int] = [Sort::Node, Sort::Node, Sort::Int].map(|sort| self.pick(sort));
        let new = self.fresh();
        let branch = format!("branch {new}heads, b{other}({a}, {int}), b{next}({b}, {int})");
        match self.rng.u8(..4) {
            0 => format!(
                "{new} = call @risk {a}\n\
                 {new}e = catch b{next}({new}, {int}), b{other}({new}e, {int})"
            ),
            1 => format!("{new}heads = call @coin\n{branch}"),
            _ => format!("{}\n{branch}", COIN.replace('@', &new)),
        }
    }

    fn function(&mut self) {
        let count = self.rng.usize(2..12);
        parts(self, |it| &mut it.rng, count, |it| it.blocks.push(it.rng.fork()));
        let mut blocks = std::mem::take(&mut self.blocks);
        // Each block leads to the next, and to any other but the entry.
        let last = blocks.len();
        let others: Vec<usize> = blocks.iter_mut().map(|rng| rng.usize(1..=last)).collect();
        blocks.push(self.rng.fork());

        let mut defined: Vec<Vec<Variable>> = Vec::new();
        for (block, rng) in blocks.into_iter().enumerate() {
            self.rng = rng;
            let params = format!("(p{block}: ref, n{block}: int)");
            match block {
                0 => writeln!(self.text, "fn @f{}{params} -> ref {{", self.functions).unwrap(),
                _ => writeln!(self.text, "b{block}{params}:").unwrap(),
            }
            let above = (0..block).filter(|&above| dominates(above, block, &others));
            self.visible = above.flat_map(|above| defined[above].clone()).collect();
            let inherited = self.visible.len();
            self.visible
                .extend([(format!("p{block}"), Sort::Node), (format!("n{block}"), Sort::Int)]);
            let count = self.rng.usize(..5);
            parts(self, |it| &mut it.rng, count, Generator::statement);
            let exit = match others.get(block) {
                Some(&other) => self.exit(block + 1, other),
                None => format!("return {}\n}}", self.pick(Sort::Node)),
            };
            writeln!(self.text, "{exit}").unwrap();
            defined.push(self.visible.split_off(inherited));
        }
        self.functions += 1;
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

fn program(seed: u64) -> String {
    let text =
        format!("{SUPPORT}fn @coin() -> int {{{}\nreturn heads\n}}\n", COIN.replace('@', ""));
    let mut generator = Generator { rng: Rng::with_seed(seed), text, ..Generator::default() };
    parts(&mut generator, |it| &mut it.rng, FUNCTIONS, Generator::function);
    let mut text = generator.text + "fn @main() -> int {\n";
    for n in 0..generator.functions {
        writeln!(
            text,
            "set_field Node.value $fuel, 40\nset_field Node.next $end, $end\n\
             set_field Node.value $sum, 7\nset_field Node.value $end, 1\n\
             a{n} = call @make $end\nr{n} = call @f{n} a{n}, 3\n\
             e{n} = catch b{n}(r{n}), b{n}(e{n})\n\
             b{n}(p{n}: ref):\ncall @note p{n}\ncall @note a{n}\n\
             s{n} = get_field Node.value $sum\ncall @print s{n}"
        )
        .unwrap();
    }
    text + "return 0\n}"
}

fn random_graphs_keep_their_roots(backend: Backend) {
    keelback_testkit::for_each_seed(if backend == Backend::Llvm { 2 } else { 12 }, |seed| {
        let text = program(seed);
        keelback_testkit::show_case(&text);
        let reference = keelback_interp::run(&parse(&text), &Default::default());
        assert_eq!(reference.end, keelback_interp::End::Exited(0));
        let output = String::from_utf8(reference.output).unwrap();
        check_prints(backend, &text, output.lines().map(|line| line.parse().unwrap()));
    });
}
