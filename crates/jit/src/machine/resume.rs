//! Rebuilds the interpreter's frames after a guard has failed.

use keelback_jitcode::{ENTRY_LOOP, Instr};
use keelback_trace::*;
use smallvec::SmallVec;

use super::Machine;
use crate::control::{Step, at_head};
use crate::recorder::VIRTUALIZABLE_PLACE;
use crate::slot::{Slot, Slots, bits_of};

impl Machine {
    /// Takes an exit's values and its replay, and gives the snapshot that the replay ends with.
    pub fn load_exit(&mut self, exit: ExitId, values: &[u64]) -> SnapshotId {
        self.replay.clear();
        let snapshot = self.engine.optimizer.borrow().replay(exit, &mut self.replay);
        if self.replay.snapshots[snapshot].fatal {
            self.fail_check(snapshot);
        }
        self.load_inputs(values);
        snapshot
    }

    /// Runs on from the loaded exit, recording a bridge from it in the given loop's tree if asked.
    pub fn resume(&mut self, snapshot: SnapshotId, bridge: Option<(ExitId, LoopId)>) -> Step {
        if let Some((exit, target)) = bridge {
            self.start_recording(Origin::Bridge(exit), target);
            for index in 0..self.slots.len() {
                let value = self.slots[index];
                self.slots[index] = self.recorder().value(Op::Input, &[], value);
            }
        }
        let replay = std::mem::take(&mut self.replay);
        self.redo_all(&replay);
        let replayed = self.slots.len();
        for frame in outermost_first(&replay, snapshot) {
            let values = self.replayed(&replay, frame.values);
            match frame.place {
                VIRTUALIZABLE_PLACE => self.restore_standard(&values),
                place => self.restore_frame(place, &values),
            }
        }
        self.slots[..replayed].fill(Slot::ZERO);
        self.replay = replay;
        self.run()
    }

    /// Builds the objects that a variant was given the contents of, and goes on at its loop's head,
    /// recording the variant's entry if asked.
    pub fn run_variant(&mut self, target: LoopId, args: &[u64], traces: bool) -> Step {
        let (engine, base) = (self.engine, self.engine.base_of(target));
        self.replay.clear();
        engine.optimizer.borrow().expand_variant(target, &mut self.replay, |_| {});
        self.load_inputs(args);
        let mut replay = std::mem::take(&mut self.replay);
        let jump = replay.insts.pop().expect("the trace ends in a jump");
        self.redo_all(&replay);
        let args = bits_of(&self.replayed(&replay, jump.args));
        self.slots.clear();
        self.replay = replay;
        let (driver, variables) = engine.variables_from_arguments(base, &args);
        if !traces {
            return at_head(driver, &variables, true);
        }
        let kinds = self.loaded.portal(driver).variables.iter();
        let slots: Slots =
            kinds.zip(variables).map(|(&kind, bits)| Slot::constant(kind, bits)).collect();
        let is_header = engine.optimizer.borrow().is_peeled(base);
        self.trace_loop(target, &slots, is_header)
    }

    fn load_inputs(&mut self, values: &[u64]) {
        let kinds = self.replay.insts.iter().map(|input| input.result.expect("it is an input"));
        self.slots.extend(values.iter().zip(kinds).map(|(&bits, kind)| Slot::constant(kind, bits)));
    }

    /// The results of the replay's instructions, then its constants, stay below the frames.
    fn redo_all(&mut self, replay: &Trace) {
        let inputs = self.slots.len();
        self.slots.resize(replay.insts.len(), Slot::ZERO);
        self.slots.extend(replay.constants.iter().map(|it| Slot::constant(it.kind, it.bits)));
        for (index, inst) in replay.insts.iter().enumerate().skip(inputs) {
            self.slots[index] = self.redo(inst.op, &self.replayed(replay, inst.args));
        }
    }

    fn replayed(&self, replay: &Trace, span: Span) -> Slots {
        let first = |val: Val| if val.is_constant() { replay.insts.len() } else { 0 };
        replay.values(span).iter().map(|&val| self.slots[first(val) + val.index()]).collect()
    }

    fn redo(&mut self, op: Op, args: &[Slot]) -> Slot {
        let arg = |index| *args.get(index).unwrap_or(&args[0]);
        match op {
            Op::Scalar(op) => self.scalar(op, arg(0), arg(1), arg(2)),
            Op::Call(id) => self.residual(id, args).0.unwrap_or(Slot::ZERO),
            _ => self.memory(op, |_, index| args[index], None),
        }
    }

    fn restore_frame(&mut self, place: u32, values: &[Slot]) {
        let (function, place) = self.loaded.place(place);
        self.push_frame(function, place.pc as usize);
        self.frame_mut().entered_at = None;
        place.live.iter().zip(values).for_each(|(&register, &value)| self.write(register, value));
        let entry = self.register(ENTRY_LOOP);
        if let (Some(_), Some(recorder)) = (function.code.driver, &mut self.recorder) {
            recorder.mention(LoopId::new(entry.bits as usize));
        }
    }

    fn restore_standard(&mut self, values: &[Slot]) {
        let (owner, object) = (LoopId::new(values[0].bits as usize), values[1]);
        let layout =
            self.engine.loops.borrow()[owner].layout.clone().expect("it has a virtualizable");
        let (masks, values) = values[2..].split_at(layout.parts.len().div_ceil(64));
        let indices =
            (0..layout.parts.len()).filter(|index| masks[index / 64].bits >> (index % 64) & 1 != 0);
        let changed = indices.zip(values.iter().copied());
        changed.clone().for_each(|(index, value)| {
            layout.parts[index].write(self.loaded, object.bits, value.bits)
        });
        if let Some(recorder) = &mut self.recorder {
            recorder.adopt(object, (owner, layout.clone()), changed);
        }
    }

    fn fail_check(&mut self, snapshot: SnapshotId) -> ! {
        for frame in outermost_first(&self.replay, snapshot) {
            self.restore_frame(frame.place, &[]);
        }
        let (function, place) = self.loaded.place(self.replay.snapshots[snapshot].place);
        let failure =
            function.code.instrs[place.pc as usize..].iter().find_map(|instr| match instr {
                Instr::Check { failure, .. } => Some(*failure),
                _ => None,
            });
        self.stop(failure.expect("only a check is fatal"), Slot::NULL, place.position)
    }
}

fn outermost_first(trace: &Trace, innermost: SnapshotId) -> SmallVec<[Snapshot; 16]> {
    let parent = |frame: &Snapshot| frame.parent.map(|parent| trace.snapshots[parent]);
    let mut frames: SmallVec<_> =
        std::iter::successors(Some(trace.snapshots[innermost]), parent).collect();
    frames.reverse();
    frames
}
