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
use crate::machine::Machine;
use crate::slot::{Slot, Slots, bits_of};
use crate::state::{Engine, jit};
use crate::{counters, entry};

pub const CALLBACKS: Callbacks =
    Callbacks { exit: on_exit, interpret: on_interpret, stack_overflow };

/// What compiled code returns to the JIT in place of an exception when it has left a [`Handover`].
const HANDED_OVER: Outcome = Outcome { result: 0, exception: 1 };

/// What a portal does next. Its references are not roots: it is acted on at once.
pub enum Step {
    Done(Outcome),
    /// It is at its merge point. If that may be the head of a loop, the loop's code is entered.
    Head {
        driver: u32,
        variables: Slots,
        is_header: bool,
    },
    /// A guard has failed, and its values are in the handover.
    Exit {
        exit: ExitId,
        spurious: bool,
    },
}

#[derive(Default)]
pub struct Handover {
    step: Option<Step>,
    /// The values of a failed guard, or the variables with which a compiled portal goes on.
    words: Vec<u64>,
}

fn engine() -> &'static Engine {
    jit().engine().expect("code is running")
}

/// Called by a compiled portal whose counter is hot.
pub fn hot(driver: u32, step_offset: usize, variable: impl Fn(usize) -> u64) -> Outcome {
    let jit = jit();
    let kinds = jit.loaded().portal(driver).variables.iter().enumerate();
    let variables = kinds.map(|(index, &kind)| Slot::constant(kind, variable(index))).collect();
    let ending = match jit.engine() {
        Some(engine) => engine.drive(engine.on_hot(driver, step_offset, variables)),
        None => {
            let greens = variables.iter().take(jit.loaded().portal(driver).greens as usize);
            jit.counters.borrow().reset(protocol::hash(driver as usize, greens.map(|it| it.bits)));
            Err((driver, variables))
        }
    };
    let (continuation, outcome) = match ending {
        Ok(outcome) => (0, outcome),
        Err((_, variables)) => {
            let words = &mut jit.handover.borrow_mut().words;
            words.clear();
            words.extend(variables.iter().map(|variable| variable.bits));
            (words.as_ptr() as u64, Outcome { result: 0, exception: 0 })
        }
    };
    jit.counters.borrow().set_word(protocol::CONTINUATION, continuation);
    outcome
}

fn on_exit(exit: ExitId, values: &[u64], caller: Caller, spurious: bool) -> Outcome {
    values.clone_into(&mut jit().handover.borrow_mut().words);
    engine().leave_code(Step::Exit { exit, spurious }, caller)
}

fn on_interpret(target: LoopId, args: &[u64], caller: Caller) -> Outcome {
    let engine = engine();
    let (driver, variables) = engine.variables_from_arguments(target, args);
    match caller {
        Caller::Jit => {
            engine.leave_code(Step::Head { driver, variables, is_header: false }, caller)
        }
        Caller::Trace => engine.call_portal(driver, true, &bits_of(&variables)),
    }
}

fn stack_overflow(target: LoopId) -> Outcome {
    let engine = engine();
    let portal = engine.loaded.portal(engine.loops.borrow()[target].driver);
    match portal.stack_overflow {
        Some(export) => Outcome { result: 0, exception: entry::export(export).address as u64 },
        None => keelback_runtime::stop(Failure::StackOverflow, Ref::NULL),
    }
}

impl Engine {
    fn on_hot(&'static self, driver: u32, step_offset: usize, mut variables: Slots) -> Step {
        let hash = self.hash(driver, &variables);
        let is_pinned = self.jit.counters.borrow().reset(hash);
        if is_pinned {
            if let Some(target) = self.find_loop(driver, &variables).filter(|&it| self.has_code(it))
            {
                return self.enter(target, &variables);
            }
            let mut counters = self.jit.counters.borrow_mut();
            let step = counters.word(step_offset) as i32;
            if !counters.tick(hash, step) {
                return Step::Head { driver, variables, is_header: false };
            }
        }
        let target = self.intern_loop(driver, &mut variables);
        if self.has_code(target) || !self.loops.borrow_mut()[target].backoff.begin() {
            return Step::Head { driver, variables, is_header: true };
        }
        self.prepare_to_record(target);
        Machine::with(self, |machine| machine.trace_loop(target, &variables))
    }

    fn prepare_to_record(&self, target: LoopId) {
        self.jit.counters.borrow_mut().decay(self.params(target).decay);
        self.sweep(target);
    }

    /// Goes on until the portal has an outcome, or else only the compiled interpreter can go on.
    fn drive(&'static self, mut step: Step) -> Result<Outcome, (u32, Slots)> {
        loop {
            step = match step {
                Step::Done(outcome) => return Ok(outcome),
                Step::Exit { exit, spurious } => self.resume(exit, spurious),
                Step::Head { driver, variables, is_header } => {
                    let target = is_header.then(|| self.find_loop(driver, &variables)).flatten();
                    match target.filter(|&target| self.has_code(target)) {
                        Some(target) => self.enter(target, &variables),
                        None => return Err((driver, variables)),
                    }
                }
            };
        }
    }

    fn leave_code(&'static self, step: Step, caller: Caller) -> Outcome {
        if caller == Caller::Jit {
            self.jit.handover.borrow_mut().step = Some(step);
            return HANDED_OVER;
        }
        let interpret = |(driver, variables): (u32, Slots)| {
            self.call_portal(driver, false, &bits_of(&variables))
        };
        self.drive(step).unwrap_or_else(interpret)
    }

    /// Runs the compiled portal to its end. If the call is counted, it may enter a loop at once.
    pub fn call_portal(&self, driver: u32, counted: bool, variables: &[u64]) -> Outcome {
        let mut args = SmallVec::<[u64; 16]>::from_slice(&[counted.into()]);
        args.extend_from_slice(variables);
        call(&self.loaded.program.calls[self.loaded.portal(driver).compiled], &args)
    }

    fn enter(&self, target: LoopId, variables: &[Slot]) -> Step {
        let args = self.arguments(target, variables);
        let (run, address) = {
            let backend = self.backend.borrow();
            (backend.runner(), backend.address(target))
        };
        // SAFETY: the loop has code, and was declared with the kinds of these arguments.
        match unsafe { run(address, &args) } {
            HANDED_OVER => self.jit.handover.borrow_mut().step.take().expect("it was handed over"),
            outcome => Step::Done(outcome),
        }
    }

    /// The reds, then the parts of the virtualizable.
    fn arguments(&self, target: LoopId, variables: &[Slot]) -> SmallVec<[u64; 16]> {
        let entry = &self.loops.borrow()[target];
        let mut args = bits_of(&variables[entry.greens.len()..]);
        if let Some((layout, object)) =
            entry.layout.as_ref().zip(self.virtualizable(entry.driver, variables))
        {
            args.extend(layout.parts.iter().map(|part| part.read(self.loaded, object.bits)));
        }
        args
    }

    /// Undoes [`Engine::arguments`], and gives the driver too.
    fn variables_from_arguments(&self, target: LoopId, args: &[u64]) -> (u32, Slots) {
        let entry = &self.loops.borrow()[target];
        let kinds = self.loaded.portal(entry.driver).reds();
        let reds = kinds.iter().zip(args).map(|(&kind, &bits)| Slot::constant(kind, bits));
        let variables: Slots = entry.greens.iter().copied().chain(reds).collect();
        if let Some((layout, object)) =
            entry.layout.as_ref().zip(self.virtualizable(entry.driver, &variables))
        {
            let parts = layout.parts.iter().zip(&args[kinds.len()..]);
            parts.for_each(|(part, &bits)| part.write(self.loaded, object.bits, bits));
        }
        (entry.driver, variables)
    }

    fn resume(&'static self, exit: ExitId, spurious: bool) -> Step {
        self.jit.statistics.borrow_mut().guard_failures += 1;
        Machine::with(self, |machine| {
            let snapshot = machine.load_exit(exit, &self.jit.handover.borrow().words);
            let target = self.trees.borrow().unit(exit.unit).target;
            let bridges = !spurious && self.wants_bridge(exit, target);
            if bridges {
                self.prepare_to_record(target);
            }
            machine.resume(snapshot, bridges.then_some((exit, target)))
        })
    }

    fn wants_bridge(&self, exit: ExitId, target: LoopId) -> bool {
        let (mut trees, eagerness) = (self.trees.borrow_mut(), self.params(target).trace_eagerness);
        if !trees.unit(exit.unit).valid || eagerness <= 0 {
            return false;
        }
        let state = trees.exit(exit);
        let is_hot = match self.optimizer.borrow().promoted(exit) {
            // Only a value that comes often deserves a bridge of its own.
            Some(index) => {
                let value = self.jit.handover.borrow().words[index];
                let key = [exit.snapshot.index() as u64, value];
                let hash = protocol::hash(exit.unit.index(), key);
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
