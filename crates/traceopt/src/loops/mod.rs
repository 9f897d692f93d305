//! Loop peeling, and the joining of peeled loops.
//!
//! The second iteration is optimised with all that the first has learnt. Each time it takes an
//! answer from the first, the answer becomes a parameter of the label and the question a step of
//! the loop's [`Contract`]. To go to the label, a trace answers the same questions; the loop's own
//! end is just one such trace. What is invariant answers itself there, and costs nothing.

mod join;
mod peel;

use keelback_trace::{Constant, Kind, Op, Val};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::facts::Facts;
use crate::resume::{Form, Key};

/// What the code after a label takes for granted.
#[derive(Default)]
pub struct Contract {
    pub variables: Vec<Variable>,
    arguments: Vec<Term>,
    /// The stores that are pending at the label: the object, the index and a virtual value.
    stores: Vec<(Op, [Term; 3])>,
    steps: Vec<Step>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    Constant(Constant),
    /// All uses of a variable are the same value.
    Variable(usize),
}

#[derive(Clone)]
pub enum Variable {
    /// It is a parameter of the label only if code after that uses it.
    Real {
        facts: Facts,
        is_parameter: bool,
    },
    Virtual {
        form: Form,
        slots: Vec<(Key, Term)>,
    },
}

/// That an operation on earlier terms gives this result.
#[derive(Clone)]
struct Step {
    op: Op,
    args: SmallVec<[Term; 2]>,
    kind: Option<Kind>,
    result: Term,
}

/// A loop whose second iteration is being built.
#[derive(Default)]
pub struct Peeled {
    pub contract: Contract,
    /// One for each variable of the contract.
    pub carried: Vec<Carried>,
    pub variables: FxHashMap<Val, usize>,
    /// How much of the schedule comes before the label.
    pub label: usize,
}

pub struct Carried {
    /// Its name after the label.
    pub value: Val,
    pub first: Val,
    pub next: Val,
    /// It is a call's result, which a bridge could not get again.
    pub is_precious: bool,
}

/// How much stays unallocated from one iteration to the next.
#[derive(Clone, Copy, PartialEq)]
pub enum Carry {
    Nothing,
    /// The virtual objects among the loop's arguments.
    Arguments,
    /// Those too that are waiting to be stored.
    Stores,
}

impl Carry {
    pub fn less(self) -> Option<Carry> {
        match self {
            Carry::Stores => Some(Carry::Arguments),
            Carry::Arguments => Some(Carry::Nothing),
            Carry::Nothing => None,
        }
    }
}

pub enum PeelFailure {
    /// The second iteration does not end as the first did.
    Misfit,
    /// One iteration cannot follow another.
    NeverRepeats,
}

impl Peeled {
    pub fn parameters(&self) -> impl Iterator<Item = &Carried> {
        let variables = self.contract.variables.iter().zip(&self.carried);
        variables
            .filter(|it| matches!(it.0, Variable::Real { is_parameter: true, .. }))
            .map(|it| it.1)
    }
}
