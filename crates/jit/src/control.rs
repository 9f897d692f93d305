//! Passes a running portal between compiled code, the machine and the compiled interpreter.
//!
//! Whichever of them gives up returns before the next one starts, so the native stack does not
//! grow however often a portal changes hands.

use keelback_abi::failure::Failure;
use keelback_gc::Ref;
use keelback_jitcode::protocol;
use keelback_trace::*;
use smallvec::SmallVec;

use crate::call::call;
use crate::loops::Loop;
use crate::machine::Machine;
use crate::slot::{Words, bits_of};
use crate::state::{Engine, jit};
use crate::trees::Unit;
use crate::{counters, entry, roots};

pub const CALLBACKS: Callbacks =
    Callbacks { exit: on_exit, interpret: on_interpret, stack_overflow };

/// What compiled code returns to the JIT in place of an exception when it has left a [`Handover`].
const HANDED_OVER: Outcome = Outcome { result: 0, exception: 1 };

/// What a portal does next. Its values are in the [`Handover`].
#[derive(Clone, Copy)]
pub enum Step {
    Done(Outcome),
    /// It is at its merge point. If that may be the head of a loop, the loop's code is entered.
    Head {
        driver: u32,
        is_header: bool,
    },
    /// A trace has jumped to a loop that has no code.
    Missing {
        driver: u32,
    },
    Exit {
        exit: ExitId,
        spurious: bool,
    },
    /// A variant was called and has no code.
    Variant(LoopId),
}

/// Its references are not roots: the next step takes them at once.
#[derive(Default)]
pub struct Handover {
    step: Option<Step>,
    /// The values of a failed guard, or the variables at a merge point.
    words: Vec<u64>,
}

fn engine() -> &'static Engine {
    jit().engine().expect("code is running")
}

/// Called by a compiled portal whose counter is hot.
#[inline]
pub fn hot(driver: u32, step_offset: usize, variables: &[u64]) -> Outcome {
    let jit = jit();
    let step = match jit.engine() {
        Some(engine) => engine.drive(engine.on_hot(driver, step_offset, variables)),
        None => {
            jit.counters.borrow().reset(jit.loaded().hash(driver, variables));
            at_head(driver, variables, false)
        }
    };
    let (continuation, outcome) = match step {
        Step::Done(outcome) => (0, outcome),
        _ => (jit.handover.borrow().words.as_ptr() as u64, Outcome { result: 0, exception: 0 }),
    };
    jit.counters.borrow().set_word(protocol::CONTINUATION, continuation);
    outcome
}

pub fn at_head(driver: u32, variables: &[u64], is_header: bool) -> Step {
    variables.clone_into(&mut jit().handover.borrow_mut().words);
    Step::Head { driver, is_header }
}

fn on_exit(exit: ExitId, values: &[u64], caller: Caller, spurious: bool) -> Outcome {
    values.clone_into(&mut jit().handover.borrow_mut().words);
    engine().leave_code(Step::Exit { exit, spurious }, caller)
}

fn on_interpret(target: LoopId, args: &[u64], caller: Caller) -> Outcome {
    let engine = engine();
    if engine.base_of(target) != target {
        args.clone_into(&mut jit().handover.borrow_mut().words);
        return engine.leave_code(Step::Variant(target), caller);
    }
    let (driver, variables) = engine.variables_from_arguments(target, args);
    match caller {
        Caller::Jit => {
            at_head(driver, &variables, false);
            engine.leave_code(Step::Missing { driver }, caller)
        }
        Caller::Trace => engine.call_portal(driver, true, &variables),
    }
}

fn stack_overflow(target: LoopId, args: &[u64]) -> Outcome {
    let engine = engine();
    // A handler may look at the virtualizable, whose parts are only in the arguments.
    if engine.base_of(target) == target {
        engine.variables_from_arguments(target, args);
    } else {
        Machine::with(engine, |machine| machine.run_variant(target, args, false));
    }
    let portal = engine.loaded.portal(engine.loops.borrow()[target].driver);
    match portal.stack_overflow {
        Some(export) => Outcome { result: 0, exception: entry::export(export).address as u64 },
        None => keelback_runtime::stop(Failure::StackOverflow, Ref::NULL),
    }
}

impl Engine {
    #[inline]
    fn on_hot(&'static self, driver: u32, step_offset: usize, variables: &[u64]) -> Step {
        let mut hash = self.loaded.hash(driver, variables);
        let is_pinned = self.jit.counters.borrow().reset(hash);
        let confirmed;
        let variables = match self.loaded.portal(driver).confirm_enter_jit {
            None => variables,
            Some(callback) => {
                let mut slots = self.loaded.slots(driver, variables);
                let info = &self.loaded.program.calls[callback];
                let outcome = roots::protect(&mut slots, || call(info, variables));
                confirmed = bits_of(&slots);
                hash = self.loaded.hash(driver, &confirmed);
                if outcome.exception != 0 || outcome.result == 0 {
                    return at_head(driver, &confirmed, false);
                }
                &confirmed
            }
        };
        if !is_pinned {
            return self.trace(driver, step_offset, variables);
        }
        match self.find_hashed(hash, driver, variables).filter(|&target| self.has_code(target)) {
            Some(target) => self.enter(target, variables),
            None => self.count_aside(driver, step_offset, variables),
        }
    }

    /// Counts where the portal's own counter cannot.
    fn count_aside(&'static self, driver: u32, step_offset: usize, variables: &[u64]) -> Step {
        let step = self.jit.counters.borrow().word(step_offset) as i32;
        let is_hot = self.jit.counters.borrow_mut().tick(self.loaded.hash(driver, variables), step);
        if is_hot {
            self.trace(driver, step_offset, variables)
        } else {
            at_head(driver, variables, false)
        }
    }

    #[cold]
    fn trace(&'static self, driver: u32, step_offset: usize, variables: &[u64]) -> Step {
        let is_header = step_offset == protocol::loop_step(driver as usize);
        let mut slots = self.loaded.slots(driver, variables);
        let target = self.intern_loop(driver, &mut slots);
        if self.has_code(target) || !self.loops.borrow_mut()[target].backoff.begin() {
            return at_head(driver, &bits_of(&slots), true);
        }
        self.prepare_to_record(target);
        Machine::with(self, |machine| machine.trace_loop(target, &slots, is_header))
    }

    pub fn prepare_to_record(&self, target: LoopId) {
        self.jit.counters.borrow_mut().decay(self.params(target).decay);
        self.sweep(target);
    }

    /// Goes on until the portal has an outcome, or else only the compiled interpreter can go on.
    #[inline]
    fn drive(&'static self, mut step: Step) -> Step {
        loop {
            step = match step {
                Step::Exit { exit, spurious } => self.resume(exit, spurious),
                Step::Variant(target) => self.call_variant(target, &self.handed_over()),
                Step::Missing { driver } => self.count_aside(
                    driver,
                    protocol::function_step(driver as usize),
                    &self.handed_over(),
                ),
                // A program that wants to be asked is asked by its portal, at the next header.
                Step::Head { driver, is_header: true }
                    if self.loaded.portal(driver).confirm_enter_jit.is_none() =>
                {
                    let variables = self.handed_over();
                    let Some(target) = self.find_code(driver, &variables) else { return step };
                    self.enter(target, &variables)
                }
                _ => return step,
            };
        }
    }

    fn handed_over(&self) -> Words {
        Words::from_slice(&self.jit.handover.borrow().words)
    }

    fn leave_code(&'static self, step: Step, caller: Caller) -> Outcome {
        if caller == Caller::Jit {
            self.jit.handover.borrow_mut().step = Some(step);
            return HANDED_OVER;
        }
        match self.drive(step) {
            Step::Done(outcome) => outcome,
            Step::Head { driver, .. } => self.call_portal(driver, false, &self.handed_over()),
            _ => unreachable!("the JIT goes on from there itself"),
        }
    }

    /// Runs the compiled portal to its end. If the call is counted, it may enter a loop at once.
    pub fn call_portal(&self, driver: u32, counted: bool, variables: &[u64]) -> Outcome {
        let mut args = Words::from_slice(&[counted.into()]);
        args.extend_from_slice(variables);
        call(&self.loaded.program.calls[self.loaded.portal(driver).compiled], &args)
    }

    /// A loop's arguments are the reds, then the parts of the virtualizable.
    #[inline(always)]
    fn enter(&self, target: LoopId, variables: &[u64]) -> Step {
        let mut with_parts;
        let args = {
            let Loop { driver, greens, layout, .. } = &self.loops.borrow()[target];
            let reds = &variables[greens.len()..];
            match layout.as_ref().zip(self.virtualizable(*driver, variables)) {
                None => reds,
                Some((layout, object)) => {
                    with_parts = SmallVec::<[u64; 64]>::new();
                    with_parts.extend_from_slice(reds);
                    layout
                        .parts
                        .iter()
                        .for_each(|part| with_parts.push(part.read(self.loaded, object)));
                    &with_parts
                }
            }
        };
        let (run, address) = {
            let backend = self.backend.borrow();
            (backend.runner(), backend.address(target))
        };
        // SAFETY: the loop has code, and was declared with the kinds of these arguments.
        match unsafe { run(address, args) } {
            HANDED_OVER => self.jit.handover.borrow_mut().step.take().expect("it was handed over"),
            outcome => Step::Done(outcome),
        }
    }

    /// Stores the parts of the virtualizable, and gives the driver and its variables.
    pub fn variables_from_arguments(&self, target: LoopId, args: &[u64]) -> (u32, Words) {
        let Loop { driver, greens, layout, .. } = &self.loops.borrow()[target];
        let (reds, parts) = args.split_at(self.loaded.portal(*driver).reds().len());
        let mut variables = bits_of(greens);
        variables.extend_from_slice(reds);
        if let Some((layout, object)) = layout.as_ref().zip(self.virtualizable(*driver, &variables))
        {
            layout
                .parts
                .iter()
                .zip(parts)
                .for_each(|(part, &bits)| part.write(self.loaded, object, bits));
        }
        (*driver, variables)
    }

    fn resume(&'static self, exit: ExitId, spurious: bool) -> Step {
        if let Unit { is_stub: true, target, .. } = *self.trees.borrow().unit(exit.unit) {
            return Step::Variant(target);
        }
        self.jit.statistics.borrow_mut().guard_failures += 1;
        if self.logs.profile {
            self.profile_failure(exit, &self.jit.handover.borrow().words);
        }
        let replay = self.replays.borrow_mut().of(exit, &self.optimizer.borrow());
        Machine::with(self, |machine| {
            machine.load_exit(&replay, &self.jit.handover.borrow().words);
            let target = self.trees.borrow().unit(exit.unit).target;
            let bridges = !spurious && self.wants_bridge(exit, target);
            if bridges {
                self.prepare_to_record(target);
            }
            machine.resume(&replay, bridges.then_some((exit, target)))
        })
    }

    fn wants_bridge(&self, exit: ExitId, target: LoopId) -> bool {
        let (mut trees, eagerness) = (self.trees.borrow_mut(), self.params(target).trace_eagerness);
        if !trees.unit(exit.unit).valid || eagerness <= 0 {
            return false;
        }
        trees.unit_mut(exit.unit).failures += 1;
        let first = trees.first_promotion(exit);
        let state = trees.exit(exit);
        let is_hot = match self.optimizer.borrow().promoted(exit) {
            // Only a value that comes often deserves a bridge of its own. It keeps its count when
            // another gets one.
            Some(index) => {
                let value = self.jit.handover.borrow().words[index];
                let key = [first.snapshot.index() as u64, value];
                let hash = protocol::hash(first.unit.index(), key);
                self.jit.counters.borrow_mut().tick(hash, counters::step(eagerness))
            }
            None => {
                state.failures = (state.failures + 1) % eagerness.min(u32::MAX.into()) as u32;
                state.failures == 0
            }
        };
        is_hot && state.backoff.begin()
    }
}
