//! A trace while it is being recorded, and what is known of its values.
//!
//! The recorder folds just enough to find the constants that decide what is traced: greens,
//! promoted values and what is read through them or through new objects. The optimiser does the
//! rest, so nothing here needs to be thorough, only right.

mod cache;
mod literals;
mod premises;
mod virtualizable;

use std::time::{Duration, Instant};

use keelback_jitcode::protocol::HASH_MULTIPLIER;
use keelback_trace::*;
use rustc_hash::FxHashMap;

use self::cache::Cache;
use self::premises::Premises;
pub use self::virtualizable::{Standard, VIRTUALIZABLE_PLACE};

use crate::counters::Backoff;
use crate::inlining::Visit;
use crate::joins::Crossing;
use crate::loaded::Loaded;
use crate::params::Params;

use crate::profiler::Sites;
use crate::roots::Holder;
use crate::slot::Slot;

const RECENT_BITS: usize = 8;

/// What the trace so far has established of a value.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub constant: bool,
    pub non_null: bool,
    pub known_type: bool,
    /// The trace made it.
    pub fresh: bool,
    pub length: Option<Val>,
}

pub struct Recorder {
    loaded: &'static Loaded,
    pub origin: Origin,
    /// The loop whose tree the trace will belong to.
    pub target: LoopId,
    pub params: Params,
    /// How earlier attempts from the same origin have gone.
    pub backoff: Backoff,
    /// How many guards it has.
    pub guards: usize,
    /// It began at the head of a loop, and is wanted only if it goes straight round that.
    pub must_loop: bool,
    pub trace: Trace,
    /// The value that each instruction gave.
    pub observed: Vec<u64>,
    facts: Vec<Facts>,
    /// By hash, a guess at where a constant is among the trace's.
    recent_constants: [u32; 1 << RECENT_BITS],
    cache: Cache,
    /// The latest [`literals`].
    literals: Vec<Val>,
    pub standard: Option<Standard>,
    premises: Premises,
    /// Something may have invalidated the code since it last checked.
    pub may_be_invalid: bool,
    mentions: Vec<LoopId>,
    /// How often each possible head of a loop was passed, by the frame's serial number and the
    /// hash.
    pub headers: FxHashMap<(u32, u64), u32>,
    /// The frames of portals that it has left, but for the outermost.
    pub visits: Vec<Visit>,
    /// For a bridge, those after its first guard.
    pub crossings: Vec<Crossing>,
    /// For the log, each with the index of the instruction that it comes before.
    pub remarks: Vec<(usize, String)>,
    pub sites: Sites,
    pub started: Instant,
    /// The time that the program has spent in calls of portals meanwhile.
    pub paused: Duration,
}

impl Holder for Recorder {
    fn for_each_reference(&mut self, visit: &mut dyn FnMut(&mut u64)) {
        let results = self.trace.insts.iter().zip(&mut self.observed);
        results.filter(|it| it.0.result == Some(Kind::Ref)).for_each(|it| visit(it.1));
        let constants = self.trace.constants.iter_mut();
        constants.filter(|it| it.kind == Kind::Ref).for_each(|it| visit(&mut it.bits));
    }
}

impl Recorder {
    /// It takes over the memory of an earlier recorder, if one is given.
    pub fn new(
        loaded: &'static Loaded,
        (origin, target): (Origin, LoopId),
        params: Params,
        spare: Option<Box<Recorder>>,
    ) -> Box<Recorder> {
        let (mut trace, mut observed, mut facts, mut cache) =
            spare.map(|it| (it.trace, it.observed, it.facts, it.cache)).unwrap_or_default();
        trace.clear();
        observed.clear();
        facts.clear();
        cache.clear();
        Box::new(Recorder {
            loaded,
            origin,
            target,
            params,
            backoff: Backoff::default(),

            guards: 0,
            must_loop: false,
            trace,
            observed,
            facts,
            recent_constants: [0; _],
            cache,
            literals: Vec::new(),
            standard: None,
            premises: Premises::default(),
            may_be_invalid: true,
            mentions: Vec::new(),
            headers: FxHashMap::default(),
            visits: Vec::new(),
            crossings: Vec::new(),
            remarks: Vec::new(),
            sites: Sites::default(),
            started: Instant::now(),
            paused: Duration::ZERO,
        })
    }

    pub fn length(&self) -> usize {
        self.trace.insts.len()
    }

    /// The slot, as a constant if a guard has made it one since it was written.
    #[inline]
    pub fn refresh(&self, slot: Slot) -> Slot {
        match slot.source() {
            Some(source) if self.facts[source.index()].constant => slot.as_constant(),
            _ => slot,
        }
    }

    #[inline]
    pub fn val(&mut self, slot: Slot) -> Val {
        self.refresh(slot).source().unwrap_or_else(|| self.constant(slot))
    }

    /// Most constants come again soon, and each copy would cost the optimiser a lookup.
    #[inline]
    fn constant(&mut self, slot: Slot) -> Val {
        let constant = Constant { kind: slot.kind(), bits: slot.bits };
        let hash = (slot.bits ^ constant.kind as u64).wrapping_mul(HASH_MULTIPLIER);
        let recent = &mut self.recent_constants[hash as usize >> (64 - RECENT_BITS)];
        if self.trace.constants.get(*recent as usize) != Some(&constant) {
            *recent = self.trace.constants.len() as u32;
            self.trace.constants.push(constant);
        }
        Val::of_constant(*recent as usize)
    }

    pub fn constant_objects(&self) -> impl Iterator<Item = u64> {
        let constants = self.trace.constants.iter();
        constants.filter(|it| it.kind == Kind::Ref).map(|it| it.bits)
    }

    #[inline]
    pub fn slot(&self, val: Val) -> Slot {
        let kind = self.trace.kind(val);
        match self.trace.constant(val) {
            Some(bits) => Slot::constant(kind, bits),
            None => self.refresh(Slot::variable(kind, self.observed[val.index()], val)),
        }
    }

    /// Puts operands in the trace, where the collector updates them.
    #[inline]
    pub fn span(&mut self, slots: impl IntoIterator<Item = Slot>) -> Span {
        let start = self.trace.operands.len() as u32;
        for slot in slots {
            let val = self.val(slot);
            self.trace.operands.push(val);
        }
        Span { start, len: self.trace.operands.len() as u32 - start }
    }

    /// Adds an instruction, which gave the bits of `result`, and returns its result.
    #[inline]
    pub fn push(
        &mut self,
        op: Op,
        args: Span,
        result: Option<Slot>,
        snapshot: Option<SnapshotId>,
    ) -> Slot {
        let source = Val::of_inst(self.length());
        self.trace.insts.push(Inst { op, result: result.map(|it| it.kind()), args, snapshot });
        self.guards += usize::from(snapshot.is_some());
        self.observed.push(result.map_or(0, |it| it.bits));
        self.facts.push(Facts::default());
        result.map_or(Slot::ZERO, |it| Slot::variable(it.kind(), it.bits, source))
    }

    #[inline]
    pub fn value(&mut self, op: Op, args: &[Slot], result: Slot) -> Slot {
        let args = self.span(args.iter().copied());
        self.push(op, args, Some(result), None)
    }

    pub fn effect(&mut self, op: Op, args: &[Slot]) {
        let args = self.span(args.iter().copied());
        self.push(op, args, None, None);
    }

    /// A constant has every fact that it can have.
    #[inline]
    pub fn facts(&self, slot: Slot) -> Facts {
        match slot.source() {
            Some(source) => self.facts[source.index()],
            None => Facts {
                constant: true,
                non_null: slot.bits != 0,
                known_type: true,
                ..Facts::default()
            },
        }
    }

    pub fn learn(&mut self, slot: Slot, change: impl FnOnce(&mut Facts)) {
        if let Some(source) = slot.source() {
            change(&mut self.facts[source.index()]);
        }
    }

    pub fn learn_constant(&mut self, slot: Slot) {
        self.escape(slot);
        self.learn(slot, |facts| facts.constant = true);
    }

    pub fn learn_type(&mut self, slot: Slot) {
        self.learn(slot, |facts| (facts.non_null, facts.known_type) = (true, true));
    }

    /// A scalar operation, some of whose operands are not constants.
    pub fn scalar(&mut self, op: Scalar, args: &[Slot], result: Slot) -> Slot {
        let is_known = match (op, args) {
            (Scalar::RefEq | Scalar::RefNe, &[a, b]) => {
                let differ = |a, b: Slot| {
                    self.is_virtual(a) || self.facts(a).non_null && b.is_constant() && b.bits == 0
                };
                a.source() == b.source() || differ(a, b) || differ(b, a)
            }
            (Scalar::IntSelect, &[test, a, b]) if test.is_constant() => {
                return if test.bits != 0 { a } else { b };
            }
            _ => false,
        };
        if is_known { result } else { self.value(Op::Scalar(op), args, result) }
    }

    /// Guards that a boolean is what it is now.
    pub fn guard_condition(&mut self, condition: Slot, snapshot: SnapshotId) {
        let holds = condition.bits != 0;
        let inst = self.trace.insts[condition.source().expect("it is no constant").index()];
        let mut test = (if holds { Test::True } else { Test::False }, condition);
        if let Op::Scalar(op @ (Scalar::RefEq | Scalar::RefNe)) = inst.op {
            let [a, b] = [0, 1].map(|index| self.slot(self.trace.values(inst.args)[index]));
            let (a, b) = if a.is_constant() { (b, a) } else { (a, b) };
            let equal = holds == (op == Scalar::RefEq);
            if b.is_constant() && b.bits == 0 {
                test = (if equal { Test::Null } else { Test::NonNull }, a);
            }
            self.guard(test.0, &[test.1], snapshot);
            match (b.is_constant(), equal) {
                (true, true) => self.learn_constant(a),
                (true, false) if b.bits == 0 => self.learn(a, |facts| facts.non_null = true),
                _ => {}
            }
        } else {
            self.guard(test.0, &[test.1], snapshot);
        }
        self.learn_constant(condition);
    }

    pub fn guard(&mut self, test: Test, args: &[Slot], snapshot: SnapshotId) {
        let args = self.span(args.iter().copied());
        self.push(Op::Guard(test), args, None, Some(snapshot));
    }

    /// Notes that the trace names a loop, and gives the constant that does so in a snapshot.
    pub fn mention(&mut self, target: LoopId) -> Slot {
        self.mentions.push(target);
        Slot::int(target.index() as u64)
    }

    pub fn mentioned_loops(&self) -> Vec<LoopId> {
        distinct(self.mentions.iter().copied())
    }
}

fn distinct<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items.shrink_to_fit();
    items
}
