//! Rebuilds the state at an exit, as a short trace.

use keelback_trace::{Kind, LoopId, Op, Snapshot, SnapshotId, Trace, Val};
use smallvec::SmallVec;

use super::{Argument, Exit, Form, FrameId, History, Walker};
use crate::context::Vals;

/// The trace holds the live values, then the virtual objects, each in the walker's order.
struct Replay<'a> {
    history: &'a History,
    exit: &'a Exit,
    walker: &'a Walker,
    out: &'a mut Trace,
    condition: Option<(Val, Val)>,
}

impl History {
    pub fn replay(&self, exit: SnapshotId, walker: &mut Walker, out: &mut Trace) -> SnapshotId {
        let exit = &self.exits[exit];
        Replay::rebuild(self, exit, walker, out).frames(exit.frame)
    }

    /// The whole bridge of a guard that failed to join a peeled loop.
    pub fn retreat(&self, exit: SnapshotId, walker: &mut Walker) -> Option<Trace> {
        let exit = &self.exits[exit];
        let jump = &self.frames[exit.retreat.expand()?];
        let mut trace = Trace::default();
        let mut replay = Replay::rebuild(self, exit, walker, &mut trace);
        let args = self.values[jump.values.range()].iter().map(|&value| Argument::Value(value));
        replay.push(Op::Jump(LoopId::from_u32(jump.place)), args, None);
        Some(trace)
    }
}

impl<'a> Replay<'a> {
    fn rebuild(
        history: &'a History,
        exit: &'a Exit,
        walker: &'a mut Walker,
        out: &'a mut Trace,
    ) -> Replay<'a> {
        walker.walk_exit(history, exit);
        let walker = &*walker;
        let mut replay = Replay { history, exit, walker, out, condition: None };
        for &value in &walker.live {
            replay.out.push(Op::Input, &[], Some(history.kind(value)), None);
        }
        for object in walker.virtuals.iter().filter_map(|&it| history.virtual_at(it, exit.time)) {
            let size = Some(Argument::Value(object.size));
            match object.form {
                Form::Struct(ty) => replay.push(Op::New(ty), None, Some(Kind::Ref)),
                Form::Array(ty) | Form::Pieces(ty) => {
                    replay.push(Op::NewArray(ty), size, Some(Kind::Ref))
                }
                Form::Raw { call, zeroed } => {
                    let args = size.into_iter().chain([Argument::Int(zeroed.into())]);
                    replay.push(Op::Call(call), args, Some(Kind::Int))
                }
            };
        }
        for &object in &walker.virtuals {
            history.initial_stores(object, exit.time, |op, args| {
                replay.push(op, args.iter().copied(), None);
            });
        }
        for store in &history.stores[exit.stores.range()] {
            replay.push(store.op, store.args().into_iter().map(Argument::Value), None);
        }
        if let Some(condition) = exit.condition.filter(|_| walker.met_condition) {
            let arity = if matches!(condition.op, Op::Scalar(_)) { 2 } else { 1 };
            let args = condition.args.into_iter().take(arity).map(Argument::Value);
            let computed = replay.push(condition.op, args, Some(Kind::Int));
            replay.condition = Some((condition.value, computed));
        }
        replay
    }

    fn push(
        &mut self,
        op: Op,
        args: impl IntoIterator<Item = Argument>,
        result: Option<Kind>,
    ) -> Val {
        let args = args.into_iter().map(|arg| match arg {
            Argument::Value(value) => self.operand(value),
            Argument::Int(value) => self.out.add_constant(Kind::Int, value.cast_unsigned()),
        });
        let args: Vals = args.collect();
        self.out.push(op, &args, result, None)
    }

    fn operand(&mut self, value: Val) -> Val {
        let (history, time) = (self.history, self.exit.time);
        match (history.resolve(value, time), self.condition) {
            (constant, _) if constant.is_constant() => {
                let constant = history.constants[constant.index()];
                self.out.add_constant(constant.kind, constant.bits)
            }
            (_, Some((condition, computed))) if condition == value => computed,
            _ => {
                let index = self.walker.index_of(value).expect("the walk met the value");
                let first = history.virtual_at(value, time).map_or(0, |_| self.walker.live.len());
                Val::of_inst(first + index)
            }
        }
    }

    fn frames(&mut self, innermost: FrameId) -> SnapshotId {
        let (history, fatal) = (self.history, self.exit.fatal);
        let callers = |&id: &FrameId| history.frames[id].parent.expand();
        let chain: SmallVec<[_; 16]> = std::iter::successors(Some(innermost), callers).collect();
        let mut parent = None;
        for frame in chain.into_iter().rev().map(|id| &history.frames[id]) {
            let held = if fatal { &[] } else { &history.values[frame.values.range()] };
            let values: Vals = held.iter().map(|&value| self.operand(value)).collect();
            let values = self.out.add_span(values);
            let place = frame.place;
            parent = Some(self.out.snapshots.push(Snapshot { parent, place, values, fatal }));
        }
        parent.expect("an exit has a frame")
    }
}
