//! Machine code agrees with the IR's table of operations.

use std::fmt::Write;

use keelback_ir::{CheckedOp, Kind, Scalar};

use crate::{Backend, check_prints};

tests![
    integer_operations,
    float_operations,
    checked_operations,
    switches_that_are_dense_sparse_or_wide
];

const INTS: &[i64] =
    &[0, 1, -1, 2, 3, -7, 7, 10, 64, 1 << 31, 1 << 62, (1 << 62) + 1, i64::MAX, i64::MIN];
const FLOATS: &[f64] = &[0.0, -0.0, 1.5, -2.5, 1e19, -1e19, f64::INFINITY, f64::NAN];

/// Calls each function of a table on operands from an array, so that nothing is known of them.
const DRIVER: &str = "
array Ints of i64
fn @main() -> int {
    jump next(0)
next(i: int):
    j = int_add i, 1
    k = int_add i, 2
    key = get_item Ints $calls, i
    a = get_item Ints $calls, j
    b = get_item Ints $calls, k
    result = dispatch #functions key, a, b
    call @print result
    following = int_add i, 3
    length = length $calls
    more = int_lt following, length
    branch more, next(following), done
done:
    return 0
}";

#[derive(Default)]
struct Cases {
    bodies: Vec<String>,
    calls: Vec<i64>,
    expected: Vec<i64>,
}

impl Cases {
    /// Adds a function of `a` and `b` with this body, and calls it on pairs with a known result.
    fn add(&mut self, body: &str, calls: impl IntoIterator<Item = (i64, i64, i64)>) {
        for (a, b, result) in calls {
            self.calls.extend([self.bodies.len() as i64, a, b]);
            self.expected.push(result);
        }
        self.bodies.push(body.into());
    }

    fn check(self, backend: Backend) {
        let names: Vec<_> = (0..self.bodies.len()).map(|index| format!("@f{index}")).collect();
        let mut text = format!("{DRIVER}\nobject $calls = Ints {:?}\n", self.calls);
        writeln!(text, "table #functions from 0 = [{}]", names.join(", ")).unwrap();
        for (name, body) in names.iter().zip(self.bodies) {
            writeln!(text, "fn {name}(a: int, b: int) -> int {{\n{body}\n}}").unwrap();
        }
        check_prints(backend, &text, self.expected);
    }
}

fn pairs(values: &[i64]) -> impl Iterator<Item = (i64, i64)> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b)))
}

fn integer_operations(backend: Backend) {
    let mut cases = Cases::default();
    for &op in Scalar::ALL.iter().filter(|op| op.params() == [Kind::Int; 2]) {
        let eval = |(a, b): (i64, i64)| Some((a, b, op.eval([a as u64, b as u64, 0])? as i64));
        cases.add(&format!("r = {} a, b\nreturn r", op.name()), pairs(INTS).filter_map(eval));
        for &b in INTS.iter().filter(|&&b| op.divides() && b != 0) {
            let body = format!("r = {} a, {b}\nreturn r", op.name());
            cases.add(&body, INTS.iter().filter_map(|&a| eval((a, b))));
        }
    }
    cases.check(backend);
}

fn float_operations(backend: Backend) {
    let mut cases = Cases::default();
    let floats: Vec<i64> = FLOATS.iter().map(|float| float.to_bits() as i64).collect();
    for &op in Scalar::ALL.iter().filter(|op| op.params()[0] == Kind::Float) {
        let operands = ["x", "y"][..op.params().len()].join(", ");
        let convert = if op.result() == Kind::Float { "float_to_bits r" } else { "int_add r, 0" };
        let body = format!(
            "x = bits_to_float a\ny = bits_to_float b\nr = {} {operands}\nn = {convert}\nreturn n",
            op.name()
        );
        let eval = |(a, b): (i64, i64)| {
            let result = op.eval([a as u64, b as u64, 0])?;
            let is_nan = op.result() == Kind::Float && f64::from_bits(result).is_nan();
            (!is_nan).then_some((a, b, result as i64))
        };
        cases.add(&body, pairs(&floats).filter_map(eval));
    }
    cases.check(backend);
}

fn checked_operations(backend: Backend) {
    const OVERFLOWED: i64 = 12345;
    let mut cases = Cases::default();
    for (op, name) in [(CheckedOp::Add, "add"), (CheckedOp::Sub, "sub"), (CheckedOp::Mul, "mul")] {
        let body = |b: &str| {
            format!(
                "r = checked_{name} a, {b}, done(r), done({OVERFLOWED})\ndone(n: int):\nreturn n"
            )
        };
        let eval = |(a, b)| (a, b, op.eval(a, b).unwrap_or(OVERFLOWED));
        cases.add(&body("b"), pairs(INTS).map(eval));
        for &b in INTS {
            cases.add(&body(&b.to_string()), INTS.iter().map(|&a| eval((a, b))));
        }
    }
    cases.check(backend);
}

fn switches_that_are_dense_sparse_or_wide(backend: Backend) {
    let mut cases = Cases::default();
    let dense: Vec<i64> = (-2..14).filter(|&key| key != 2).collect();
    let near = |base: i64| dense.iter().map(move |key| key + base);
    let clustered: Vec<_> = near(0).chain(near(1 << 32)).chain([i64::MIN, i64::MAX]).collect();
    for keys in [&dense[..], &clustered, &[7]] {
        let arms: String =
            keys.iter().zip(1..).map(|(key, n)| format!("{key}: done({n}), ")).collect();
        let probes = keys.iter().flat_map(|key| [-1, 0, 1, 1 << 32].map(|it| key.wrapping_add(it)));
        let arm = |value| keys.iter().position(|&key| key == value).map_or(0, |n| n as i64 + 1);
        let body = format!("switch a, {arms}default: done(0)\ndone(n: int):\nreturn n");
        cases.add(&body, probes.map(|value| (value, 0, arm(value))));
    }
    cases.check(backend);
}
