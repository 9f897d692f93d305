//! What is known of each value: ranges, nullness and types, through the whole program.
//!
//! [`Solver`] interprets one function over [`Facts`]. [`ProgramFacts`] runs it on every function
//! until what they tell each other of parameters, results and fields has settled.

mod assume;
mod evaluate;
mod initialized;
mod order;
mod program;
mod refs;
mod solver;

use keelback_ir::*;
pub use program::ProgramFacts;
pub use refs::{RefFacts, TypeSet};
pub use solver::{Point, Solver};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Facts {
    /// No value has been seen to arrive.
    Nothing,
    Int(IntFacts),
    /// The bits, if they are always the same.
    Float(Option<u64>),
    Ref(RefFacts),
}

impl Facts {
    pub fn any(kind: Kind) -> Facts {
        match kind {
            Kind::Int => Facts::Int(IntFacts::ANY),
            Kind::Float => Facts::Float(None),
            Kind::Ref => Facts::Ref(RefFacts::ANY),
        }
    }

    pub fn of_storage(storage: Storage) -> Facts {
        match storage.kind() {
            Kind::Int => Facts::Int(IntFacts::of_storage(storage)),
            kind => Facts::any(kind),
        }
    }

    pub fn of_constant(module: &Module, constant: Operand) -> Facts {
        match constant {
            Operand::Var(_) => Facts::Nothing,
            Operand::Int(int) => Facts::Int(IntFacts::constant(int)),
            Operand::Float(bits) => Facts::Float(Some(bits)),
            Operand::Null => Facts::Ref(RefFacts::NULL),
            Operand::Object(id) => Facts::Ref(RefFacts::prebuilt(module, id)),
        }
    }

    fn of_bool(can_be_false: bool, can_be_true: bool) -> Facts {
        match can_be_false || can_be_true {
            true => Facts::Int(IntFacts::range((!can_be_false).into(), can_be_true.into())),
            false => Facts::Nothing,
        }
    }

    pub fn as_constant(self) -> Option<Operand> {
        match self {
            Facts::Nothing => None,
            Facts::Int(int) => int.as_constant().map(Operand::Int),
            Facts::Float(bits) => bits.map(Operand::Float),
            Facts::Ref(object) => object.as_constant(),
        }
    }

    pub fn int(self) -> Option<IntFacts> {
        if let Facts::Int(int) = self { Some(int) } else { None }
    }

    pub fn object(self) -> Option<RefFacts> {
        if let Facts::Ref(object) = self { Some(object) } else { None }
    }

    pub fn join(self, other: Facts) -> Facts {
        match (self, other) {
            (Facts::Int(a), Facts::Int(b)) => Facts::Int(a.join(b)),
            (Facts::Float(a), Facts::Float(b)) => Facts::Float(a.filter(|_| a == b)),
            (Facts::Ref(a), Facts::Ref(b)) => Facts::Ref(a.join(b)),
            (Facts::Nothing, _) => other,
            _ => self,
        }
    }

    /// A join that cannot go on growing for long.
    pub fn widen(self, next: Facts) -> Facts {
        match (self, next) {
            (Facts::Int(a), Facts::Int(b)) => Facts::Int(a.widen(b)),
            (Facts::Ref(a), Facts::Ref(b)) => Facts::Ref(a.widen(b)),
            _ => self.join(next),
        }
    }

    /// What a load may give after a store of such a value.
    fn stored_as(self, storage: Storage) -> Facts {
        match self {
            Facts::Int(int) if !int.is_within(IntFacts::of_storage(storage)) => {
                Facts::of_storage(storage)
            }
            _ => self,
        }
    }
}
