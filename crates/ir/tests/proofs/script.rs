//! Runs Rust code on symbolic words, once for each path through it, and writes the SMT-LIB script
//! that asks, path by path, whether a claim can fail.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::{self, Write};

/// What a word is to the solver.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Theory {
    #[default]
    Bits,
    Integers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Literal(i64),
    Named(&'static str),
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (*self, RUN.with_borrow(|run| run.theory)) {
            (Term::Named(name), _) => f.write_str(name),
            (Term::Literal(value), Theory::Bits) => write!(f, "#x{value:016x}"),
            (Term::Literal(value @ 0..), Theory::Integers) => write!(f, "{value}"),
            (Term::Literal(value), Theory::Integers) => write!(f, "(- {})", value.unsigned_abs()),
        }
    }
}

/// One path.
#[derive(Default)]
struct Run {
    theory: Theory,
    text: String,
    terms: HashMap<String, Term>,
    /// The way to go at each decision. Past its end, the way is `false`.
    route: Vec<bool>,
    decisions: Vec<(String, bool)>,
    witnesses: Vec<Term>,
}

thread_local! {
    static RUN: RefCell<Run> = RefCell::default();
}

fn declare(
    key: String,
    name: impl FnOnce(usize) -> String,
    text: impl FnOnce(&str) -> String,
) -> Term {
    RUN.with_borrow_mut(|run| {
        let index = run.terms.len();
        *run.terms.entry(key).or_insert_with(|| {
            let name = name(index).leak();
            _ = writeln!(run.text, "{}", text(name));
            Term::Named(name)
        })
    })
}

/// Any word. Equal names give the same one.
pub fn input(name: &str) -> Term {
    declare(
        name.into(),
        |_| name.into(),
        |name| format!("(declare-const {name} Word) (assert (is_word {name}))"),
    )
}

/// Any word, unrelated to all others.
pub fn unknown() -> Term {
    input(&format!("u{}", RUN.with_borrow(|run| run.terms.len())))
}

pub fn define(sort: &str, text: String) -> Term {
    declare(
        text.clone(),
        |index| format!("t{index}"),
        |name| format!("(define-fun {name} () {sort} {text})"),
    )
}

pub fn suppose(fact: String) {
    RUN.with_borrow_mut(|run| _ = writeln!(run.text, "(assert {fact})"));
}

/// Notes a word that the claim is about.
pub fn add_witness(word: Term) {
    RUN.with_borrow_mut(|run| run.witnesses.push(word));
}

pub fn witnesses() -> Vec<Term> {
    RUN.with_borrow(|run| run.witnesses.clone())
}

pub fn decide(condition: String) -> bool {
    RUN.with_borrow_mut(|run| {
        if let Some((_, outcome)) = run.decisions.iter().find(|(earlier, _)| *earlier == condition)
        {
            return *outcome;
        }
        let outcome = run.route.get(run.decisions.len()).copied().unwrap_or(false);
        _ = writeln!(run.text, "(assert (= {condition} {outcome}))");
        run.decisions.push((condition, outcome));
        outcome
    })
}

/// `claim` gives a formula that must hold at the end of the path that it took. Gives for each path
/// the declarations and assertions that are satisfiable if it does not.
pub fn refutations(theory: Theory, claim: impl Fn() -> String) -> Vec<String> {
    let prelude = match theory {
        Theory::Bits => include_str!("bits.smt2"),
        Theory::Integers => include_str!("integers.smt2"),
    };
    let (mut scripts, mut route) = (Vec::new(), Vec::new());
    loop {
        RUN.set(Run { theory, route, ..Run::default() });
        let claim = claim();
        let Run { text, decisions, .. } = RUN.take();
        if claim != "true" {
            scripts.push(format!(
                "{prelude}{}{text}(assert (not {claim}))\n",
                include_str!("common.smt2")
            ));
        }
        let Some(last) = decisions.iter().rposition(|(_, outcome)| !outcome) else {
            return scripts;
        };
        route = decisions[..last].iter().map(|decision| decision.1).chain([true]).collect();
    }
}
