//! What is known of a value, and how one fact leads to another.

use keelback_ir::IntFacts;
use keelback_trace::{CheckedOp, Kind, Op, Program, Scalar, Storage, TypeId, Val};

use crate::context::{Context, NULL, ZERO};
use crate::passes::Pass;
use crate::{Contradiction, Outcome};

/// How many definitions back a new fact is followed.
const MAX_DEPTH: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Facts {
    Unknown,
    Int(IntFacts),
    /// The reference is not null.
    Object(Types),
}

/// A run of type ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Types {
    pub first: u32,
    pub end: u32,
}

impl Types {
    pub const ANY: Types = Types { first: 0, end: u32::MAX };

    pub fn exactly(ty: TypeId) -> Types {
        Types { first: ty.as_u32(), end: ty.as_u32() + 1 }
    }

    pub fn extending(ty: TypeId, program: &Program) -> Types {
        Types { first: ty.as_u32(), end: program.types[ty].end }
    }

    pub fn exact(self) -> Option<TypeId> {
        (self.first + 1 == self.end).then(|| TypeId::from_u32(self.first))
    }

    pub fn is_within(self, other: Types) -> bool {
        other.first <= self.first && self.end <= other.end
    }

    pub fn meet(self, other: Types) -> Option<Types> {
        let (first, end) = (self.first.max(other.first), self.end.min(other.end));
        (first < end).then_some(Types { first, end })
    }

    /// A run has no holes, so this removes only what overlaps one of its ends.
    fn without(self, other: Types) -> Option<Types> {
        if other.first <= self.first {
            self.meet(Types { first: other.end, ..Types::ANY })
        } else if self.end <= other.end {
            self.meet(Types { end: other.first, ..Types::ANY })
        } else {
            Some(self)
        }
    }
}

impl Facts {
    /// What the operation alone says of its result.
    #[inline]
    pub fn of_result(op: Op, kind: Option<Kind>, program: &Program) -> Facts {
        let stored = |storage: Storage| match storage.size() {
            8 => Facts::Unknown,
            _ => Facts::Int(IntFacts::of_storage(storage)),
        };
        match op {
            _ if kind.is_none() => Facts::Unknown,
            Op::New(ty) | Op::NewArray(ty) => Facts::Object(Types::exactly(ty)),
            Op::GetField(field) => stored(program.fields[field].storage),
            Op::GetItem(ty) | Op::GetFrozenItem(ty) => stored(program.item_storage(ty)),
            Op::RawLoad(storage) => stored(storage),
            Op::Length => Facts::Int(IntFacts::LENGTH),
            Op::TypeOf => Facts::Int(IntFacts::of_storage(Storage::U32)),
            _ if op.is_test() => Facts::Int(IntFacts::BOOL),
            _ => Facts::Unknown,
        }
    }
}

impl Context<'_> {
    #[inline]
    pub fn int_facts(&self, value: Val) -> IntFacts {
        match self.as_int(value) {
            Some(constant) => IntFacts::constant(constant),
            None => match self.node(value).facts {
                Facts::Int(facts) => facts,
                _ => IntFacts::ANY,
            },
        }
    }

    /// The types that a reference may have, if it is known not to be null.
    #[inline]
    pub fn types(&self, value: Val) -> Option<Types> {
        match self.bits(value) {
            Some(0) => None,
            Some(object) => {
                let id = self.heap.load(object, 0, Storage::U32);
                Some(Types::exactly(TypeId::from_u32(id as u32)))
            }
            None => match self.node(value).facts {
                Facts::Object(types) => Some(types),
                _ => None,
            },
        }
    }

    /// Whether an integer or a reference is other than zero, if that is known.
    pub fn truth_of(&self, value: Val) -> Option<bool> {
        self.bits(value).map(|bits| bits != 0).or_else(|| match self.node(value).facts {
            Facts::Int(facts) if facts.contains(0) => None,
            Facts::Unknown => None,
            _ => Some(true),
        })
    }

    pub fn set_facts(&mut self, value: Val, facts: Facts) {
        self.node_mut(value).facts = facts;
        self.log_facts_later(value);
    }

    pub fn learn(&mut self, value: Val, facts: Facts) -> Outcome<()> {
        match facts {
            Facts::Unknown => Ok(()),
            Facts::Int(facts) => self.narrow(value, facts).map(drop),
            Facts::Object(types) => self.learn_types(value, types),
        }
    }

    pub fn learn_types(&mut self, value: Val, types: Types) -> Outcome<()> {
        let value = self.resolve(value);
        let known = self.types(value);
        let both = known.unwrap_or(Types::ANY).meet(types).filter(|_| value != NULL);
        if both.ok_or(Contradiction).map(Some)? != known {
            self.set_facts(value, both.map_or(Facts::Unknown, Facts::Object));
        }
        Ok(())
    }

    pub fn learn_constant(&mut self, value: Val, constant: Val) -> Outcome<()> {
        let value = self.resolve(value);
        if value.is_constant() || self.is_virtual(value) {
            return if value == constant { Ok(()) } else { Err(Contradiction) };
        }
        match (self.history.kind(value), self.types(value)) {
            (Kind::Int, _) => return self.learn_int(value, self.int_facts(constant)),
            (_, Some(types)) if !self.types(constant).is_some_and(|it| it.is_within(types)) => {
                return Err(Contradiction);
            }
            _ => self.become_constant(value, constant),
        }
        Ok(())
    }

    /// That an integer or a reference is, or is not, other than zero.
    pub fn learn_truth(&mut self, value: Val, truth: bool) -> Outcome<()> {
        match (self.history.kind(value), truth) {
            (Kind::Ref, true) => self.learn_types(value, Types::ANY),
            (Kind::Ref, false) => self.learn_constant(value, NULL),
            (_, true) => {
                self.learn_int(value, self.int_facts(value).without(0).ok_or(Contradiction)?)
            }
            (_, false) => self.learn_constant(value, ZERO),
        }
    }

    pub fn learn_int(&mut self, value: Val, facts: IntFacts) -> Outcome<()> {
        self.propagate(value, facts, MAX_DEPTH)
    }

    /// Learns of this integer alone, and says whether that was news.
    pub fn narrow(&mut self, value: Val, facts: IntFacts) -> Outcome<bool> {
        let known = self.int_facts(value);
        if known.is_within(facts) {
            return Ok(false);
        }
        let both = known.meet(facts).ok_or(Contradiction)?;
        self.set_facts(value, Facts::Int(both));
        if let Some(constant) = both.as_constant() {
            if self.is_virtual(value) {
                return Err(Contradiction);
            }
            let constant = self.int(constant);
            self.become_constant(value, constant);
        }
        Ok(true)
    }

    pub fn become_constant(&mut self, value: Val, constant: Val) {
        let life = &mut self.history.lives[value.index()];
        (life.constant, life.constant_since) = (constant, self.now);
    }

    /// Learns of an integer, and then of the operands that it was computed from.
    fn propagate(&mut self, value: Val, facts: IntFacts, depth: u32) -> Outcome<()> {
        use Scalar::*;
        if !self.narrow(value, facts)? || depth == 0 {
            return Ok(());
        }
        let Some((op, [a, b])) = self.definition(value) else { return Ok(()) };
        let (result, depth) = (self.int_facts(value), depth - 1);
        let outcome = result.as_constant().map(|outcome| outcome != 0);
        match (op, outcome) {
            (Op::Scalar(scalar @ (RefEq | RefNe)), Some(outcome)) => {
                self.learn_identity(a, b, outcome == (scalar == RefEq))
            }
            (Op::IsInstance(ty), Some(outcome)) => {
                let (known, tested) = (self.types(a), Types::extending(ty, self.program));
                let types = if outcome {
                    Some(tested)
                } else {
                    known.unwrap_or(Types::ANY).without(tested)
                };
                self.learn_types(a, types.ok_or(Contradiction)?)
            }
            (Op::TypeOf, _) => {
                let (first, last) = (result.min() as u32, result.max() as u32);
                self.learn_types(a, Types { first, end: last.saturating_add(1) })
            }
            _ if !self.passes.has(Pass::IntBounds) => Ok(()),
            (
                Op::Scalar(test @ (IntEq | IntNe | IntLt | IntLe | UintLt | UintLe)),
                Some(outcome),
            ) => {
                let narrowed =
                    IntFacts::assume(test, self.int_facts(a), self.int_facts(b), outcome);
                let (left, right) = narrowed.ok_or(Contradiction)?;
                self.propagate(a, left, depth)?;
                self.propagate(b, right, depth)
            }
            (Op::Scalar(scalar @ (IntAdd | IntSub | IntXor | IntAnd | IntOr)), _) => {
                self.propagate(a, IntFacts::first_operand(scalar, result, self.int_facts(b)), depth)
            }
            (Op::Checked(op @ (CheckedOp::Add | CheckedOp::Sub)), _) => {
                let inverse = if op == CheckedOp::Add { CheckedOp::Sub } else { CheckedOp::Add };
                let operand = IntFacts::checked(inverse, result, self.int_facts(b));
                self.propagate(a, operand.ok_or(Contradiction)?, depth)
            }
            _ => Ok(()),
        }
    }

    fn learn_identity(&mut self, a: Val, b: Val, same: bool) -> Outcome<()> {
        for (one, other) in [(a, b), (b, a)] {
            match self.types(other) {
                _ if same && other.is_constant() => self.learn_constant(one, other)?,
                Some(types) if same => self.learn_types(one, types)?,
                _ if other == NULL => self.learn_truth(one, true)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether two references certainly differ.
    pub fn are_distinct(&self, a: Val, b: Val) -> bool {
        if a == b || a.is_constant() && b.is_constant() {
            return a != b;
        }
        let apart = match (self.types(a), self.types(b)) {
            (Some(left), Some(right)) => left.meet(right).is_none(),
            (Some(_), None) => b == NULL,
            (None, Some(_)) => a == NULL,
            (None, None) => false,
        };
        apart || self.is_newer(a, b) || self.is_newer(b, a)
    }

    /// Whether this trace allocates the object after it has the other.
    fn is_newer(&self, object: Val, other: Val) -> bool {
        matches!(self.definition(object), Some((Op::New(_) | Op::NewArray(_), _)))
            && (other.is_constant() || self.node(other).position < self.node(object).position)
    }
}
