//! Writes guards into the history.

use keelback_trace::{LoopId, Op, PrimaryMap, SnapshotId, Span, Test, Trace, Val};
use smallvec::SmallVec;

use super::{Condition, Exit, Fact, Frame, FrameId, Walker};
use crate::context::{Context, Ins, Vals, extend};
use crate::facts::Facts;

pub struct Exits {
    /// The frame that each recorded one became in this sweep.
    frames: Vec<Option<FrameId>>,
    /// The variables of each exit's state, as runs of `live`.
    pub lists: PrimaryMap<SnapshotId, Span>,
    pub live: Vec<Val>,
    pub walker: Walker,
    /// The values whose facts have changed since the last exit.
    unlogged: Vec<Val>,
    /// What the guards that are being added fall back on.
    retreat: Option<FrameId>,
}

/// What some values reach through virtual objects.
pub struct Reach {
    pub live: Vals,
    pub virtuals: Vals,
}

impl Exits {
    pub fn new(recorded: &Trace) -> Exits {
        Exits {
            frames: vec![None; recorded.snapshots.len()],
            lists: PrimaryMap::new(),
            live: Vec::new(),
            walker: Walker::default(),
            unlogged: Vec::new(),
            retreat: None,
        }
    }

    pub fn is_joining(&self) -> bool {
        self.retreat.is_some()
    }

    pub fn start_sweep(&mut self, recorded: &Trace) {
        self.frames = vec![None; recorded.snapshots.len()];
    }
}

impl Context<'_> {
    pub fn add_exit(&mut self, ins: Ins, snapshot: SnapshotId) -> SnapshotId {
        let fatal = self.recorded.snapshots[snapshot].fatal;
        let mut stores = Span::default();
        if !fatal {
            self.flush_before_guard();
            self.log_facts();
            stores = self.log_pending_stores();
        }
        let subject = ins.args.first().copied();
        let refuted = match ins.op {
            Op::Guard(Test::True | Test::NonNull) => subject.zip(Some(false)),
            Op::Guard(Test::False | Test::Null) => subject.zip(Some(true)),
            Op::Guard(Test::Type(_)) => ins.condition.zip(Some(false)),
            _ => None,
        };
        let tested = subject.filter(|_| matches!(ins.op, Op::Guard(Test::True | Test::False)));
        let exit = Exit {
            time: self.now,
            frame: self.frame(snapshot),
            fatal,
            stores,
            condition: ins.condition.or(tested).and_then(|value| self.condition(value)),
            refuted,
            promoted: subject
                .filter(|_| ins.op == Op::Guard(Test::Value) && self.exits.retreat.is_none()),
            promoted_at: None,
            retreat: self.exits.retreat.into(),
        };
        let Exits { walker, lists, live, .. } = &mut self.exits;
        walker.walk_state(&self.history, &exit);
        lists.push(extend(live, walker.live.iter().copied()));
        self.now += 1;
        self.history.exits.push(exit)
    }

    /// An exit for a guard that follows this much of the schedule: a copy of the last before it,
    /// unless something has happened since that resuming there would do again.
    pub fn repeat_exit(&mut self, position: usize) -> Option<SnapshotId> {
        let start = self.peeled.as_ref().map_or(0, |peeled| peeled.label);
        let mut nodes = self.schedule[start..position].iter().rev().map(|&value| self.node(value));
        let last = nodes.find(|node| match node.exit {
            Some(exit) => !self.history.exits[exit].fatal,
            None => self.has_effect(node.op),
        });
        let last = last?.exit?;
        self.exits.lists.push(self.exits.lists[last]);
        let exit = Exit { refuted: None, promoted: None, ..self.history.exits[last] };
        Some(self.history.exits.push(exit))
    }

    fn condition(&self, value: Val) -> Option<Condition> {
        let (op, args) = self.definition(value)?;
        self.is_comparison(value).then_some(Condition { value, op, args })
    }

    /// Stores a recorded frame and its callers, unless an earlier guard has.
    fn frame(&mut self, innermost: SnapshotId) -> FrameId {
        let recorded = self.recorded;
        let mut missing = SmallVec::<[SnapshotId; 8]>::new();
        let mut next = Some(innermost);
        while let Some(id) = next.filter(|id| self.exits.frames[id.as_u32() as usize].is_none()) {
            missing.push(id);
            next = recorded.snapshots[id].parent;
        }
        let mut frame = next.and_then(|id| self.exits.frames[id.as_u32() as usize]);
        for id in missing.into_iter().rev() {
            let snapshot = &recorded.snapshots[id];
            frame = Some(self.add_frame(frame, snapshot.place, recorded.values(snapshot.values)));
            self.exits.frames[id.as_u32() as usize] = frame;
        }
        frame.expect("a snapshot has a frame")
    }

    fn add_frame(&mut self, parent: Option<FrameId>, place: u32, recorded: &[Val]) -> FrameId {
        let values = Span { start: self.history.values.len() as u32, len: recorded.len() as u32 };
        for &value in recorded {
            let value = self.translate(value);
            self.history.values.push(value);
        }
        self.history.frames.push(Frame { parent: parent.into(), place, values })
    }

    /// From here on, a guard's bridge will just do the recorded jump to the loop's start.
    pub fn retreat_to(&mut self, target: LoopId) {
        let arguments = self.recorded.values(self.recorded_end().args);
        self.exits.retreat = Some(self.add_frame(None, target.as_u32(), arguments));
    }

    fn log_pending_stores(&mut self) -> Span {
        let pending: SmallVec<[_; 8]> = self.pending_stores().map(|(_, store)| store).collect();
        let stores = &mut self.history.stores;
        if !stores.ends_with(&pending) {
            stores.extend_from_slice(&pending);
        }
        Span { start: (stores.len() - pending.len()) as u32, len: pending.len() as u32 }
    }

    #[inline]
    pub fn log_facts_later(&mut self, value: Val) {
        if !std::mem::replace(&mut self.node_mut(value).unlogged, true) {
            self.exits.unlogged.push(value);
        }
    }

    pub fn log_facts(&mut self) {
        for value in self.exits.unlogged.drain(..) {
            let node = &mut self.nodes[value.index()];
            node.unlogged = false;
            if node.facts != Facts::Unknown && self.history.resolve(value, self.now) == value {
                self.history.facts.push(Fact { value, since: self.now, facts: node.facts });
            }
        }
    }

    pub fn reach(&mut self, roots: impl IntoIterator<Item = Val>) -> Reach {
        let walker = &mut self.exits.walker;
        walker.start(&self.history, self.now);
        roots.into_iter().for_each(|root| walker.visit(&self.history, root));
        walker.close(&self.history);
        Reach { live: walker.live[..].into(), virtuals: walker.virtuals[..].into() }
    }
}
