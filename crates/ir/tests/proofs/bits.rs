//! Proves that `bits.rs` loses no member. Every other proof knows only that of it, which keeps
//! each of them small.

use crate::facts::{IntFacts, NO_BITS};
use crate::script::{Theory, decide, input, suppose, unknown, witnesses};
use crate::transfer::holds;
use crate::words::{self, Signed, Unsigned, Word};
use crate::{Proof, proof};

#[path = "../../src/integers/bits.rs"]
mod exact;
#[allow(dead_code, clippy::duplicate_mod)]
#[path = "../../src/integers/facts.rs"]
mod facts;

pub fn proofs() -> Vec<Proof> {
    let claim = |name: &str, sharpen: fn(IntFacts) -> (IntFacts, Option<facts::IntFacts>)| {
        proof(format!("bits::{name}"), Theory::Bits, move || {
            let (given, made) = sharpen(any_facts(input));
            let made = made.map(|it| IntFacts {
                min: it.min,
                max: it.max,
                zeros: it.zeros,
                ones: it.ones,
            });
            keeps(given, made, Word(input("x")))
        })
    };
    let sum =
        |name: &str, subtracts| {
            proof(format!("bits::{name}"), Theory::Bits, move || {
                let [a, b] =
                    ["x", "y"].map(|name| any_facts(|part| input(&format!("{name}.{part}"))));
                let [left, right] = [a, b].map(|IntFacts { min, max, zeros, ones }| {
                    facts::IntFacts { min, max, zeros, ones }
                });
                let bits = facts::IntFacts::bits_of_sum(left, right, subtracts);
                sums([Word(input("x")), Word(input("y"))], [a, b], subtracts, bits)
            })
        };
    vec![
        sum("sum", false),
        sum("difference", true),
        claim("range", |it| (bare(it.min, it.max), Some(facts::IntFacts::range(it.min, it.max)))),
        claim("new", |it| (it, facts::IntFacts::new(it.min, it.max, it.zeros, it.ones))),
    ]
}

fn keeps(given: IntFacts, made: Option<IntFacts>, value: Signed) -> String {
    format!("(=> {} {})", holds(Some(given), value), holds(made, value))
}

fn sums(
    [x, y]: [Signed; 2],
    [a, b]: [IntFacts; 2],
    subtracts: bool,
    bits: (Unsigned, Unsigned),
) -> String {
    let has = |value: Signed, (zeros, ones): (Unsigned, Unsigned)| {
        format!("(has_bits {value} {zeros} {ones})")
    };
    let result = if subtracts { x - y } else { x + y };
    format!(
        "(=> {} {} {})",
        has(x, (a.zeros, a.ones)),
        has(y, (b.zeros, b.ones)),
        has(result, bits)
    )
}

fn bare(min: Signed, max: Signed) -> IntFacts {
    IntFacts { min, max, zeros: NO_BITS, ones: NO_BITS }
}

pub fn any_facts(word: impl Fn(&str) -> crate::script::Term) -> IntFacts {
    IntFacts {
        min: Word(word("least")),
        max: Word(word("most")),
        zeros: Word(word("zeros")),
        ones: Word(word("ones")),
    }
}

fn promised(given: IntFacts, made: Option<IntFacts>) {
    witnesses().into_iter().for_each(|value| suppose(keeps(given, made, Word(value))));
}

impl IntFacts {
    pub fn range(min: Signed, max: Signed) -> IntFacts {
        let made = any_facts(|_| unknown());
        promised(bare(min, max), Some(made));
        made
    }

    pub fn bits_of_sum(a: IntFacts, b: IntFacts, subtracts: bool) -> (Unsigned, Unsigned) {
        let bits = (Word(unknown()), Word(unknown()));
        suppose(sums([Word(input("x")), Word(input("y"))], [a, b], subtracts, bits));
        bits
    }

    pub fn new(min: Signed, max: Signed, zeros: Unsigned, ones: Unsigned) -> Option<IntFacts> {
        let made =
            decide(format!("(= {} {})", unknown(), NO_BITS)).then(|| any_facts(|_| unknown()));
        promised(IntFacts { min, max, zeros, ones }, made);
        made
    }
}
