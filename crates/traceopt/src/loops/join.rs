//! Ends a trace at a peeled loop's label, by meeting the label's contract.
//!
//! What the trace does not know already, it guards, with the state at the loop's head. A join that
//! is given up may leave guards and allocations behind, which do no harm.

use keelback_ir::IntFacts;
use keelback_trace::{Kind, Op, Scalar, Test, UnitId, Val};

use super::{Contract, Step, Term, Variable};
use crate::context::{Context, Ins, NOTHING, Vals, zero};
use crate::facts::{Facts, Types};
use crate::passes::Pass;
use crate::resume::{Form, Key, Store};
use crate::{Contradiction, Outcome};

struct Join<'c, 'a> {
    context: &'c mut Context<'a>,
    /// `None` for the unit's own, which grows as joining it hoists more.
    foreign: Option<&'c Contract>,
    /// The value of each variable of the contract.
    bound: Vec<Option<Val>>,
    virtuals: Vec<Val>,
    stores: Vec<Store>,
}

impl Context<'_> {
    /// Whether the trace could be ended at another unit's label.
    pub fn join(&mut self, unit: UnitId, contract: &Contract) -> bool {
        if !self.passes.has(Pass::Unroll) || self.recorded_end().snapshot.is_none() {
            return false;
        }
        let Ok(bound) = Join::run(self, Some(contract)) else { return false };
        let passed = contract.variables.iter().zip(bound).filter_map(|(variable, value)| {
            value.filter(|_| matches!(variable, Variable::Real { is_parameter: true, .. }))
        });
        let passed: Vals = passed.collect();
        self.push(Op::Goto(unit), &passed);
        true
    }

    pub(super) fn join_own_label(&mut self) -> bool {
        let Ok(bound) = Join::run(self, None) else { return false };
        for (carried, next) in self.peeled_mut().carried.iter_mut().zip(bound) {
            carried.next = next.expect("the contract defines each of its variables");
        }
        true
    }
}

fn require(holds: bool) -> Outcome<()> {
    if holds { Ok(()) } else { Err(Contradiction) }
}

impl<'c, 'a> Join<'c, 'a> {
    fn run(
        context: &'c mut Context<'a>,
        foreign: Option<&'c Contract>,
    ) -> Outcome<Vec<Option<Val>>> {
        let Op::Jump(target) = context.recorded_end().op else { return Err(Contradiction) };
        context.retreat_to(target);
        let (bound, virtuals, stores) = Default::default();
        let mut join = Join { context, foreign, bound, virtuals, stores };
        let leaves = join.match_shapes()?;
        let stores = std::mem::take(&mut join.stores);
        join.context.flush_stores_unless(|_, store| stores.contains(&store));
        join.context.force_all(leaves.iter().map(|&(_, value)| value));
        require(join.virtuals.iter().all(|&object| join.context.is_virtual(object)))?;
        for (term, value) in leaves {
            join.bind(term, value)?;
        }
        let mut next = 0;
        while let Some(step) = join.contract().steps.get(next).cloned() {
            join.take(&step)?;
            next += 1;
        }
        require(join.context.pending_stores().count() == stores.len())?;
        require(join.virtuals.iter().all(|&object| join.context.is_virtual(object)))?;
        Ok(join.bound)
    }

    fn contract(&self) -> &Contract {
        let own = self.context.peeled.as_ref().map(|peeled| &peeled.contract);
        self.foreign.or(own).expect("there is a label to join")
    }

    /// Matches what the contract has virtual, without adding to the trace. Gives the terms that
    /// are left, with their values.
    fn match_shapes(&mut self) -> Outcome<Vec<(Term, Val)>> {
        let arguments = self.context.end_operands();
        self.bound.resize(self.contract().variables.len(), None);
        let mut pairs: Vec<_> = self.contract().arguments.iter().copied().zip(arguments).collect();
        for (op, terms) in self.contract().stores.clone() {
            let mut pending = self.context.pending_stores().map(|(_, store)| store);
            let store = pending.find(|store| {
                store.op == op
                    && !self.stores.contains(store)
                    && self.may_match(terms[0], store.object, &pairs)
                    && self.may_match(terms[1], store.index, &pairs)
            });
            drop(pending);
            let store = store.ok_or(Contradiction)?;
            self.stores.push(store);
            pairs.extend(terms.into_iter().zip([store.object, store.index, store.value]));
        }
        let (mut leaves, mut next) = (Vec::new(), 0);
        while let Some(&(term, value)) = pairs.get(next) {
            next += 1;
            let value = self.context.resolve(value);
            match term {
                Term::Variable(index)
                    if matches!(self.contract().variables[index], Variable::Virtual { .. }) =>
                {
                    self.match_virtual(index, value, &mut pairs)?;
                }
                Term::Constant(_) if value.is_constant() => {
                    require(self.may_match(term, value, &[]))?;
                }
                Term::Constant(_) if self.context.is_virtual(value) => return Err(Contradiction),
                _ => leaves.push((term, value)),
            }
        }
        Ok(leaves)
    }

    fn may_match(&self, term: Term, value: Val, pairs: &[(Term, Val)]) -> bool {
        let value = self.context.resolve(value);
        match term {
            Term::Constant(constant) => self.context.bits(value) == Some(constant.bits),
            _ => pairs.iter().all(|pair| pair.0 != term || self.context.resolve(pair.1) == value),
        }
    }

    fn match_virtual(
        &mut self,
        index: usize,
        object: Val,
        pairs: &mut Vec<(Term, Val)>,
    ) -> Outcome<()> {
        if let Some(earlier) = self.bound[index] {
            return require(earlier == object);
        }
        let context = &*self.context;
        let Variable::Virtual { form, slots } = &self.contract().variables[index] else {
            return Err(Contradiction);
        };
        require(context.form(object) == Some(*form) && !self.virtuals.contains(&object))?;
        let held = context.slots_of(object);
        if let Form::Array(_) = form {
            require(held.len() == slots.len())?;
            pairs.extend(slots.iter().zip(held).map(|(slot, held)| (slot.1, held.value)));
        } else {
            // A field that only one side has set is zero on the other.
            let zero_of = |key| match key {
                Key::Field(field) => zero(context.program.fields[field].storage.kind()),
                _ => NOTHING,
            };
            for &(key, term) in slots {
                pairs.push((term, context.get_slot(object, key).unwrap_or(zero_of(key))));
            }
            for slot in held.iter().filter(|held| slots.iter().all(|slot| slot.0 != held.key)) {
                let zero = context.history.constants[zero_of(slot.key).index()];
                pairs.push((Term::Constant(zero), slot.value));
            }
        }
        self.bound[index] = Some(object);
        self.virtuals.push(object);
        Ok(())
    }

    fn value_of(&mut self, term: Term) -> Option<Val> {
        match term {
            Term::Constant(constant) => Some(self.context.constant(constant.kind, constant.bits)),
            Term::Variable(index) => Some(self.context.resolve((*self.bound.get(index)?)?)),
        }
    }

    fn bind(&mut self, term: Term, value: Val) -> Outcome<()> {
        let value = self.context.resolve(value);
        match (self.value_of(term), term) {
            (Some(expected), _) => self.require_same(value, expected),
            (None, Term::Variable(index)) => {
                let Variable::Real { facts, .. } = self.contract().variables[index] else {
                    return Err(Contradiction);
                };
                self.context.force(value);
                self.bound.resize(self.bound.len().max(index + 1), None);
                self.bound[index] = Some(value);
                match facts {
                    Facts::Unknown => Ok(()),
                    Facts::Int(facts) => self.require_int(value, facts),
                    Facts::Object(types) => self.require_types(value, types),
                }
            }
            (None, Term::Constant(_)) => unreachable!("a constant has a value"),
        }
    }

    fn take(&mut self, step: &Step) -> Outcome<()> {
        let args: Option<Vals> = step.args.iter().map(|&arg| self.value_of(arg)).collect();
        let args = args.expect("a step follows those that define its operands");
        if self.context.find_memo(step.op, &args).is_none()
            && self.context.cell(step.op, &args).is_none()
        {
            self.make_safe(step.op, &args)?;
        }
        let result = self.feed(step.op, &args, step.kind)?;
        if step.kind.is_some() { self.bind(step.result, result) } else { Ok(()) }
    }

    /// In the loop, guards that the contract does not list may stand before a step.
    fn make_safe(&mut self, op: Op, args: &[Val]) -> Outcome<()> {
        match op {
            Op::Scalar(scalar) if scalar.divides() => self.guard(Test::True, &args[1..]),
            Op::Scalar(_) | Op::Checked(_) => Ok(()),
            Op::GetField(_) | Op::Length | Op::TypeOf | Op::IsInstance(_) | Op::IsWatched => {
                self.require_types(args[0], self.context.accessed_types(op))
            }
            Op::GetItem(_) | Op::GetFrozenItem(_) => {
                self.require_types(args[0], self.context.accessed_types(op))?;
                let length = self.context.emit(Op::Length, &args[..1])?;
                self.check(Scalar::UintLt, args[1], length)
            }
            _ => Err(Contradiction),
        }
    }

    fn require_same(&mut self, value: Val, expected: Val) -> Outcome<()> {
        if value == expected {
            return Ok(());
        }
        require(!self.context.is_virtual(value) && !self.context.is_virtual(expected))?;
        match self.context.history.kind(value) {
            Kind::Int => self.check(Scalar::IntEq, value, expected),
            Kind::Ref => self.check(Scalar::RefEq, value, expected),
            Kind::Float => {
                let to_bits = Op::Scalar(Scalar::FloatToBits);
                let left = self.context.emit(to_bits, &[value])?;
                let right = self.context.emit(to_bits, &[expected])?;
                self.check(Scalar::IntEq, left, right)
            }
        }
    }

    fn require_int(&mut self, value: Val, wanted: IntFacts) -> Outcome<()> {
        let known = self.context.int_facts(value);
        require(known.meet(wanted).is_some())?;
        if known.min() < wanted.min() {
            let min = self.context.int(wanted.min());
            self.check(Scalar::IntLe, min, value)?;
        }
        if known.max() > wanted.max() {
            let max = self.context.int(wanted.max());
            self.check(Scalar::IntLe, value, max)?;
        }
        let known = known.meet(IntFacts::range(wanted.min(), wanted.max())).ok_or(Contradiction)?;
        let mask = wanted.zeros() & !known.zeros() | wanted.ones() & !known.ones();
        if mask != 0 {
            let [mask, ones] = [mask, wanted.ones() & mask].map(|it| self.context.int(it as i64));
            let bits = self.context.emit(Op::Scalar(Scalar::IntAnd), &[value, mask])?;
            self.check(Scalar::IntEq, bits, ones)?;
        }
        Ok(())
    }

    fn require_types(&mut self, value: Val, wanted: Types) -> Outcome<()> {
        let known = self.context.types(self.context.resolve(value));
        if known.is_some_and(|known| known.is_within(wanted)) {
            return Ok(());
        }
        require(known.is_none_or(|known| known.meet(wanted).is_some()))?;
        if let Some(ty) = wanted.exact() {
            return self.guard(Test::NonNullType(ty), &[value]);
        }
        self.guard(Test::NonNull, &[value])?;
        if wanted != Types::ANY {
            let id = self.context.emit(Op::TypeOf, &[value])?;
            let [first, count] =
                [wanted.first, wanted.end - wanted.first].map(|it| self.context.int(it.into()));
            let offset = self.context.emit(Op::Scalar(Scalar::IntSub), &[id, first])?;
            self.check(Scalar::UintLt, offset, count)?;
        }
        self.context.learn_types(value, wanted)
    }

    fn check(&mut self, comparison: Scalar, a: Val, b: Val) -> Outcome<()> {
        let condition = self.context.emit(Op::Scalar(comparison), &[a, b])?;
        self.guard(Test::True, &[condition])
    }

    fn guard(&mut self, test: Test, args: &[Val]) -> Outcome<()> {
        self.feed(Op::Guard(test), args, None).map(drop)
    }

    fn feed(&mut self, op: Op, args: &[Val], result: Option<Kind>) -> Outcome {
        let args: Vals = args.iter().map(|&arg| self.context.resolve(arg)).collect();
        let snapshot = self.context.recorded_end().snapshot.filter(|_| op.is_guard());
        self.context.feed(Ins { op, args: &args, result, snapshot, condition: None })
    }
}
