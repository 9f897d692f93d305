//! What the forward pass must know of the future: where each value is used, which operations are
//! folded into their users, and which allocations share a check.

use keelback_trace::{Inst, Op, Program, Scalar, Storage, Trace, Val};

use super::folding::Folder;
use super::groups::{self, Member, Share};

/// Later than any instruction.
pub const NEVER: usize = u32::MAX as usize;
/// The end of a list.
const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Facts {
    /// How many operands and snapshots name the value.
    mentions: u32,
    folded: bool,
    /// The last instruction that needs the value, if only for its snapshot; its own if none does.
    last_use: u32,
    /// The list in [`Plan::uses`] of the instructions that compute with the value.
    uses: u32,
    /// The list of the values whose last use is this instruction, and this value's link in one.
    dying: u32,
    next_dying: u32,
    /// The first call after this instruction.
    next_call: u32,
}

pub struct Plan {
    facts: Vec<Facts>,
    /// An instruction, and the rest of the list.
    uses: Vec<(u32, u32)>,
    members: Vec<Option<Member>>,
}

impl Plan {
    /// Under `stress` a guard may fail whatever its condition is.
    pub fn of(program: &Program, trace: &Trace, stress: bool) -> Plan {
        let blank = Facts {
            mentions: 0,
            folded: false,
            last_use: END,
            uses: END,
            dying: END,
            next_dying: END,
            next_call: END,
        };
        let count = trace.insts.len();
        let mut plan = Plan {
            facts: vec![blank; count],
            uses: Vec::with_capacity(2 * count),
            members: groups::plan(program, trace),
        };
        for inst in &trace.insts {
            for value in trace.values(inst.args).iter().chain(snapshot_values(trace, inst)) {
                if !value.is_constant() {
                    plan.facts[value.index()].mentions += 1;
                }
            }
        }
        let mut next_call = END;
        for (at, inst) in trace.insts.iter().enumerate().rev() {
            plan.facts[at].next_call = next_call;
            if matches!(inst.op, Op::Call(_) | Op::CallLoop(_)) {
                next_call = at as u32;
            }
            // The stores that took a float in place of its bits may have left those unused.
            plan.facts[at].folded |=
                inst.op == Op::Scalar(Scalar::FloatToBits) && plan.facts[at].last_use == END;
            if !plan.facts[at].folded {
                Folder { plan: &mut plan, trace, at, stress }.fold_operands(inst);
                plan.note_uses(program, trace, inst, at);
            }
        }
        plan
    }

    fn note_uses(&mut self, program: &Program, trace: &Trace, inst: &Inst, at: usize) {
        self.keep(Val::of_inst(at), at);
        match (trace.values(inst.args), stored_float(program, trace, inst)) {
            (&[object], _) if inst.op == Op::KeepAlive => self.keep(object, at),
            ([address @ .., _], Some(float)) => {
                address.iter().chain([&float]).for_each(|&value| self.add_use(trace, value, at));
            }
            (args, _) => args.iter().for_each(|&value| self.add_use(trace, value, at)),
        }
        if let Some(previous) = self.allocated_after(at) {
            self.add_use(trace, previous, at);
        }
        for &value in snapshot_values(trace, inst) {
            self.keep(value, at);
        }
    }

    fn keep(&mut self, value: Val, at: usize) {
        if !value.is_constant() && self.facts[value.index()].last_use == END {
            self.facts[value.index()].last_use = at as u32;
            self.facts[value.index()].next_dying = self.facts[at].dying;
            self.facts[at].dying = value.index() as u32;
        }
    }

    fn add_use(&mut self, trace: &Trace, value: Val, at: usize) {
        if self.is_folded(value) {
            for &operand in trace.values(trace.insts[value.index()].args) {
                self.add_use(trace, operand, at);
            }
        } else if !value.is_constant() {
            self.keep(value, at);
            let facts = &mut self.facts[value.index()];
            self.uses.push((at as u32, facts.uses));
            facts.uses = self.uses.len() as u32 - 1;
        }
    }

    pub fn is_folded(&self, value: Val) -> bool {
        !value.is_constant() && self.facts[value.index()].folded
    }

    pub fn fold(&mut self, value: Val) {
        self.facts[value.index()].folded = true;
    }

    /// How many operands and snapshots name the variable.
    pub fn mentions(&self, value: Val) -> u32 {
        self.facts[value.index()].mentions
    }

    pub fn drop_mention(&mut self, value: Val) {
        self.facts[value.index()].mentions -= 1;
    }

    pub fn last_use(&self, value: Val) -> usize {
        self.facts[value.index()].last_use as usize
    }

    /// The first instruction after `at` that computes with the value. `at` never decreases.
    pub fn next_use(&mut self, value: Val, at: usize) -> usize {
        let list = &mut self.facts[value.index()].uses;
        while let Some(&(user, rest)) = self.uses.get(*list as usize) {
            if user as usize > at {
                return user as usize;
            }
            *list = rest;
        }
        NEVER
    }

    pub fn next_call(&self, at: usize) -> usize {
        self.facts[at].next_call as usize
    }

    /// The values that are not needed after this instruction.
    pub fn dying(&self, at: usize) -> impl Iterator<Item = Val> {
        let link = |index| (index != END).then_some(index as usize);
        let next = move |&index: &usize| link(self.facts[index].next_dying);
        std::iter::successors(link(self.facts[at].dying), next).map(Val::of_inst)
    }

    pub fn member(&self, at: usize) -> Option<Member> {
        self.members[at]
    }

    /// The object from whose address an allocation finds its own.
    pub fn allocated_after(&self, at: usize) -> Option<Val> {
        match self.members[at]?.share {
            Share::After { previous, .. } => Some(previous),
            Share::First { .. } => None,
        }
    }
}

pub fn snapshot_values<'a>(trace: &'a Trace, inst: &Inst) -> &'a [Val] {
    match inst.snapshot {
        Some(snapshot) if inst.op.is_guard() => trace.values(trace.snapshots[snapshot].values),
        _ => &[],
    }
}

/// The float whose bits the instruction stores, which need not pass through a general register.
pub fn stored_float(program: &Program, trace: &Trace, inst: &Inst) -> Option<Val> {
    let storage = match inst.op {
        Op::SetField(field) => program.fields[field].storage,
        Op::SetItem(ty) => program.item_storage(ty),
        _ => return None,
    };
    let bits = trace.values(inst.args).last().filter(|bits| !bits.is_constant())?;
    let definition = &trace.insts[bits.index()];
    let is_float = storage == Storage::I64 && definition.op == Op::Scalar(Scalar::FloatToBits);
    is_float.then(|| trace.values(definition.args)[0])
}
