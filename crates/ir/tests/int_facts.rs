//! Every transfer function must keep the concrete result inside its answer.

use keelback_ir::{CheckedOp, IntFacts, Kind, Scalar};

struct Random(fastrand::Rng);

impl Random {
    fn next(&mut self) -> u64 {
        self.0.u64(..)
    }

    /// Favours small numbers, powers of two and the extremes.
    fn int(&mut self) -> i64 {
        let near = (self.next() % 7) as i64 - 3;
        match self.next() % 5 {
            0 => near,
            1 => (self.next() % 70) as i64,
            2 => i64::MAX.wrapping_add(near),
            3 => (1i64 << (self.next() % 64)).wrapping_add(near),
            _ => self.next() as i64 >> (self.next() % 64),
        }
    }

    /// A value, and some facts that hold of it.
    fn member(&mut self) -> (i64, IntFacts) {
        let value = self.int();
        let mut facts = IntFacts::constant(value);
        for _ in 0..self.next() % 4 {
            facts = facts.join(IntFacts::constant(self.int()));
        }
        (value, facts)
    }
}

#[test]
fn transfer_functions_are_sound() {
    let mut random = Random(fastrand::Rng::with_seed(1));
    let on_ints = |op: &&Scalar| op.params().iter().all(|&kind| kind == Kind::Int);
    for _ in 0..5000 {
        let [(x, a), (y, b), (z, c)] = [(); 3].map(|()| random.member());
        for &op in Scalar::ALL.iter().filter(on_ints).filter(|op| op.result() == Kind::Int) {
            let Some(result) = op.eval([x, y, z].map(i64::cast_unsigned)) else { continue };
            let (result, case) = (result.cast_signed(), (op, x, y, a, b));
            let facts = IntFacts::apply(op, &[a, b, c][..op.params().len()]);
            assert!(facts.contains(result), "{case:?}");
            let narrowed = IntFacts::assume(op, a, b, result != 0);
            assert!(narrowed.is_some_and(|(a, b)| a.contains(x) && b.contains(y)), "{case:?}");
            let seen = IntFacts::constant(result).join(c);
            assert!(IntFacts::first_operand(op, seen, b).contains(x), "{case:?}");
        }
        for op in [CheckedOp::Add, CheckedOp::Sub, CheckedOp::Mul] {
            match op.eval(x, y) {
                Some(result) => assert!(IntFacts::checked(op, a, b).unwrap().contains(result)),
                None => assert!(IntFacts::can_overflow(op, a, b)),
            }
        }
        assert!(a.widen(b).contains(x) && a.widen(b).contains(y));
        assert!(a.meet(b.join(IntFacts::constant(x))).unwrap().contains(x));
    }
}

#[test]
fn a_bounds_check_bounds_the_index() {
    let (index, _) =
        IntFacts::assume(Scalar::UintLt, IntFacts::ANY, IntFacts::range(0, 10), true).unwrap();
    assert_eq!(index, IntFacts::range(0, 9));
    assert!(!IntFacts::can_overflow(CheckedOp::Add, index, IntFacts::constant(1)));
}

#[test]
fn known_bits_decide_a_tag_test() {
    let apply = |op, a, b| IntFacts::apply(op, &[a, IntFacts::constant(b)]);
    let tagged = apply(Scalar::IntAdd, apply(Scalar::IntShl, IntFacts::ANY, 1), 1);
    assert_eq!(apply(Scalar::IntAnd, tagged, 1).as_constant(), Some(1));
    assert_eq!(apply(Scalar::IntEq, tagged, 4).as_constant(), Some(0));
}
