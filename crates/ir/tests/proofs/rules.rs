//! Each rule gives what its pattern does, wherever that is defined and the conditions hold.

use keelback_ir::Scalar;
use keelback_ir::integers::rules::{self, Fact, Rule, Term, VARIABLES};

use crate::script::{Theory, input, suppose};
use crate::transfer::member;
use crate::words::{Signed, Word, eval, signed};
use crate::{Proof, binary_operations, proof};

pub fn proofs() -> Vec<Proof> {
    binary_operations().flat_map(|op| rules::of(op).iter().map(move |&rule| of(op, rule))).collect()
}

/// `x < x + 1`, which overflow makes false.
pub fn wrong() -> Proof {
    const X: Term = Term::Variable(0);
    let operands = [X, Term::Apply(Scalar::IntAdd, &[X, Term::Literal(1)])];
    of(Scalar::IntLt, Rule { name: "wrong", operands, conditions: &[], result: Term::Literal(1) })
}

fn of(op: Scalar, rule: Rule) -> Proof {
    let stays_division = matches!(rule.result, Term::Apply(result, _) if result.divides());
    let theory = if stays_division { Theory::Integers } else { Theory::Bits };
    proof(format!("rule::{}", rule.name), theory, move || {
        let [a, b] = rule.operands.map(word);
        let divisor = op.divides().then_some(b);
        for nonzero in rule.conditions.iter().copied().map(word).chain(divisor) {
            suppose(format!("(distinct {nonzero} {})", signed(0)));
        }
        format!("(= {} {})", eval(op, a, b), word(rule.result))
    })
}

fn word(term: Term) -> Signed {
    match term {
        Term::Variable(index) => Word(input(VARIABLES[index])),
        Term::Literal(literal) => signed(literal),
        Term::Apply(op, [a, b]) => eval(op, word(*a), word(*b)),
        Term::Known(fact, index) => {
            let facts = member(VARIABLES[index]).1;
            match fact {
                Fact::Min => facts.min(),
                Fact::Max => facts.max(),
                Fact::Zeros => facts.zeros().cast_signed(),
                Fact::Ones => facts.ones().cast_signed(),
            }
        }
        // Each power of two is a path of its own, and of other numbers nothing is assumed.
        Term::Log(index) => {
            let value = word(Term::Variable(index));
            (0..64).find(|bit| value == signed(1 << bit)).map_or(Word(input("logarithm")), signed)
        }
    }
}
