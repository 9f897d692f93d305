//! Starts and ends the recording of a trace.

use keelback_jitcode::ENTRY_LOOP;
use keelback_trace::*;

use super::Machine;
use crate::control::Step;
use crate::recorder::Recorder;
use crate::report::Abort;
use crate::slot::Slot;

/// A recursion that records nothing still has to end somewhere.
const MAX_FRAMES: usize = 2000;

impl Machine {
    /// Records the entry of a loop, and runs on to where something else can take over.
    pub fn trace_loop(&mut self, target: LoopId, variables: &[Slot], is_header: bool) -> Step {
        let driver = self.engine.loops.borrow()[target].driver;
        self.enter(self.loaded.function(self.loaded.portal(driver).code), variables);
        self.start_at_loop(target, is_header);
        self.run()
    }

    pub(super) fn start_recording(&mut self, origin: Origin, target: LoopId) {
        let (engine, spare) = (self.engine, self.engine.spares.borrow_mut().recorder.take());
        self.recorder =
            Some(Recorder::new(self.loaded, (origin, target), engine.params(target), spare));
        self.recorder().backoff = engine.with_backoff(origin, |backoff| *backoff);
        engine.recordings.set(engine.recordings.get() + 1);
    }

    /// The only frame is just after its merge point.
    pub(super) fn start_at_loop(&mut self, target: LoopId, is_header: bool) {
        self.start_recording(Origin::Entry(target), target);
        let target = self.engine.base_of(target);
        let recorder = self.recorder();
        recorder.must_loop = is_header && recorder.backoff.is_patient();
        let (driver, portal) = self.portal();
        for &red in &self.frame().function.code.params[portal.greens as usize..] {
            let value = self.register(red);
            let input = self.recorder().value(Op::Input, &[], value);
            self.write(red, input);
        }
        let layout = self.engine.loops.borrow()[target].layout.clone();
        if let Some((layout, object)) =
            layout.zip(self.engine.virtualizable(driver, &self.variables()))
        {
            let (loaded, recorder) = (self.loaded, self.recorder());
            let values = layout
                .parts
                .iter()
                .map(|it| Slot::constant(it.kind(loaded), it.read(loaded, object.bits)));
            let inputs: Vec<Slot> =
                values.map(|value| recorder.value(Op::Input, &[], value)).collect();
            recorder.adopt(object, (target, layout), inputs.into_iter().enumerate());
        }
        self.begin_portal(target);
    }

    pub(super) fn begin_portal(&mut self, target: LoopId) {
        let entry = self.recorder().mention(target);
        self.write(ENTRY_LOOP, entry);
        self.remark_location();
    }

    /// Compiles the trace unless it has failed already. The machine goes on as the blackhole
    /// interpreter. It can collect.
    pub(super) fn finish_recording(&mut self, status: Result<(), Abort>) {
        let (engine, mut recorder) = (self.engine, self.recorder.take().expect("it is recording"));
        self.slots.iter_mut().for_each(|slot| *slot = slot.as_constant());
        let time = recorder.started.elapsed().saturating_sub(recorder.paused);
        engine.jit.statistics.borrow_mut().add_recording(&recorder.trace, time);
        let recorded_at = std::time::Instant::now();
        let status = self.protect(|| {
            let status = engine
                .review_calls(&recorder)
                .and(status)
                .and_then(|()| engine.compile(&mut recorder));
            status.inspect_err(|&reason| engine.log_abort(&recorder, reason))
        });
        engine.profile_recording(time, recorded_at.elapsed());
        engine.conclude(&recorder, status);
        engine.recordings.set(engine.recordings.get() - 1);
        engine.spares.borrow_mut().recorder = Some(recorder);
    }

    /// Gives up on a trace that has grown too long.
    #[inline]
    pub(super) fn check_length(&mut self) {
        let is_too_long = |it: &Recorder| {
            it.length() as i64 > it.params.trace_limit || self.frames.len() > MAX_FRAMES
        };
        if self.recorder.as_deref().is_some_and(is_too_long) {
            self.give_up_long_trace();
        }
    }

    #[cold]
    fn give_up_long_trace(&mut self) {
        (1..self.frames.len()).for_each(|depth| self.note_visit(depth));
        self.finish_recording(Err(Abort::TooLong));
    }
}
