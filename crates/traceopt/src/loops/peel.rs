//! Builds a loop's second iteration, and the contract of its label.

use keelback_ir::IntFacts;
use keelback_trace::{Kind, Location, Op, Val};

use super::{Carried, Carry, PeelFailure, Peeled, Step, Term, Variable};
use crate::context::{Context, Ins, Vals};
use crate::facts::Facts;
use crate::resume::{Fact, Form, Key, MemoId, NEVER};

/// Past this many operations, a second copy costs more to compile than hoisting is likely to save.
const MAX_PEELED_LENGTH: usize = 4000;

impl Context<'_> {
    pub fn is_worth_peeling(&self) -> bool {
        self.schedule.len() <= MAX_PEELED_LENGTH && self.recorded_end().snapshot.is_some()
    }

    pub fn peel(&mut self, carry: Carry) -> Result<(), PeelFailure> {
        let mut arguments = self.end_operands();
        self.force_uncarried(&arguments, carry);
        self.find_invariants(&arguments);
        self.open_label();
        for (index, argument) in arguments.iter_mut().enumerate() {
            // A constant that the loop does not promote is likely to differ on another path.
            let input = self.results[index];
            if self.resolve(input) != *argument {
                *argument = self.generalize(*argument);
            }
            let term = self.term(*argument);
            self.peeled_mut().contract.arguments.push(term);
        }
        for (memo, store) in self.pending_stores().collect::<Vec<_>>() {
            self.history.memos[memo].hoisted = true;
            let terms = [store.object, store.index, store.value].map(|value| self.term(value));
            self.peeled_mut().contract.stores.push((store.op, terms));
        }
        self.describe_virtuals();
        self.results.clear();
        self.results.extend(arguments);
        self.sweep().map_err(|_| PeelFailure::NeverRepeats)?;
        if self.join_own_label() { Ok(()) } else { Err(PeelFailure::Misfit) }
    }

    pub(super) fn peeled_mut(&mut self) -> &mut Peeled {
        self.peeled.as_mut().expect("the label is open")
    }

    fn force_uncarried(&mut self, arguments: &[Val], carry: Carry) {
        let calls: Vec<Op> =
            self.schedule.iter().map(|&it| self.node(it).op).filter(|op| op.is_call()).collect();
        // A store is worth carrying if the next iteration replaces it before any call has looked.
        self.flush_stores_unless(|this, store| {
            let location = match store.op {
                Op::SetField(field) => Location::field(field),
                Op::SetItem(ty) => Location::items(ty),
                _ => return false,
            };
            let is_unseen = calls.iter().all(|&call| {
                this.effects(call)
                    .is_some_and(|it| !it.reads.contains(location) && !it.writes.contains(location))
            });
            carry == Carry::Stores
                && is_unseen
                && this.is_steady(store.object)
                && this.is_steady(store.index)
        });
        let mut roots: Vals = self.pending_stores().map(|(_, store)| store.value).collect();
        roots.extend_from_slice(arguments);
        let mut objects = self.reach(roots).virtuals;
        objects.retain(|&mut object| {
            carry == Carry::Nothing
                || matches!(self.form(object), Some(Form::Pieces(_) | Form::Raw { .. }))
        });
        self.force_all(objects);
        self.flush_real_stores();
    }

    /// Marks the inputs that the trace hands on unchanged, if it is a loop, and else all of them.
    pub fn note_steady_inputs(&mut self, is_loop: bool) {
        self.is_loop = is_loop;
        let passed = self.recorded.values(self.recorded_end().args);
        let steady = self
            .results
            .iter()
            .enumerate()
            .filter(|&(at, _)| !is_loop || passed[at] == Val::of_inst(at));
        self.mark_inputs_in(steady.map(|it| *it.1).collect());
    }

    fn mark_inputs_in(&mut self, values: Vals) {
        for value in self.reach(values).live {
            self.node_mut(value).invariant = self.node(value).op == Op::Input;
        }
    }

    fn find_invariants(&mut self, arguments: &[Val]) {
        self.nodes.iter_mut().for_each(|node| node.invariant = false);
        let unchanged = arguments.iter().zip(&self.results).filter(|it| it.0 == it.1);
        self.mark_inputs_in(unchanged.map(|it| *it.0).collect());
        for (id, memo) in self.history.memos.iter().filter(|it| it.1.until == NEVER) {
            let is_fixed = |&arg: &Val| {
                self.history.resolve(arg, self.now).is_constant()
                    || self.nodes[arg.index()].invariant
            };
            if !memo.value.is_constant()
                && self.nodes[memo.value.index()].op == memo.op
                && self.history.values[memo.args.range()].iter().all(is_fixed)
            {
                let node = &mut self.nodes[memo.value.index()];
                if !node.invariant {
                    (node.invariant, node.source) = (true, id.into());
                }
            }
        }
    }

    /// Puts the first iteration's values out of reach.
    fn open_label(&mut self) {
        self.log_facts();
        self.now += 1;
        self.history.label_time = self.now;
        for node in &mut self.nodes {
            (node.available, node.transparent, node.tested_by) = (false, false, None);
            if let Facts::Int(facts) = node.facts {
                node.facts = Facts::Int(if node.invariant { trim(facts) } else { widen(facts) });
            }
        }
        self.exits.start_sweep(self.recorded);
        self.orders = Default::default();
        self.forget_what_is_beneath();
        self.validity_checked = false;
        self.peeled = Some(Peeled { label: self.schedule.len(), ..Peeled::default() });
    }

    /// A variable in place of a number, or else the value as it is.
    fn generalize(&mut self, value: Val) -> Val {
        let kind = self.history.kind(value);
        if !value.is_constant() || kind == Kind::Ref {
            return value;
        }
        let variable = self.create(Op::Input, &[], Some(kind));
        self.node_mut(variable).transparent = false;
        self.term(variable);
        let carried = &mut self.peeled_mut().carried;
        carried.last_mut().expect("the variable is new").first = value;
        variable
    }

    /// Names a value of the first iteration in the contract, which lets the second use it.
    fn term(&mut self, value: Val) -> Term {
        let value = self.history.resolve(value, self.history.label_time - 1);
        if value.is_constant() {
            return Term::Constant(self.history.constants[value.index()]);
        }
        if let Some(&variable) = self.peeled_mut().variables.get(&value) {
            return Term::Variable(variable);
        }
        let variable = match self.form(value) {
            Some(form) => Variable::Virtual { form, slots: Vec::new() },
            None => {
                let (facts, since) = (self.node(value).facts, self.history.label_time);
                self.node_mut(value).available = true;
                self.history.facts.push(Fact { value, since, facts });
                Variable::Real { facts, is_parameter: false }
            }
        };
        let peeled = self.peeled_mut();
        peeled.variables.insert(value, peeled.carried.len());
        peeled.contract.variables.push(variable);
        peeled.carried.push(Carried { value, first: value, next: value, is_precious: false });
        Term::Variable(peeled.carried.len() - 1)
    }

    fn describe_virtuals(&mut self) {
        let mut index = 0;
        while let Some(object) = self.peeled_mut().carried.get(index).map(|it| it.value) {
            let held: Vec<_> = self.slots_of(object).iter().map(|it| (it.key, it.value)).collect();
            let mut terms = Vec::new();
            for &(key, mut value) in &held {
                // The number in a box is data, where that in a list or a frame may be its shape.
                if let (Key::Field(field), 1) = (key, held.len())
                    && self.program.fields[field].storage.size() == 8
                {
                    value = self.generalize(self.resolve(value));
                    self.set_slot(object, key, value);
                }
                terms.push((key, self.term(value)));
            }
            if let Variable::Virtual { slots, .. } =
                &mut self.peeled_mut().contract.variables[index]
            {
                *slots = terms;
            }
            index += 1;
        }
    }

    /// Takes a memo from the first iteration, as the answer to an operation. The step must say just
    /// what the memo does, since bridges from earlier guards of the second iteration will trust it.
    pub fn hoist(&mut self, id: MemoId, ins: Ins) {
        let memo = &mut self.history.memos[id];
        memo.hoisted = true;
        let (value, operands) =
            (memo.value, Vals::from_slice(&self.history.values[memo.args.range()]));
        let args = operands.into_iter().map(|arg| self.term(arg)).collect();
        let result = self.term(value);
        let peeled = self.peeled_mut();
        peeled.contract.steps.push(Step { op: ins.op, args, kind: ins.result, result });
        if let Term::Variable(variable) = result {
            peeled.carried[variable].is_precious |= ins.op.is_call();
            if self.node(value).op == ins.op && self.args_of(value) == ins.args {
                self.node_mut(value).transparent = true;
            }
        }
    }

    /// Makes a value of the first iteration available, and its definition known, if it is
    /// invariant.
    pub fn hoist_invariant(&mut self, value: Val) -> bool {
        let mut wanted = Vals::from_slice(&[value]);
        while let Some(&next) = wanted.last() {
            let source = self.source_to_hoist(next).map(|id| (id, &self.history.memos[id]));
            let Some((id, memo)) = source else {
                wanted.pop();
                continue;
            };
            let args = self.history.values[memo.args.range()].iter().map(|&it| self.resolve(it));
            let (op, args): (_, Vals) = (memo.op, args.collect());
            match args.iter().find(|&&arg| self.source_to_hoist(arg).is_some()) {
                Some(&arg) => wanted.push(arg),
                None => {
                    self.hoist(
                        id,
                        Ins { result: Some(self.history.kind(next)), ..self.ins(op, &args) },
                    );
                }
            }
        }
        value.is_constant() || self.node(value).available
    }

    fn source_to_hoist(&self, value: Val) -> Option<MemoId> {
        let source =
            Some(value).filter(|it| !it.is_constant()).and_then(|it| self.node(it).source.expand());
        source.filter(|&id| !self.history.memos[id].hoisted)
    }
}

/// A comparison with an unknown integer leaves a bound that is not worth a guard at each join.
fn trim(facts: IntFacts) -> IntFacts {
    let is_vast = facts.min() < i64::MIN / 2 && facts.max() > i64::MAX / 2;
    if is_vast { IntFacts::ANY } else { facts }
}

/// Keeps of a changing integer only what other paths round the loop are likely to keep true.
fn widen(facts: IntFacts) -> IntFacts {
    match facts.min() {
        ..0 => IntFacts::ANY,
        min if facts.is_within(IntFacts::BOOL) => IntFacts::range(min, 1),
        min if facts.is_within(IntFacts::LENGTH) => {
            IntFacts::range(min.min(1), IntFacts::LENGTH.max())
        }
        min => IntFacts::range(min.min(1), i64::MAX),
    }
}
