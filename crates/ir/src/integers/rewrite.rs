//! Applies the [`rules`] to the values of a function or a trace.

use super::rules::{self, FIRST_CONSTANT, Fact, Term};
use super::words::eval;
use crate::{IntFacts, Scalar};

/// What the rules may ask about values.
pub trait Graph {
    type Value: Copy + Eq;

    /// Of a float, the bits.
    fn constant(&self, value: Self::Value) -> Option<i64>;
    /// The operation that made it, and its first two operands. Those that it lacks are arbitrary.
    fn definition(&self, value: Self::Value) -> Option<(Scalar, [Self::Value; 2])>;
    fn facts(&self, value: Self::Value) -> IntFacts;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atom<V> {
    Value(V),
    Constant(i64),
    /// By its bits.
    Float(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewritten<V> {
    Is(Atom<V>),
    Into(Scalar, [Atom<V>; 2]),
}

/// The result of the first rule that fits.
pub fn rewrite<G: Graph>(
    graph: &G,
    op: Scalar,
    operands: [G::Value; 2],
) -> Option<Rewritten<G::Value>> {
    rules::of(op).iter().find_map(|rule| {
        let mut bound = Bindings { graph, values: [None; 4] };
        let fits = bound.bind_both(&rule.operands, operands)
            && rule.conditions.iter().all(|it| bound.constant(it).is_some_and(|it| it != 0));
        match (fits.then_some(&rule.result)?, bound.atom(&rule.result)) {
            (Term::Apply(op, [a, b]), None) => {
                Some(Rewritten::Into(*op, [bound.atom(a)?, bound.atom(b)?]))
            }
            (_, atom) => atom.map(Rewritten::Is),
        }
    })
}

struct Bindings<'a, G: Graph> {
    graph: &'a G,
    values: [Option<G::Value>; 4],
}

impl<G: Graph> Bindings<'_, G> {
    fn bind_both(&mut self, patterns: &[Term; 2], values: [G::Value; 2]) -> bool {
        // The right one is usually a constant, which is the quickest to rule out.
        self.bind(&patterns[1], values[1]) && self.bind(&patterns[0], values[0])
    }

    fn bind(&mut self, pattern: &Term, value: G::Value) -> bool {
        match *pattern {
            Term::Literal(literal) => self.graph.constant(value) == Some(literal),
            Term::Variable(index) => {
                (index < FIRST_CONSTANT || self.graph.constant(value).is_some())
                    && *self.values[index].get_or_insert(value) == value
            }
            Term::Apply(op, patterns) => (self.graph.definition(value))
                .is_some_and(|(made_by, values)| made_by == op && self.bind_both(patterns, values)),
            Term::Known(..) | Term::Log(_) => false,
        }
    }

    fn atom(&self, term: &Term) -> Option<Atom<G::Value>> {
        match *term {
            Term::Variable(index) => self.values[index].map(Atom::Value),
            _ => self.constant(term).map(Atom::Constant),
        }
    }

    fn constant(&self, term: &Term) -> Option<i64> {
        Some(match *term {
            Term::Literal(literal) => literal,
            Term::Variable(index) => {
                self.graph.constant(self.values[index]?).filter(|_| index >= FIRST_CONSTANT)?
            }
            Term::Apply(op, [a, b]) => eval(op, self.constant(a)?, self.constant(b)?),
            Term::Log(index) => self.constant(&Term::Variable(index))?.trailing_zeros().into(),
            Term::Known(fact, index) => {
                let facts = self.graph.facts(self.values[index]?);
                match fact {
                    Fact::Min => facts.min(),
                    Fact::Max => facts.max(),
                    Fact::Zeros => facts.zeros().cast_signed(),
                    Fact::Ones => facts.ones().cast_signed(),
                }
            }
        })
    }
}
