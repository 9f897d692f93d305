//! Calls and returns.

use keelback_jitcode::{Callee, EXCEPTION, Instr, SCRATCH};
use keelback_trace::*;

use super::{Frame, Machine};
use crate::call::call;
use crate::control::Step;
use crate::loaded::Function;
use crate::slot::{Slot, Slots, bits_of};

/// A call's result, if it has one, and its exception.
pub(super) type Returned = (Option<Slot>, Slot);

pub(super) fn constants(outcome: Outcome, result: Option<Kind>) -> Returned {
    (
        result.map(|kind| Slot::constant(kind, outcome.result)),
        Slot::constant(Kind::Ref, outcome.exception),
    )
}

impl Machine {
    /// Either enters the callee, or makes the whole call and delivers what it returned.
    pub(super) fn call(&mut self, callee: Callee, args: Slots) {
        let returned = match callee {
            Callee::Inline { compiled: Some(id), .. } if self.recorder.is_none() => {
                self.execute(id, &args)
            }
            Callee::Inline { code, .. } => return self.enter(self.loaded.function(code), &args),
            Callee::Portal(driver) => return self.call_portal(driver, args),
            Callee::Unrecorded(id) => self.execute(id, &args),
            Callee::Residual(id) => self.residual(id, &args),
            Callee::Conditional(id) | Callee::ConditionalValue(id) => {
                let calls_if_zero = matches!(callee, Callee::ConditionalValue(_));
                self.conditional(id, calls_if_zero, args)
            }
        };
        self.deliver(returned);
    }

    pub(super) fn enter(&mut self, function: &'static Function, args: &[Slot]) {
        if !self.frames.is_empty() {
            // Their old values are dead, and would otherwise be in the caller's snapshot.
            self.deliver((None, Slot::NULL));
        }
        self.push_frame(function, function.code.start as usize);
        function.code.params.iter().zip(args).for_each(|(&param, &arg)| self.write(param, arg));
    }

    /// Gives the innermost frame the outcome of its call.
    pub(super) fn deliver(&mut self, (result, exception): Returned) {
        let Frame { function, pc, waiting, .. } = self.frame_mut();
        *waiting = [None; 2];
        if let Instr::Call { dst: Some(dst), .. } | Instr::Dispatch { dst: Some(dst), .. } =
            function.code.instrs[*pc - 1]
        {
            self.write(dst, result.unwrap_or(Slot::ZERO));
        }
        self.write(EXCEPTION, exception);
    }

    pub(super) fn pop_frame(&mut self) {
        self.note_size_of_callee(self.frames.len() - 1);
        self.slots.truncate(self.base);
        self.frames.pop();
        self.base = self.frame().base;
    }

    /// Ends the innermost frame.
    pub(super) fn leave(&mut self, result: Option<Slot>, exception: Slot) -> Option<Step> {
        if self.frames.len() > 1 {
            if let Some(recorder) = &mut self.recorder {
                recorder.learn(exception, |facts| facts.non_null = true);
            }
            self.pop_frame();
            self.deliver((result, exception));
            return None;
        }
        self.write(SCRATCH, result.unwrap_or(Slot::ZERO));
        self.write(EXCEPTION, exception);
        if let Some(recorder) = &mut self.recorder {
            recorder.release_standard();
            match exception.bits {
                0 => recorder.effect(Op::Return, result.as_slice()),
                _ => recorder.effect(Op::Raise, &[exception]),
            }
            self.finish_recording(Ok(()));
        }
        let [result, exception] = [SCRATCH, EXCEPTION].map(|register| self.register(register).bits);
        Some(Step::Done(Outcome { result, exception }))
    }

    /// Makes a call without recording it.
    pub(super) fn execute(&mut self, id: CallId, args: &[Slot]) -> Returned {
        let (info, args) = (&self.loaded.program.calls[id], bits_of(args));
        let outcome = match info.effects.runs_portals {
            true => self.run_program(|| call(info, &args)),
            false => self.protect(|| call(info, &args)),
        };
        constants(outcome, info.result)
    }

    /// Does something that can collect and may take long, which does not count as tracing.
    pub(super) fn run_program(&mut self, action: impl FnOnce() -> Outcome) -> Outcome {
        let started = self.recorder.is_some().then(std::time::Instant::now);
        let outcome = self.protect(action);
        if let Some(started) = started {
            self.recorder().paused += started.elapsed();
        }
        outcome
    }

    pub(super) fn residual(&mut self, id: CallId, args: &[Slot]) -> Returned {
        let Some(recorder) = &mut self.recorder else { return self.execute(id, args) };
        if !(self.loaded.folds[id] && args.iter().all(|arg| arg.is_constant())) {
            return self.record_call(Op::Call(id), id, args, args);
        }
        let (operands, constants) = (recorder.trace.operands.len(), recorder.trace.constants.len());
        let span = recorder.span(args.iter().copied());
        let returned = self.execute(id, args);
        if returned.1.bits != 0 {
            return self.record_outcome(Op::Call(id), span, true, returned);
        }
        let trace = &mut self.recorder().trace;
        trace.operands.truncate(operands);
        trace.constants.truncate(constants);
        returned
    }

    /// The callee makes the test itself. The trace makes it too, to save the call.
    fn conditional(&mut self, id: CallId, calls_if_zero: bool, args: Slots) -> Returned {
        let first = args[0];
        if first.is_constant() {
            let calls = (first.bits == 0) == calls_if_zero;
            return if calls {
                self.residual(id, &args)
            } else {
                (calls_if_zero.then_some(first), Slot::NULL)
            };
        }
        let mut operands = args.clone();
        operands.insert(1, Slot::constant(first.kind, (!calls_if_zero).into()));
        let op = if calls_if_zero { Op::CallIfZero(id) } else { Op::CallIf(id) };
        self.record_call(op, id, &operands, &args)
    }

    fn record_call(&mut self, op: Op, id: CallId, operands: &[Slot], args: &[Slot]) -> Returned {
        let Effects { reads, writes, purity, can_raise, can_invalidate, .. } =
            &self.loaded.program.calls[id].effects;
        let recorder = self.recorder();
        recorder.synchronize(|it| reads.contains(it), |it| writes.contains(it));
        operands.iter().for_each(|&operand| recorder.escape(operand));
        if *purity != Purity::Elidable && !writes.is_empty() {
            recorder.forget_heap();
        }
        recorder.may_be_invalid |= can_invalidate;
        let span = recorder.span(operands.iter().copied());
        let returned = self.execute(id, args);
        self.record_outcome(op, span, *can_raise, returned)
    }

    pub(super) fn record_outcome(
        &mut self,
        op: Op,
        args: Span,
        can_raise: bool,
        (result, exception): Returned,
    ) -> Returned {
        let recorder = self.recorder();
        let recorded = recorder.push(op, args, result, None);
        let exception =
            if can_raise { recorder.value(Op::Caught, &[], exception) } else { exception };
        (result.map(|_| recorded), exception)
    }
}
