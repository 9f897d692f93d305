//! Decisions. Each goes the way that the values say, and leaves a guard in the trace.

use keelback_abi::failure::Failure;
use keelback_jitcode::{Instr, Pc, PlaceIndex};
use keelback_trace::*;

use super::{Frame, Machine};
use crate::heap;
use crate::recorder::Recorder;
use crate::slot::Slot;

impl Frame {
    pub(super) fn waiting_place(&self) -> PlaceIndex {
        match self.function.code.instrs[self.pc] {
            Instr::Catch { waiting, .. } => waiting,
            _ => unreachable!("a caller waits at a catch"),
        }
    }
}

impl Machine {
    pub(super) fn recorder(&mut self) -> &mut Recorder {
        self.recorder.as_mut().expect("only a trace has values that are not constants")
    }

    fn snapshot_frame(
        &mut self,
        depth: usize,
        place: PlaceIndex,
        fatal: bool,
        parent: Option<SnapshotId>,
    ) -> SnapshotId {
        let Frame { function, base, .. } = self.frames[depth];
        let live = if fatal { &[][..] } else { &function.code.places[place as usize].live };
        let recorder = self.recorder.as_mut().expect("only a trace has guards");
        let slots = live.iter().map(|&register| self.slots[base + register as usize]);
        let frozen =
            slots.clone().take(64).rfold(0, |bits, it| bits << 1 | u64::from(it.is_frozen()));
        let values = recorder.span(slots);
        let place = self.loaded.place_with_frozen(function.first_place + place, frozen);
        recorder.trace.snapshots.push(Snapshot { parent, place, values, fatal })
    }

    /// A caller does not change while it waits, so all the guards of its callee share its snapshot.
    fn snapshot_frames(&mut self, place: PlaceIndex, fatal: bool) -> SnapshotId {
        let (innermost, which) = (self.frames.len() - 1, usize::from(fatal));
        let known =
            self.frames[..innermost].iter().rposition(|frame| frame.waiting[which].is_some());
        let mut parent = known.and_then(|depth| self.frames[depth].waiting[which]);
        for depth in known.map_or(0, |depth| depth + 1)..innermost {
            parent =
                Some(self.snapshot_frame(depth, self.frames[depth].waiting_place(), fatal, parent));
            self.frames[depth].waiting[which] = parent;
        }
        self.snapshot_frame(innermost, place, fatal, parent)
    }

    /// The state in which the innermost frame resumes at the place.
    pub(super) fn snapshot(&mut self, place: PlaceIndex) -> SnapshotId {
        let frames = self.snapshot_frames(place, false);
        self.recorder().snapshot_standard(frames)
    }

    pub(super) fn guard(&mut self, test: Test, args: &[Slot], place: PlaceIndex) {
        let snapshot = self.snapshot(place);
        self.recorder().guard(test, args, snapshot);
    }

    #[inline]
    pub(super) fn decide(&mut self, condition: Slot, place: PlaceIndex) -> bool {
        if !condition.is_constant() {
            let snapshot = self.snapshot(place);
            self.recorder().guard_condition(condition, snapshot);
        }
        condition.bits != 0
    }

    /// Decides whether two integers or two references are equal.
    pub(super) fn are_equal(&mut self, a: Slot, b: Slot, place: PlaceIndex) -> bool {
        let op = if a.kind() == Kind::Ref { Scalar::RefEq } else { Scalar::IntEq };
        let equal = self.scalar(op, a, b, a);
        self.decide(equal, place)
    }

    #[inline]
    pub(super) fn is_non_null(&mut self, object: Slot, place: PlaceIndex) -> bool {
        if !object.is_constant() && !self.recorder().facts(object).non_null {
            if object.bits == 0 {
                self.guard(Test::Null, &[object], place);
                self.recorder().learn_constant(object);
            } else {
                self.guard(Test::NonNull, &[object], place);
                self.recorder().learn(object, |facts| facts.non_null = true);
            }
        }
        object.bits != 0
    }

    #[inline]
    pub(super) fn check(&mut self, condition: Slot, failure: Failure, place: PlaceIndex) {
        if condition.bits == 0 {
            self.stop(
                failure,
                Slot::NULL,
                self.frame().function.code.places[place as usize].position,
            );
        }
        let Some(source) = condition.source() else { return };
        // A test for null can resume, so that a guard on the type or the value may replace it.
        if self.recorder().trace.insts[source.index()].op == Op::Scalar(Scalar::RefNe) {
            self.decide(condition, place);
        } else {
            let snapshot = self.snapshot_frames(place, true);
            self.recorder().guard(Test::True, &[condition], snapshot);
        }
    }

    #[inline]
    pub(super) fn promote(&mut self, value: Slot, place: PlaceIndex) {
        if !value.is_constant() {
            if !self.recorder().is_literal(value) {
                self.guard(Test::Value, &[value, value.as_constant()], place);
            }
            self.recorder().learn_constant(value);
        }
    }

    /// The type of an object, as a constant.
    pub(super) fn promote_type(&mut self, object: Slot, place: PlaceIndex) -> TypeId {
        let ty = heap::type_of(object.bits);
        if !object.is_constant() && !self.recorder().facts(object).known_type {
            self.guard(Test::Type(ty), &[object], place);
            self.recorder().learn_type(object);
        }
        ty
    }

    /// The target of the value's case, if it has one.
    pub(super) fn switch(
        &mut self,
        value: Slot,
        cases: &[(i64, Pc)],
        place: PlaceIndex,
    ) -> Option<Pc> {
        let found = cases.binary_search_by_key(&(value.bits as i64), |case| case.0).ok();
        if !value.is_constant() {
            for case in found.map_or(cases, |index| &cases[index..=index]) {
                if self.are_equal(value, Slot::int(case.0 as u64), place) {
                    self.recorder().learn_constant(value);
                }
            }
        }
        found.map(|index| cases[index].1)
    }

    /// The result, which has wrapped unless it fits.
    pub(super) fn checked(
        &mut self,
        op: CheckedOp,
        args @ [a, b]: [Slot; 2],
        place: PlaceIndex,
    ) -> (Slot, bool) {
        let result = op.eval(a.bits as i64, b.bits as i64).map(|result| Slot::int(result as u64));
        let folds = a.is_constant() && b.is_constant();
        match result {
            Some(result) if folds => (result, true),
            Some(result) => {
                let snapshot = self.snapshot(place);
                let args = self.recorder().span(args);
                (self.recorder().push(Op::Checked(op), args, Some(result), Some(snapshot)), true)
            }
            None => {
                if !folds {
                    self.guard(Test::Overflows(op), &args, place);
                }
                (self.scalar(op.wrapping(), a, b, a), false)
            }
        }
    }
}
