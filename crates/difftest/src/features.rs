//! The part of the grammar that one program uses.
//!
//! A program that draws on few features uses each many times, so they meet in more ways than if
//! all were equally rare. It also needs few of the library's types, which makes it cheap to build.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;

use crate::Host;
use crate::grammar::{Grammar, PYTHON_2, PYTHON_3, Rule};

const CORE_TYPES: [&str; 3] = ["int", "bool", "obj"];
const FAVOURITES: usize = 3;

/// What becomes of a check that fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Checks {
    NeverFail,
    AreHandled,
    /// Most have no handler, so they are traps.
    StopTheProgram,
}

pub struct Features {
    grammar: &'static Grammar,
    pub checks: Checks,
    pub types: Vec<&'static str>,
    /// The rules that the program is about. They decide its types.
    pub favourites: Vec<&'static Rule>,
    by_head: HashMap<&'static str, Vec<(&'static Rule, f64)>>,
}

impl Features {
    pub fn choose(rng: &mut Rng, host: Host) -> Features {
        let grammar: &Grammar = if host.is_python_3 { &PYTHON_3 } else { &PYTHON_2 };
        let checks = match rng.u32(0..8) {
            0..3 => Checks::NeverFail,
            3..7 => Checks::AreHandled,
            _ => Checks::StopTheProgram,
        };
        let suits = |rule: &&Rule| {
            let conditions = [
                ("match", host.has_match),
                ("risky", checks != Checks::NeverFail),
                // In the Python 2 dialect, a trap runs no `finally`.
                ("cleanup", host.is_python_3 || checks != Checks::StopTheProgram),
            ];
            conditions.iter().all(|&(flag, holds)| holds || !rule.has(flag))
        };
        let is_type = |name: &str| grammar.types.contains_key(name);
        let any_rule = || rng.choice(&grammar.lines).and_then(|line| rng.choice(line));
        let favourites: Vec<_> = std::iter::from_fn(any_rule)
            .filter(|rule| !rule.has("leaf") && (rule.head == "stmt" || is_type(&rule.head)))
            .filter(suits)
            .take(FAVOURITES)
            .collect();
        let mentioned = favourites.iter().flat_map(|rule| &rule.types).map(String::as_str);
        let types: BTreeSet<_> = mentioned.chain(CORE_TYPES).collect();

        let mut by_head: HashMap<_, Vec<_>> = HashMap::new();
        let has_types = |rule: &&Rule| rule.types.iter().all(|it| types.contains(it.as_str()));
        for rule in grammar.lines.iter().flatten().filter(has_types).filter(suits) {
            let mut operands = rule.types.iter().filter(|it| **it != rule.head);
            let mut weight = rule.weight;
            if operands.any(|it| !CORE_TYPES.contains(&it.as_str())) {
                weight *= 4.0;
            }
            if rule.has("risky") && checks == Checks::StopTheProgram {
                weight /= 4.0;
            }
            by_head.entry(rule.head.as_str()).or_default().push((rule, weight));
        }
        Features { grammar, checks, types: types.into_iter().collect(), favourites, by_head }
    }

    /// The rules for a head, with their weights.
    pub fn rules(&self, head: &str) -> &[(&'static Rule, f64)] {
        self.by_head.get(head).unwrap_or_else(|| panic!("there is no rule for `{head}`"))
    }

    /// The rule that shows a variable, if variables can have this type.
    pub fn show(&self, kind: &str) -> Option<&'static Rule> {
        self.grammar.types.get(kind)
    }

    pub fn simplest(&self, kind: &str) -> &'static str {
        let leaf = self.rules(kind).iter().find(|(rule, _)| rule.has("leaf"));
        leaf.map_or("1", |(rule, _)| &rule.template)
    }
}
