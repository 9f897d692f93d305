//! Calls of portals. A trace follows one for as long as [`crate::inlining`] says, and then calls
//! its loop for the rest.

use keelback_jitcode::ENTRY_LOOP;
use keelback_trace::*;

use super::calls::constants;
use super::{Frame, Machine};
use crate::inlining::Visit;
use crate::recorder::Recorder;
use crate::report::Abort;
use crate::slot::{Slot, bits_of};

impl Machine {
    pub(super) fn call_portal(&mut self, driver: u32, variables: &[Slot]) {
        let (engine, portal) = (self.engine, self.loaded.portal(driver));
        let Some(Recorder { params, .. }) = self.recorder.as_deref() else {
            let outcome = self.protect(|| engine.call_portal(driver, true, &bits_of(variables)));
            return self.deliver(constants(outcome, portal.result));
        };
        let inlining = params.inlining != 0;
        self.enter(self.loaded.function(portal.code), variables);
        let target = self.intern_loop();
        self.begin_portal(target);
        let recursion = self.frames.iter().filter(|it| self.entry_loop(it) == Some(target)).count();
        if !inlining
            || recursion as i64 > engine.recursion_limit(target, self.recorder())
            || !engine.is_followed(target, self.recorder())
            || self.ask(portal.can_never_inline)
            || portal.is_plain_loop && !self.follows_turn(target, 0)
        {
            self.call_loop();
        } else if !portal.has_loop_headers {
            self.pass_header();
        }
    }

    /// A loop in a portal that the trace has followed becomes a call, unless it ends soon.
    pub(super) fn inlined_header(&mut self) {
        let (engine, (driver, portal)) = (self.engine, self.portal());
        let turns = self.pass_header() + u32::from(portal.has_loop_headers);
        let goes_on = match turns {
            0 => engine.find_code(driver, &self.words()).is_none(),
            _ => {
                let target = self.intern_loop();
                let length = self.recorder().guards - self.frame().entered_at.unwrap_or(0);
                if engine.proves_long(target, turns, length) && self.frame().entered_at.is_some() {
                    // The turns that it has followed would need bridges of their own.
                    return self.finish_recording(Err(Abort::LongLoop));
                }
                self.follows_turn(target, turns)
            }
        };
        if goes_on { self.remark_location() } else { self.call_loop() }
    }

    /// Whether to follow one more turn of an inner loop, after that many.
    fn follows_turn(&mut self, target: LoopId, turns: u32) -> bool {
        let is_first = turns == u32::from(self.portal().1.has_loop_headers);
        self.engine.may_be_short(target)
            || is_first && self.ask(self.portal().1.should_unroll_one_iteration)
    }

    /// Runs the rest of the innermost frame, which is at its merge point, as a call of its loop.
    fn call_loop(&mut self) {
        let (engine, (driver, portal), target) = (self.engine, self.portal(), self.intern_loop());
        let (args, variables) = (self.arguments(target), self.words());
        let object = engine.virtualizable(driver, &self.variables());
        let layout = engine.loops.borrow()[target].layout.clone();
        let writes = &self.loaded.program.calls[portal.compiled].effects.writes;
        self.pop_frame();
        let recorder = self.recorder();
        recorder.synchronize(|_| true, |_| true);
        if let Some((object, layout)) = object.zip(layout) {
            recorder.vacate(object, &layout);
        }
        args.iter().for_each(|&arg| recorder.escape(arg));
        recorder.forget_literals();
        recorder.note_loop_call(writes);
        recorder.may_be_invalid = true;
        let args = recorder.span(args);
        let outcome = self.run_program(|| engine.call_portal(driver, true, &variables));
        let returned = self.record_outcome(
            Op::CallLoop(target),
            args,
            true,
            constants(outcome, portal.result),
        );
        self.deliver(returned);
    }

    fn entry_loop(&self, frame: &Frame) -> Option<LoopId> {
        frame.function.code.driver?;
        Some(LoopId::new(self.slots[frame.base + ENTRY_LOOP as usize].bits as usize))
    }

    /// Notes that the trace is done with a frame.
    pub(super) fn note_visit(&mut self, depth: usize) {
        let frame = &self.frames[depth];
        if let (Some(callee), Some(recorder)) = (self.entry_loop(frame), &mut self.recorder) {
            recorder.visits.push(Visit {
                callee,
                entered: frame.entered_at,
                left: recorder.guards,
            });
        }
    }

    /// What one of the driver's callbacks says of the innermost frame's greens. It can collect.
    fn ask(&mut self, callback: Option<CallId>) -> bool {
        callback.is_some_and(|id| {
            let (driver, variables) = (self.portal().0, self.variables());
            let (result, exception) =
                self.execute_aside(id, self.engine.greens(driver, &variables));
            exception.bits == 0 && result.is_some_and(|result| result.bits != 0)
        })
    }
}
