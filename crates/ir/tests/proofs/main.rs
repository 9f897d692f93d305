//! Z3 proves the rewrite rules and the transfer functions of `src/integers`, on 64-bit words.

mod bits;
#[allow(dead_code, clippy::duplicate_mod)]
#[path = "../../src/integers/facts.rs"]
mod facts;
mod rules;
mod script;
mod transfer;
mod words;

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use keelback_ir::{CheckedOp, Kind, Scalar, Storage};
use keelback_testkit::{Tool, trial};
use libtest_mimic::{Arguments, Failed};
use script::Theory;

/// A name, and what writes the scripts that must all be unsatisfiable.
type Proof = (String, Box<dyn Fn() -> Vec<String> + Send>);

fn proof(name: String, theory: Theory, claim: impl Fn() -> String + Send + 'static) -> Proof {
    (name, Box::new(move || script::refutations(theory, &claim)))
}

fn binary_operations() -> impl Iterator<Item = Scalar> {
    Scalar::ALL.iter().copied().filter(|op| op.params() == [Kind::Int; 2])
}

/// Claims about these are proved over integers.
fn is_arithmetic(op: Scalar) -> bool {
    op.divides()
        || matches!(op, Scalar::IntAdd | Scalar::IntSub | Scalar::IntMul | Scalar::UintMulHigh)
}

/// The error holds a counterexample, if Z3 found one.
fn prove(z3: &Path, scripts: Vec<String>) -> Result<(), Failed> {
    let mut child = Command::new(z3)
        .args(["-in", "-t:600000"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut input = child.stdin.take().ok_or("no pipe to Z3")?;
    let mut lines = BufReader::new(child.stdout.take().ok_or("no pipe from Z3")?).lines();
    let mut verdict = Ok(());
    for script in scripts {
        writeln!(input, "(reset)\n{script}(check-sat)")?;
        let answer = lines.next().ok_or("Z3 stopped")??;
        if answer != "unsat" {
            let inputs =
                script.split("(declare-const ").skip(1).filter_map(|it| it.split(' ').next());
            writeln!(input, "(get-value ({}))", inputs.collect::<Vec<_>>().join(" "))?;
            verdict = Err(answer);
            break;
        }
    }
    drop(input);
    let values = lines.collect::<Result<Vec<_>, _>>()?.join("\n");
    child.wait()?;
    verdict.map_err(|answer| format!("{answer}\n{values}").into())
}

/// Both theories must give what the compiler's own evaluator does.
fn meanings() -> impl Iterator<Item = Proof> {
    const SAMPLES: [i64; 8] = [0, 1, -1, 7, -3, 65, i64::MAX, i64::MIN];
    let in_bits = binary_operations().map(|op| (op, Theory::Bits, "bits"));
    let in_integers = binary_operations().filter(|&op| is_arithmetic(op) || op.compares());
    in_bits.chain(in_integers.map(|op| (op, Theory::Integers, "integers"))).map(
        |(op, theory, name)| {
            proof(format!("meaning::{name}::{}", op.name()), theory, move || {
                let pairs = SAMPLES.into_iter().flat_map(|a| SAMPLES.map(|b| (a, b)));
                let cases = pairs.filter_map(|(a, b)| {
                    let expected = op.eval([a as u64, b as u64, 0])?;
                    let [a, b, expected] = [a, b, expected as i64].map(words::signed);
                    Some(format!("(= {} {expected})", words::eval(op, a, b)))
                });
                format!("(and {})", cases.collect::<String>())
            })
        },
    )
}

fn main() {
    let z3 = Tool::program("z3");
    let proofs = meanings().chain(rules::proofs()).chain(bits::proofs()).chain(transfer::proofs());
    let mut trials: Vec<_> = proofs
        .map(|(name, scripts)| trial(name, [&z3], move |[z3]| prove(&z3, scripts())))
        .collect();
    trials.push(trial("a_wrong_rule_gets_a_counterexample".into(), [&z3], |[z3]| {
        let error = prove(&z3, rules::wrong().1()).err().ok_or("it was proved")?;
        assert!(
            error.message().is_some_and(|it| it.contains("(x #x7fffffffffffffff)")),
            "{error:?}"
        );
        Ok(())
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
