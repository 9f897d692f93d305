//! A back end on a heap of its own, with callbacks that log what they are given.

use std::cell::{Cell, RefCell};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Options, Runtime, X64};
use keelback_abi::state::State;
use keelback_gc::{Hooks, Ref, Session, Settings, Types};
use keelback_trace::*;

use super::model::Units;
use super::world::{self, NATIVE, PROGRAM};

pub const OVERFLOWED: u64 = 0xdeed;

/// An exit as the callback saw it.
#[derive(Clone, Debug, PartialEq)]
pub struct Taken {
    pub exit: ExitId,
    pub values: Vec<u64>,
    pub caller: Caller,
    pub spurious: bool,
}

type Body = fn(&[u64]) -> Outcome;

thread_local! {
    pub static BACKEND: RefCell<Option<X64>> = const { RefCell::new(None) };
    pub static UNITS: RefCell<Units> = RefCell::default();
    pub static TAKEN: RefCell<Vec<Taken>> = const { RefCell::new(Vec::new()) };
    /// Runs in place of a loop that has no code, once.
    pub static INSTEAD: Cell<Option<Body>> = const { Cell::new(None) };
}

pub fn with_backend<T>(action: impl FnOnce(&mut X64) -> T) -> T {
    BACKEND.with_borrow_mut(|backend| action(backend.as_mut().unwrap()))
}

pub fn leave_at_exit(trace: &Trace, exit: ExitId, values: &[u64]) -> Outcome {
    let live = trace.values(trace.snapshots[exit.snapshot].values);
    let values = live.iter().map(|&value| trace.kind(value)).zip(values.iter().copied());
    let id = [exit.unit.index(), exit.snapshot.index()].map(|index| (Kind::Int, index as u64));
    finish(world::log(values.chain(id)))
}

pub fn run_without_code(params: &[Kind], args: &[u64]) -> Outcome {
    finish(world::log(params.iter().copied().zip(args.iter().copied())))
}

fn finish(result: u64) -> Outcome {
    world::move_objects(0);
    Outcome { result, exception: 0 }
}

const CALLBACKS: Callbacks = Callbacks {
    exit: |exit, values, caller, spurious| {
        TAKEN.with_borrow_mut(|taken| {
            taken.push(Taken { exit, values: values.into(), caller, spurious })
        });
        UNITS.with_borrow(|units| leave_at_exit(&units.traces[exit.unit], exit, values))
    },
    interpret: |target, args, _| match INSTEAD.take() {
        Some(instead) => instead(args),
        None => UNITS.with_borrow(|units| run_without_code(&units.params[target], args)),
    },
    stack_overflow: |_, _| Outcome { result: OVERFLOWED, exception: 0 },
};

/// The back end's code lasts as long as this, and so does the right to the prebuilt objects.
pub struct Machine {
    program: Program,
    _turn: MutexGuard<'static, ()>,
}

impl Machine {
    pub fn new(options: Options) -> Machine {
        Machine::with(CALLBACKS, options, PROGRAM.with(|&program| program.clone()))
    }

    pub fn take_turn() -> MutexGuard<'static, ()> {
        static TURN: Mutex<()> = Mutex::new(());
        TURN.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn with(callbacks: Callbacks, options: Options, program: Program) -> Machine {
        let _turn = Machine::take_turn();
        let helper_address = keelback_gc::helper_address;
        let runtime = Runtime { state: keelback_gc::state(), helper_address };
        BACKEND.set(Some(unsafe { X64::new(callbacks, runtime, options) }.unwrap()));
        UNITS.take();
        TAKEN.take();
        Machine { program, _turn }
    }

    pub fn declare(&self, params: Vec<Kind>) -> LoopId {
        let id = UNITS.with_borrow_mut(|units| units.params.push(params.clone()));
        with_backend(|backend| backend.declare(id, &params));
        id
    }

    pub fn compile(&self, trace: Trace, origin: Origin) -> Result<UnitId, TooLarge> {
        let program = &self.program;
        trace.verify(program).unwrap();
        UNITS.with_borrow_mut(|units| {
            let unit = units.traces.next_key();
            with_backend(|backend| backend.compile(program, &trace, unit, origin))?;
            match origin {
                Origin::Entry(target) => units.entries.insert(target, unit),
                Origin::Bridge(exit) => units.bridges.insert(exit, unit),
            };
            Ok(units.traces.push(trace))
        })
    }

    /// An empty heap that collects at every so many allocations.
    pub fn heap(&self, stress_interval: Option<u64>) -> Session {
        self.heap_of(world::types(&self.program), stress_interval)
    }

    pub fn heap_of(&self, types: Types, stress_interval: Option<u64>) -> Session {
        let settings = Settings {
            nursery_size: 64 << 10,
            stress_interval,
            verify: true,
            ..Settings::default()
        };
        let session = keelback_gc::start(types, settings, Hooks::default());
        // What a trace forgets to zero must show.
        let State { nursery_free, nursery_end, .. } = unsafe { keelback_gc::state().read() };
        unsafe {
            (nursery_free as *mut u8).write_bytes(0xdb, nursery_end.saturating_sub(nursery_free))
        };
        keelback_gc::add_root_walker(|roots| {
            with_backend(|backend| {
                backend.walk_roots(&mut |slot| roots.visit(unsafe { &mut *slot.cast::<Ref>() }));
            });
        });
        session
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        BACKEND.take();
    }
}

/// Runs a loop, on a heap that is there already.
pub fn run(target: LoopId, args: &[u64]) -> Outcome {
    let (runner, address) = with_backend(|backend| (backend.runner(), backend.address(target)));
    let was_native = NATIVE.replace(true);
    let outcome = unsafe { runner(address, args) };
    NATIVE.set(was_native);
    outcome
}
