//! Calls and returns.

use keelback_jitcode::{Callee, CodeIndex, EXCEPTION, Instr, SCRATCH, Src};
use keelback_trace::*;

use super::{Frame, Machine};
use crate::call::call;
use crate::control::Step;
use crate::heap;
use crate::loaded::Function;
use crate::report::Abort;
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
    #[inline(always)]
    pub(super) fn call(&mut self, callee: Callee, args: &[Src]) {
        let &Frame { function: caller, base, .. } = self.frame();
        if let Callee::Inline { code, compiled } = callee
            && (compiled.is_none() || self.recorder.is_some())
        {
            let function = self.loaded.function(code);
            self.push_frame(function, function.code.start as usize);
            for (&param, &src) in function.code.params.iter().zip(args) {
                let arg = if src.is_literal() {
                    caller.literals[src.index()]
                } else {
                    self.slots[base + src.index()]
                };
                self.write(param, arg);
            }
        } else {
            self.call_otherwise(callee, &self.read_all(caller, args));
        }
        self.check_length();
    }

    #[inline(never)]
    fn call_otherwise(&mut self, callee: Callee, args: &[Slot]) {
        let returned = match callee {
            Callee::Inline { compiled, .. } => {
                self.execute(compiled.expect("or it is entered"), args)
            }
            Callee::Bounded { code, .. } if self.is_bounded(code, args) => {
                return self.enter(self.loaded.function(code), args);
            }
            Callee::Portal(driver) => return self.call_portal(driver, args),
            Callee::Unrecorded(id) => self.execute_aside(id, args),
            Callee::Residual(id) | Callee::Bounded { compiled: id, .. } => self.residual(id, args),
            Callee::Conditional { code: Some(code), .. } if args[0].is_constant() => {
                return self.enter(self.loaded.function(code), args);
            }
            Callee::Conditional { compiled, .. } => self.conditional(compiled, false, args),
            Callee::ConditionalValue(id) => self.conditional(id, true, args),
        };
        self.deliver(returned);
    }

    fn is_bounded(&self, code: CodeIndex, args: &[Slot]) -> bool {
        const MAX_TURNS: u64 = 16;
        let program = &self.loaded.program;
        let has_few_items = |list| list != 0 && heap::length(list) <= MAX_TURNS;
        let is_short = |&(param, field): &(u32, FieldId)| {
            let (owner, field) = (args[param as usize], &program.fields[field]);
            owner.is_constant()
                && owner.bits != 0
                && program.is_subtype(heap::type_of(owner.bits), field.owner)
                && has_few_items(heap::field(owner.bits, field))
        };
        self.recorder.is_some() && self.loaded.function(code).code.bounds.iter().all(is_short)
    }

    pub(super) fn enter(&mut self, function: &'static Function, args: &[Slot]) {
        self.push_frame(function, function.code.start as usize);
        function.code.params.iter().zip(args).for_each(|(&param, &arg)| self.write(param, arg));
    }

    /// Gives the innermost frame the outcome of its call.
    #[inline]
    pub(super) fn deliver(&mut self, (result, exception): Returned) {
        let frame = self.frame_mut();
        let dst = frame.function.code.instrs[frame.pc - 1].result_of_call();
        frame.waiting = [None; 2];
        let is_quiet = exception.is_constant() && exception.bits == 0;
        frame.pc += usize::from(
            is_quiet && matches!(frame.function.code.instrs[frame.pc], Instr::Catch { .. }),
        );
        if let Some(dst) = dst {
            self.write(dst, result.unwrap_or(Slot::ZERO));
        }
        self.write(EXCEPTION, exception);
    }

    /// Ends the innermost frame, which is no portal's, and passes its caller's `Catch`.
    #[inline(always)]
    pub(super) fn return_from_helper(&mut self, result: Option<Slot>) {
        self.slots.truncate(self.base);
        self.frames.pop();
        let frame = self.frame_mut();
        let dst = frame.function.code.instrs[frame.pc - 1].result_of_call();
        (frame.waiting, frame.pc) = ([None; 2], frame.pc + 1);
        self.base = frame.base;
        if let Some(dst) = dst {
            self.write(dst, result.unwrap_or(Slot::ZERO));
        }
        self.write(EXCEPTION, Slot::NULL);
    }

    pub(super) fn pop_frame(&mut self) {
        self.note_visit(self.frames.len() - 1);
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
        if self.recorder.as_ref().is_some_and(|recorder| recorder.must_loop) {
            self.finish_recording(Err(Abort::LeftLoop));
        } else if let Some(recorder) = &mut self.recorder {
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

    #[inline]
    fn execute(&mut self, id: CallId, args: &[Slot]) -> Returned {
        let (info, args) = (&self.loaded.program.calls[id], bits_of(args));
        let outcome = match info.effects.runs_portals {
            true => self.run_program(|| call(info, &args)),
            false => self.protect(|| call(info, &args)),
        };
        constants(outcome, info.result)
    }

    /// Makes a call that the trace will not make.
    pub(super) fn execute_aside(&mut self, id: CallId, args: &[Slot]) -> Returned {
        self.forget_writes_of(id);
        self.execute(id, args)
    }

    /// What a call that is left out of the trace writes must still be read afresh, or the rest of
    /// the recording would store values that are out of date.
    fn forget_writes_of(&mut self, id: CallId) {
        if let Some(recorder) = &mut self.recorder {
            let writes = &self.loaded.program.calls[id].effects.writes;
            recorder.synchronize(|_| false, |it| writes.contains(it));
            recorder.note_call(writes);
        }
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
        if !(self.loaded.folds[id] && args.iter().all(|&arg| recorder.is_fixed(arg))) {
            return self.record_call(Op::Call(id), id, args, args);
        }
        self.forget_writes_of(id);
        let recorder = self.recorder();
        let (operands, constants) = (recorder.trace.operands.len(), recorder.trace.constants.len());
        let span = recorder.span(args.iter().map(|arg| arg.as_constant()));
        let returned = self.execute(id, args);
        if returned.1.bits != 0 {
            return self.record_outcome(Op::Call(id), span, true, returned);
        }
        let (can_collect, recorder) =
            (self.loaded.program.calls[id].effects.can_collect, self.recorder());
        match returned.0.filter(|_| !can_collect) {
            Some(result) => recorder.fold_call(id, span, result),
            None => {
                recorder.trace.operands.truncate(operands);
                recorder.trace.constants.truncate(constants);
            }
        }
        returned
    }

    /// The callee makes the test itself. The trace makes it too, to save the call.
    fn conditional(&mut self, id: CallId, calls_if_zero: bool, args: &[Slot]) -> Returned {
        let first = args[0];
        if first.is_constant() {
            let calls = (first.bits == 0) == calls_if_zero;
            return if calls {
                self.residual(id, args)
            } else {
                (calls_if_zero.then_some(first), Slot::NULL)
            };
        }
        let mut operands = Slots::from_slice(args);
        operands.insert(1, Slot::constant(first.kind(), (!calls_if_zero).into()));
        let op = if calls_if_zero { Op::CallIfZero(id) } else { Op::CallIf(id) };
        self.record_call(op, id, &operands, args)
    }

    fn record_call(&mut self, op: Op, id: CallId, operands: &[Slot], args: &[Slot]) -> Returned {
        let Effects { reads, writes, purity, can_raise, can_invalidate, shows_deaths, .. } =
            &self.loaded.program.calls[id].effects;
        let recorder = self.recorder();
        recorder.synchronize(|it| reads.contains(it), |it| writes.contains(it));
        operands.iter().for_each(|&operand| recorder.escape(operand));
        if *purity != Purity::Elidable && !writes.is_empty() {
            recorder.forget_literals();
        }
        recorder.may_be_invalid |= can_invalidate;
        let span = recorder.span(operands.iter().copied());
        recorder.note_call(writes);
        let returned = self.execute(id, args);
        let returned = self.record_outcome(op, span, *can_raise, returned);
        // The guard on an exception does as much.
        if *shows_deaths && !can_raise {
            self.keep_variables_alive();
        }
        returned
    }

    /// Keeps what the frames will use after their calls, even if the trace will not need it.
    fn keep_variables_alive(&mut self) {
        let mut objects = Vec::new();
        for frame in &self.frames {
            let live = &frame.function.code.places[frame.waiting_place() as usize].live;
            let slots = live.iter().map(|&register| self.slots[frame.base + register as usize]);
            objects.extend(slots.filter(|it| it.kind() == Kind::Ref && !it.is_constant()));
        }
        objects.into_iter().for_each(|object| self.recorder().effect(Op::KeepAlive, &[object]));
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
