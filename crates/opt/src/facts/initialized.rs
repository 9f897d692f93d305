//! Finds the fields and items whose first, zero value the program may read. The others hold only
//! what is stored in them, which is how a field is known never to be null.

use std::collections::BTreeMap;

use keelback_ir::analysis::Effects;
use keelback_ir::*;

use crate::edit::sites;
use crate::slots::Slots;

/// How many instructions are followed from one allocation.
const BUDGET: u32 = 400;

pub fn seen_zero(module: &Module, effects: &Effects, function: &Function) -> Vec<Location> {
    let mut locations = Vec::new();
    for ((block, index), inst) in sites(function) {
        let (slots, length) = match (Slots::of(module, inst), inst.op) {
            (Some(slots), _) => (slots, inst.args.first().copied()),
            // One slot stands for all of a long array.
            (None, Op::NewArray(ty)) => (Slots::Items(ty, 1), Some(inst.args[0])),
            (None, Op::New(ty)) => {
                locations.extend(crate::slots::all_fields(module, ty).map(Location::Field));
                continue;
            }
            _ => continue,
        };
        let all = (0..slots.count().min(64)).fold(0, |all, slot| all | 1 << slot);
        let mut search = Search { module, effects, slots: &slots, length, seen: 0, budget: BUDGET };
        search.seen = search.read_by(|location| effects.finalizers().reads.contains(location));
        let start = State { unset: all, has_leaked: false };
        for end in search.follow(function, (block, index + 1), inst.result, start) {
            search.seen |= if end.has_leaked { end.unset } else { 0 };
        }
        let seen = (0..slots.count()).filter(|&slot| slot >= 64 || search.seen >> slot & 1 != 0);
        locations.extend(seen.map(|slot| slots.location(slot)));
    }
    locations
}

#[derive(Clone, Copy, Default, PartialEq)]
struct State {
    /// A bit for each slot that may not have been stored to.
    unset: u64,
    /// Whether the object may have another name.
    has_leaked: bool,
}

impl State {
    fn join(self, other: State) -> State {
        State { unset: self.unset | other.unset, has_leaked: self.has_leaked || other.has_leaked }
    }
}

struct Search<'a> {
    module: &'a Module,
    effects: &'a Effects,
    slots: &'a Slots,
    /// An array's length, in the function that allocates it.
    length: Option<Operand>,
    seen: u64,
    budget: u32,
}

impl Search<'_> {
    fn read_by(&self, reads: impl Fn(Location) -> bool) -> u64 {
        let read = (0..self.slots.count().min(64)).filter(|&slot| reads(self.slots.location(slot)));
        read.fold(0, |all, slot| all | 1 << slot)
    }

    /// Returns the states in which the function returns and raises.
    fn follow(
        &mut self,
        function: &Function,
        start: Site,
        object: Option<Value>,
        state: State,
    ) -> [State; 2] {
        let object = object.map_or(Operand::Null, Operand::Var);
        let [mut returned, mut raised] = [State::default(); 2];
        let mut entered: BTreeMap<BlockId, State> = BTreeMap::new();
        let mut pending = BTreeMap::from([(start, state)]);
        'blocks: while let Some(((id, first), mut state)) = pending.pop_first() {
            let block = &function.blocks[id];
            let mut thrown = State::default();
            for inst in &block.insts[first..] {
                raised = raised.join(thrown);
                // Back at the allocation, the earlier object has lost this name.
                if inst.result == object.var() {
                    returned = returned.join(state);
                    continue 'blocks;
                }
                thrown = self.step(inst, object, &mut state);
            }
            state.has_leaked |= block.exit.operands().any(|&it| it == object);
            thrown.has_leaked |= state.has_leaked;
            if !self.spend(state.unset | thrown.unset) {
                continue;
            }
            let catches = matches!(block.exit, Exit::Catch { .. });
            match block.exit {
                Exit::Return(_) => returned = returned.join(state),
                Exit::Raise(_) => raised = raised.join(state),
                _ => {}
            }
            if !catches && thrown.unset != 0 {
                raised = raised.join(thrown);
            }
            for (index, edge) in block.exit.edges().into_iter().enumerate() {
                let state = if catches && index == 1 { thrown } else { state };
                let known = entered.entry(edge.target).or_default();
                if state.unset != 0 && known.join(state) != *known {
                    *known = known.join(state);
                    pending.insert((edge.target, 0), *known);
                }
            }
        }
        [returned, raised]
    }

    /// Gives up on the slots once the budget has run out.
    fn spend(&mut self, unset: u64) -> bool {
        self.budget = self.budget.saturating_sub(1);
        self.seen |= if self.budget == 0 { unset } else { 0 };
        self.budget > 0
    }

    /// Returns the state in which the instruction raises.
    fn step(&mut self, inst: &Inst, object: Operand, state: &mut State) -> State {
        state.unset &= !self.seen;
        if state.unset == 0 || !self.spend(state.unset) {
            state.unset = 0;
            return State::default();
        }
        let uses = inst.args.iter().filter(|&&arg| arg == object).count();
        let is_subject = inst.args.first() == Some(&object);
        if let Op::Call(callee) = inst.op
            && is_subject
            && uses == 1
        {
            let (callee, length, before) =
                (&self.module.functions[callee], self.length.take(), *state);
            // Recursion costs more, which bounds its depth.
            self.budget = self.budget.saturating_sub(8).max(1);
            let [returned, raised] =
                self.follow(callee, (callee.entry(), 0), callee.params().first().copied(), *state);
            (*state, self.length) = (returned, length);
            // A stack overflow may raise before the callee has done anything.
            return if callee.attributes.overflow_raises { raised.join(before) } else { raised };
        }
        let is_whole = self.length == Some(Operand::Int(self.slots.count() as i64));
        let is_exact = is_whole || matches!(self.slots, Slots::Fields(_));
        let slot = self.slots.find(inst).filter(|&slot| is_exact && slot < 64);
        let covers =
            |start: Operand, count: Operand| start == Operand::Int(0) && Some(count) == self.length;
        let visible = if is_subject || state.has_leaked { state.unset } else { 0 };
        match (inst.op, inst.op.effect(), &inst.args[..]) {
            (Op::FillItems(_), _, &[_, start, count, _]) if is_subject && covers(start, count) => {
                state.unset = 0
            }
            (_, Effect::Writes(_), _) if is_subject => {
                state.unset &= !slot.map_or(0, |slot| 1 << slot)
            }
            (_, Effect::Reads(from), _) => {
                self.seen |=
                    visible & slot.map_or_else(|| self.read_by(|it| it == from), |slot| 1 << slot);
            }
            (_, Effect::Copies { from, .. }, &[_, _, target, start, count]) => {
                self.seen |= visible & self.read_by(|it| it == from);
                state.unset &= if target == object && covers(start, count) { 0 } else { u64::MAX };
                return State::default();
            }
            _ => {}
        }
        let is_named = matches!(inst.op.effect(), Effect::Reads(_) | Effect::Writes(_));
        let kept = usize::from(is_subject && (is_named || Slots::only_accesses(inst, 0)));
        state.has_leaked |= uses > kept;
        match self.effects.callee(inst.op) {
            Some(callee) => {
                if state.has_leaked {
                    self.seen |= state.unset & self.read_by(|it| callee.reads.contains(it));
                }
                if callee.can_raise { *state } else { State::default() }
            }
            None => State::default(),
        }
    }
}
