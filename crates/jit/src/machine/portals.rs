//! Where traces start and end, and which calls of portals they follow.

use keelback_jitcode::{ENTRY_LOOP, Instr, PlaceIndex, Portal};
use keelback_trace::*;

use super::calls::constants;
use super::{Frame, Machine};
use crate::control::{Step, at_head};
use crate::inlining::Visit;
use crate::joins::Crossing;
use crate::recorder::Recorder;
use crate::report::Abort;
use crate::slot::{Slot, Slots, Words, bits_of, gather};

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
    fn start_at_loop(&mut self, target: LoopId, is_header: bool) {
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

    fn begin_portal(&mut self, target: LoopId) {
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
        if let (Err(Abort::Duplication | Abort::UnusualTurn), Origin::Bridge(exit)) =
            (status, recorder.origin)
        {
            let tree = engine.trees.borrow().unit(exit.unit).tree;
            engine.retire(tree);
        }
        if let Err(Abort::LeftLoop | Abort::LongLoop | Abort::UnusualTurn) = status {
            // The next turn is likely to do better.
            engine.reheat(recorder.target);
        }
        let is_cured = match status {
            Err(Abort::TooLong) => engine.shorten(&recorder),
            Err(Abort::Duplication | Abort::UnusualTurn | Abort::LongLoop) => true,
            _ => status.is_ok(),
        };
        engine.with_backoff(recorder.origin, |backoff| {
            backoff.end();
            if !is_cured {
                backoff.fail();
            }
        });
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

    /// The innermost frame's driver and portal.
    fn portal(&self) -> (u32, &'static Portal) {
        let driver = self.frame().function.code.driver.expect("the frame is a portal's");
        (driver, self.loaded.portal(driver))
    }

    /// The greens and reds of the innermost frame, which is at its merge point.
    fn variables(&self) -> Slots {
        gather(&self.frame().function.code.params, |&param| self.register(param))
    }

    #[inline(always)]
    fn words(&self) -> Words {
        let params = &self.frame().function.code.params;
        gather(params, |&param| self.slots[self.base + param as usize].bits)
    }

    fn place_of_merge_point(&self) -> PlaceIndex {
        let code = &self.frame().function.code;
        match code.instrs[code.start as usize - 1] {
            Instr::MergePoint { place } => place,
            _ => unreachable!("a portal starts after its merge point"),
        }
    }

    /// The loop of the innermost frame's variables. It can collect.
    fn intern_loop(&mut self) -> LoopId {
        let (engine, (driver, _), mut variables) = (self.engine, self.portal(), self.variables());
        self.protect(|| engine.intern_loop(driver, &mut variables))
    }

    /// Notes the innermost frame's greens, and says how often it has had them before.
    fn pass_header(&mut self) -> u32 {
        let key = (self.frame().serial, self.loaded.hash(self.portal().0, &self.words()));
        let count = self.recorder().headers.entry(key).or_default();
        std::mem::replace(count, *count + 1)
    }

    #[inline]
    fn remark_location(&mut self) {
        if self.engine.logs.recorded {
            let (engine, (driver, _), variables) = (self.engine, self.portal(), self.variables());
            let location =
                self.protect(|| engine.location(driver, engine.greens(driver, &variables)));
            let depth =
                self.frames.iter().filter(|frame| frame.function.code.driver.is_some()).count();
            let recorder = self.recorder();
            recorder.remarks.push((recorder.length(), format!("{depth} {location}")));
        }
    }

    /// What one of the driver's callbacks says of the innermost frame's greens. It can collect.
    fn ask(&mut self, callback: Option<CallId>) -> bool {
        callback.is_some_and(|id| {
            let (driver, variables) = (self.portal().0, self.variables());
            let (result, exception) = self.execute(id, self.engine.greens(driver, &variables));
            exception.bits == 0 && result.is_some_and(|result| result.bits != 0)
        })
    }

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

    pub(super) fn merge_point(&mut self) -> Option<Step> {
        let (engine, (driver, portal)) = (self.engine, self.portal());
        let is_header = self.header.take() == Some(driver) || !portal.has_loop_headers;
        match (self.recorder.is_some(), self.frames.len() == 1) {
            (false, true) => {
                return Some(at_head(driver, &self.words(), is_header));
            }
            (false, false) => {
                let variables = self.words();
                self.pop_frame();
                let outcome = self.protect(|| engine.call_portal(driver, is_header, &variables));
                self.deliver(constants(outcome, portal.result));
            }
            (true, true) => {
                let variables = self.words();
                if self.needs_segment() || self.is_join(self.loaded.hash(driver, &variables)) {
                    return self.end_segment();
                }
                if is_header || engine.find_code(driver, &variables).is_some() {
                    return self.outermost_header();
                }
                self.remark_location();
            }
            (true, false) if is_header => self.inlined_header(),
            (true, false) => self.remark_location(),
        }
        None
    }

    /// Whether the trace is about to be too long, with no call to leave out that would help much.
    fn needs_segment(&mut self) -> bool {
        let recorder = self.recorder();
        let is_long =
            |visit: &Visit| visit.left - visit.entered.unwrap_or(visit.left) > recorder.guards / 4;
        recorder.length() as i64 > recorder.params.trace_limit / 4 * 3
            && !recorder.visits.iter().any(is_long)
    }

    /// Whether a bridge should end at the merge point whose greens have this hash.
    fn is_join(&mut self, hash: u64) -> bool {
        let (engine, recorder) = (self.engine, self.recorder());
        // Before its first guard, a bridge may know what no other path does.
        let (Origin::Bridge(exit), guards @ 1..) = (recorder.origin, recorder.guards) else {
            return false;
        };
        recorder.crossings.push(Crossing { hash, guards });
        engine.trees.borrow_mut().joins(exit.unit).is_due_at(hash, recorder.params.trace_eagerness)
    }

    /// Ends the trace with a jump to a loop that starts just here, which is traced next.
    fn end_segment(&mut self) -> Option<Step> {
        let target = self.intern_loop();
        self.jump(target);
        self.trace_from_here(false)
    }

    /// Starts a new trace at the only frame's merge point, unless it has code or must wait.
    fn trace_from_here(&mut self, is_header: bool) -> Option<Step> {
        let (engine, target) = (self.engine, self.intern_loop());
        if engine.has_code(target) || !engine.loops.borrow_mut()[target].backoff.begin() {
            return Some(at_head(self.portal().0, &self.words(), true));
        }
        self.start_at_loop(target, is_header);
        None
    }

    /// A trace ends at the head of its own loop, or of one that has code.
    fn outermost_header(&mut self) -> Option<Step> {
        let (engine, (driver, portal)) = (self.engine, self.portal());
        let Recorder { origin, target: home, must_loop, .. } = *self.recorder();
        let found = engine.find_loop(driver, &self.words());
        let closes = found == Some(engine.base_of(home));
        let target = found.filter(|&target| closes || engine.has_code(target));
        if must_loop && !closes && (portal.has_loop_headers || target.is_some()) {
            self.finish_recording(Err(Abort::LeftLoop));
        } else if closes && matches!(origin, Origin::Bridge(exit) if engine.replaces_entry(exit)) {
            self.finish_recording(Err(Abort::UnusualTurn));
            if found == Some(home) {
                return self.trace_from_here(true);
            }
        } else if let Some(target) = target {
            self.jump(target);
        } else if self.pass_header() != 0 {
            self.finish_recording(Err(Abort::InnerLoop));
            return self.trace_from_here(true);
        } else {
            self.remark_location();
            return None;
        }
        Some(at_head(driver, &self.words(), true))
    }

    /// A loop in a portal that the trace has followed becomes a call, unless it ends soon.
    fn inlined_header(&mut self) {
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

    /// The arguments for a loop, from the innermost frame's variables.
    fn arguments(&mut self, target: LoopId) -> Slots {
        let ((driver, portal), variables) = (self.portal(), self.variables());
        let mut args = Slots::from_slice(&variables[portal.greens as usize..]);
        let layout = self.engine.loops.borrow()[target].layout.clone();
        let place = self.place_of_merge_point();
        match (self.engine.virtualizable(driver, &variables), layout) {
            (Some(object), Some(layout)) => args.extend(self.read_parts(object, &layout, place)),
            (Some(null), None) => _ = self.is_non_null(null, place),
            (None, _) => {}
        }
        self.recorder().mention(target);
        args
    }

    fn jump(&mut self, target: LoopId) {
        let args = self.arguments(target);
        let object = self.engine.virtualizable(self.portal().0, &self.variables());
        let layout = self.engine.loops.borrow()[target].layout.clone();
        let recorder = self.recorder();
        let is_passed_on = recorder.standard.as_ref().is_some_and(|standard| {
            object.is_some_and(|it| it.bits == recorder.slot(standard.object).bits)
                && layout.as_ref() == Some(&standard.layout)
        });
        if !is_passed_on {
            recorder.release_standard();
        }
        let snapshot = self.snapshot(self.place_of_merge_point());
        let args = self.recorder().span(args);
        self.recorder().push(Op::Jump(target), args, None, Some(snapshot));
        self.finish_recording(Ok(()));
    }

    /// Runs the rest of the innermost frame, which is at its merge point, as a call of its loop.
    fn call_loop(&mut self) {
        let (engine, (driver, portal), target) = (self.engine, self.portal(), self.intern_loop());
        let (args, variables) = (self.arguments(target), self.words());
        let object = engine.virtualizable(driver, &self.variables());
        let layout = engine.loops.borrow()[target].layout.clone();
        self.pop_frame();
        let recorder = self.recorder();
        recorder.synchronize(|_| true, |_| true);
        if let Some((object, layout)) = object.zip(layout) {
            recorder.vacate(object, &layout);
        }
        args.iter().for_each(|&arg| recorder.escape(arg));
        recorder.forget_heap();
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
}
