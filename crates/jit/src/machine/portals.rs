//! What happens at a merge point: a trace may end there, and the blackhole interpreter does.

use keelback_jitcode::{Instr, PlaceIndex, Portal};
use keelback_trace::*;

use super::Machine;
use super::calls::constants;
use crate::control::{Step, at_head};
use crate::inlining::Visit;
use crate::joins::Crossing;
use crate::recorder::Recorder;
use crate::report::Abort;
use crate::slot::{Slots, Words, gather};

impl Machine {
    /// The innermost frame's driver and portal.
    pub(super) fn portal(&self) -> (u32, &'static Portal) {
        let driver = self.frame().function.code.driver.expect("the frame is a portal's");
        (driver, self.loaded.portal(driver))
    }

    /// The greens and reds of the innermost frame, which is at its merge point.
    pub(super) fn variables(&self) -> Slots {
        gather(&self.frame().function.code.params, |&param| self.register(param))
    }

    #[inline(always)]
    pub(super) fn words(&self) -> Words {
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
    pub(super) fn intern_loop(&mut self) -> LoopId {
        let (engine, (driver, _), mut variables) = (self.engine, self.portal(), self.variables());
        self.protect(|| engine.intern_loop(driver, &mut variables))
    }

    /// Notes the innermost frame's greens, and says how often it has had them before.
    pub(super) fn pass_header(&mut self) -> u32 {
        let key = (self.frame().serial, self.loaded.hash(self.portal().0, &self.words()));
        let count = self.recorder().headers.entry(key).or_default();
        std::mem::replace(count, *count + 1)
    }

    #[inline]
    pub(super) fn remark_location(&mut self) {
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

    /// The arguments for a loop, from the innermost frame's variables.
    pub(super) fn arguments(&mut self, target: LoopId) -> Slots {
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
}
