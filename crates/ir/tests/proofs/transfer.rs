//! Whatever the operands are within their facts, the result is within the facts given for it.

use keelback_ir::{CheckedOp, Scalar};

use crate::bits::any_facts;
use crate::facts::IntFacts;
use crate::script::{Theory, add_witness, input, suppose};
use crate::words::{Signed, Wide, Word, eval, signed, truncate};
use crate::{Proof, binary_operations, is_arithmetic};

/// Any integer, with any facts that hold of it.
pub fn member(name: &str) -> (Signed, IntFacts) {
    let (value, facts) = (Word(input(name)), any_facts(|part| input(&format!("{name}.{part}"))));
    suppose(holds(Some(facts), witness(value)));
    (value, facts)
}

/// The meaning of facts. `None` holds of nothing.
pub fn holds(facts: Option<IntFacts>, value: Signed) -> String {
    let Some(IntFacts { min, max, zeros, ones }) = facts else { return "false".into() };
    format!("(member {value} {min} {max} {zeros} {ones})")
}

fn witness(value: Signed) -> Signed {
    add_witness(value.0);
    value
}

type Member = (Signed, IntFacts);

fn proof(name: String, claim: impl Fn(Member, Member) -> String + Send + 'static) -> Proof {
    let is_about = |op: Scalar| is_arithmetic(op) && name.ends_with(op.name());
    let theory = if binary_operations().any(is_about) { Theory::Integers } else { Theory::Bits };
    crate::proof(format!("transfer::{name}"), theory, move || claim(member("x"), member("y")))
}

fn given(condition: String, claim: String) -> String {
    format!("(=> {condition} {claim})")
}

pub fn proofs() -> Vec<Proof> {
    let mut proofs = vec![
        proof("join".into(), |(x, a), (y, b)| {
            format!("(and {} {})", holds(Some(a.join(b)), x), holds(Some(a.join(b)), y))
        }),
        proof("widen".into(), |(x, a), (y, b)| {
            format!("(and {} {})", holds(Some(a.widen(b)), x), holds(Some(a.widen(b)), y))
        }),
        proof("meet".into(), |(x, a), (y, b)| given(format!("(= {x} {y})"), holds(a.meet(b), x))),
        proof("without".into(), |(x, a), (y, _)| {
            given(format!("(distinct {x} {y})"), holds(a.without(y), x))
        }),
        proof("is_within".into(), |(x, a), (_, b)| {
            given(a.is_within(b).to_string(), holds(Some(b), x))
        }),
        proof("contains".into(), |(x, a), _| a.contains(x).to_string()),
        proof("int_select".into(), |(x, a), (y, b)| {
            let (z, c) = member("z");
            holds(
                Some(IntFacts::apply(Scalar::IntSelect, &[a, b, c])),
                if x == signed(0) { z } else { y },
            )
        }),
    ];
    for op in binary_operations() {
        proofs.push(proof(op.name().into(), move |(x, a), (y, b)| {
            if op.divides() {
                suppose(format!("(distinct {y} {})", signed(0)));
            }
            let result = witness(eval(op, x, y));
            holds(Some(IntFacts::apply(op, &[a, b])), result)
        }));
    }
    for op in [Scalar::IntAdd, Scalar::IntSub, Scalar::IntXor, Scalar::IntAnd, Scalar::IntOr] {
        proofs.push(proof(format!("first_operand::{}", op.name()), move |(result, a), (y, b)| {
            let x = member("z").0;
            given(
                format!("(= {result} {})", eval(op, x, y)),
                holds(Some(IntFacts::first_operand(op, a, b)), x),
            )
        }));
    }
    for (op, (opposite, swaps)) in binary_operations().filter_map(|op| Some((op, op.opposite()?))) {
        proofs.push(proof(format!("opposite::{}", op.name()), move |(x, _), (y, _)| {
            let other = if swaps { eval(opposite, y, x) } else { eval(opposite, x, y) };
            format!("(= {} {other})", eval(op, x, y) ^ signed(1))
        }));
        for outcome in [false, true] {
            proofs.push(proof(
                format!("assume::{}::{outcome}", op.name()),
                move |(x, a), (y, b)| {
                    suppose(format!("(= {} (flag {outcome}))", eval(op, x, y)));
                    let (a, b) = IntFacts::assume(op, a, b, outcome).unzip();
                    format!("(and {} {})", holds(a, x), holds(b, y))
                },
            ));
        }
    }
    for op in [CheckedOp::Add, CheckedOp::Sub, CheckedOp::Mul] {
        let fits = move |x: Signed, y: Signed| {
            let (x, y) = (Wide::from(x), Wide::from(y));
            let exact = match op {
                CheckedOp::Add => x + y,
                CheckedOp::Sub => x - y,
                CheckedOp::Mul => x * y,
            };
            format!("(= {exact} {})", Wide::from(truncate(exact)))
        };
        proofs.push(proof(format!("checked::{}", op.wrapping().name()), move |(x, a), (y, b)| {
            let result = witness(eval(op.wrapping(), x, y));
            given(fits(x, y), holds(IntFacts::checked(op, a, b), result))
        }));
        proofs.push(proof(
            format!("can_overflow::{}", op.wrapping().name()),
            move |(x, a), (y, b)| {
                format!("(or {} {})", IntFacts::can_overflow(op, a, b), fits(x, y))
            },
        ));
    }
    proofs
}
