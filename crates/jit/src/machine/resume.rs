//! Rebuilds the interpreter's frames after a guard has failed.

use keelback_jitcode::{ENTRY_LOOP, Instr};
use keelback_trace::*;

use super::Machine;
use crate::control::{Step, at_head};
use crate::recorder::VIRTUALIZABLE_PLACE;
use crate::slot::{Slot, Slots, bits_of};

impl Machine {
    /// Takes an exit's replay and its values.
    pub fn load_exit(&mut self, replay: &Trace, values: &[u64]) {
        if let Some((_, innermost)) = replay.snapshots.last().filter(|(_, frame)| frame.fatal) {
            replay.snapshots.values().for_each(|frame| self.restore_frame(frame.place, []));
            self.fail_check(innermost.place);
        }
        self.load_inputs(replay, values);
    }

    /// Runs on from the loaded exit, recording a bridge from it in the given loop's tree if asked.
    pub fn resume(&mut self, replay: &Trace, bridge: Option<(ExitId, LoopId)>) -> Step {
        if let Some((exit, target)) = bridge {
            self.start_recording(Origin::Bridge(exit), target);
            for index in 0..self.slots.len() {
                let value = self.slots[index];
                self.slots[index] = self.recorder().value(Op::Input, &[], value);
            }
        }
        self.redo_all(replay);
        let replayed = self.slots.len();
        for frame in replay.snapshots.values() {
            let values = replay.values(frame.values).iter().map(|&val| slot_of(replay, val));
            match frame.place {
                VIRTUALIZABLE_PLACE => self.restore_standard(&self.replayed(replay, frame.values)),
                place => self.restore_frame(place, values),
            }
        }
        self.slots[..replayed].fill(Slot::ZERO);
        self.run()
    }

    /// Builds the objects that a variant was given the contents of, and goes on at its loop's head,
    /// recording the variant's entry if asked.
    pub fn run_variant(&mut self, target: LoopId, args: &[u64], traces: bool) -> Step {
        let (engine, base) = (self.engine, self.engine.base_of(target));
        let mut replay = Trace::default();
        engine.optimizer.borrow().expand_variant(target, &mut replay, |_| {});
        self.load_inputs(&replay, args);
        let jump = replay.insts.pop().expect("the trace ends in a jump");
        self.redo_all(&replay);
        let args = bits_of(&self.replayed(&replay, jump.args));
        self.slots.clear();

        let (driver, variables) = engine.variables_from_arguments(base, &args);
        if !traces {
            return at_head(driver, &variables, true);
        }
        let slots = self.loaded.slots(driver, &variables);
        let is_header = engine.optimizer.borrow().is_peeled(base);
        self.trace_loop(target, &slots, is_header)
    }

    fn load_inputs(&mut self, replay: &Trace, values: &[u64]) {
        let kinds = replay.insts.iter().map(|input| input.result.expect("it is an input"));
        self.slots.extend(values.iter().zip(kinds).map(|(&bits, kind)| Slot::constant(kind, bits)));
    }

    /// The results of the replay's instructions, then its constants, stay below the frames.
    fn redo_all(&mut self, replay: &Trace) {
        let inputs = self.slots.len();
        self.slots.resize(replay.insts.len(), Slot::ZERO);
        self.slots.extend(replay.constants.iter().map(|it| Slot::constant(it.kind, it.bits)));
        for (index, inst) in replay.insts.iter().enumerate().skip(inputs) {
            self.slots[index] = self.redo(replay, inst);
        }
    }

    fn replayed(&self, replay: &Trace, span: Span) -> Slots {
        replay.values(span).iter().map(|&val| self.slots[slot_of(replay, val)]).collect()
    }

    fn redo(&mut self, replay: &Trace, inst: &Inst) -> Slot {
        let args = replay.values(inst.args);
        let arg = |this: &Machine, index: usize| {
            this.slots[slot_of(replay, *args.get(index).unwrap_or(&args[0]))]
        };
        match inst.op {
            Op::Scalar(op) => self.scalar(op, arg(self, 0), arg(self, 1), arg(self, 2)),
            Op::Call(id) => {
                let (result, _) = self.residual(id, &self.replayed(replay, inst.args));
                result.unwrap_or(Slot::ZERO)
            }
            op => self.memory(op, arg, None),
        }
    }

    /// Takes the indices of the slots that hold its values.
    fn restore_frame(&mut self, place: u32, values: impl IntoIterator<Item = usize>) {
        let (place, mut frozen) = self.loaded.split_frozen(place);
        let (function, place) = self.loaded.place(place);
        self.push_frame(function, place.pc as usize);
        self.frame_mut().entered_at = None;
        for (&register, index) in place.live.iter().zip(values) {
            self.write(register, self.slots[index].frozen_if(frozen & 1 != 0));
            frozen >>= 1;
        }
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

    fn fail_check(&mut self, place: u32) -> ! {
        let (function, place) = self.loaded.place(place);
        let failure =
            function.code.instrs[place.pc as usize..].iter().find_map(|instr| match instr {
                Instr::Check { failure, .. } => Some(*failure),
                _ => None,
            });
        self.stop(failure.expect("only a check is fatal"), Slot::NULL, place.position)
    }
}

/// Where [`Machine::redo_all`] leaves an operand of a replay.
#[inline]
fn slot_of(replay: &Trace, val: Val) -> usize {
    val.index() + if val.is_constant() { replay.insts.len() } else { 0 }
}
