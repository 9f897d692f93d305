//! Plans allocations of a known size: which share a check of the nursery, and which of their words
//! the trace stores at once, so that nobody need zero them.

use keelback_abi::heap::MAX_INLINE_SIZE;
use keelback_abi::object::{HEADER_SIZE, ITEMS_OFFSET, WORD, array_size};
use keelback_trace::{Inst, Op, Program, Shape, Trace, Val};

/// The largest object that a trace zeroes for itself. Each word has a bit in [`Member::unset`].
const MAX_RAW_SIZE: u32 = u64::BITS * WORD as u32;

/// An allocation in a group. Nothing between the members can collect or leave the trace.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub share: Share,
    /// The words that it must zero. None, if the group takes zeroed memory.
    pub unset: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Share {
    /// It takes this many bytes from the nursery, for itself and those that follow.
    First {
        total: u32,
        zeroed: bool,
    },
    After {
        previous: Val,
        distance: u32,
    },
}

/// By instruction; `None` also for an allocation that is large, or of a size not known.
pub fn plan(program: &Program, trace: &Trace) -> Vec<Option<Member>> {
    let members = vec![None; trace.insts.len()];
    let mut planner =
        Planner { program, trace, members, open: Vec::new(), total: 0, unseen_from: 0 };
    for (at, inst) in trace.insts.iter().enumerate() {
        if let Some(size) = inline_size(program, trace, inst) {
            planner.add(at, inst.op, size);
        } else if !planner.open.is_empty() {
            planner.pass(at, inst);
        }
    }
    planner.members
}

struct Planner<'a> {
    program: &'a Program,
    trace: &'a Trace,
    members: Vec<Option<Member>>,
    /// The instructions and sizes of the group so far.
    open: Vec<(usize, u32)>,
    total: u32,
    /// Nothing can have read the objects made from this instruction on.
    unseen_from: usize,
}

impl Planner<'_> {
    fn add(&mut self, at: usize, op: Op, size: u32) {
        if (self.total + size) as usize > MAX_INLINE_SIZE {
            self.close();
        }
        let share = match self.open.last() {
            Some(&(previous, distance)) => {
                Share::After { previous: Val::of_inst(previous), distance }
            }
            None => {
                self.unseen_from = at;
                Share::First { total: size, zeroed: false }
            }
        };
        let start = if matches!(op, Op::New(_)) { HEADER_SIZE } else { ITEMS_OFFSET };
        let unset = words(start as u64, (size as usize - start) as u64);
        self.members[at] = Some(Member { share, unset });
        self.open.push((at, size));
        self.total += size;
    }

    fn pass(&mut self, at: usize, inst: &Inst) {
        let (program, trace) = (self.program, self.trace);
        let args = trace.values(inst.args);
        let items = |ty, start: Val, count: Option<u64>| match (trace.constant(start), count) {
            (Some(start), Some(count)) if program.item_storage(ty).size() == WORD => words(
                start.saturating_mul(8).saturating_add(ITEMS_OFFSET as u64),
                count.saturating_mul(8),
            ),
            _ => 0,
        };
        let is_older = |value: Val| value.is_constant() || value.index() < self.open[0].0;
        let stored = match inst.op {
            Op::SetField(field) if program.fields[field].storage.size() == WORD => {
                words(program.fields[field].offset.into(), 8)
            }
            Op::SetItem(ty) => items(ty, args[1], Some(1)),
            Op::FillItems(ty) => items(ty, args[1], trace.constant(args[2])),
            Op::SetField(_) | Op::Scalar(_) => return,
            op if op.is_load() && is_older(args[0]) => return,
            op if op.is_load() || matches!(op, Op::CopyItems { .. }) => {
                return self.unseen_from = at;
            }
            _ => return self.close(),
        };
        if !args[0].is_constant()
            && args[0].index() >= self.unseen_from
            && let Some(member) = &mut self.members[args[0].index()]
        {
            member.unset &= !stored;
        }
    }

    fn close(&mut self) {
        let zeroed = self.open.iter().any(|&(_, size)| size > MAX_RAW_SIZE);
        for (at, _) in self.open.drain(..) {
            let member = self.members[at].as_mut().expect("the group has it");
            if let Share::First { .. } = member.share {
                member.share = Share::First { total: self.total, zeroed };
            }
            if zeroed {
                member.unset = 0;
            }
        }
        self.total = 0;
    }
}

/// The bits for a range of bytes, which are whole words, as far as there are bits.
fn words(start: u64, length: u64) -> u64 {
    let from = |offset: u64| u64::MAX.unbounded_shl((offset / 8).min(64) as u32);
    from(start) & !from(start.saturating_add(length))
}

/// The bytes that an allocation takes, if that is known and the nursery can give them.
fn inline_size(program: &Program, trace: &Trace, inst: &Inst) -> Option<u32> {
    let (Op::New(ty) | Op::NewArray(ty)) = inst.op else { return None };
    let size = match program.types[ty].shape {
        Shape::Struct { size } => size as usize,
        Shape::Array { item, .. } => {
            array_size(item.size(), trace.constant(trace.values(inst.args)[0])? as usize)?
        }
    };
    (size <= MAX_INLINE_SIZE).then_some(size as u32)
}
