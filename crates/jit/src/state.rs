//! The JIT's state. Its parts are borrowed apart and briefly, since the JIT is re-entered.

use std::cell::{Cell, OnceCell, RefCell};

use keelback_runtime::OneThread;
use keelback_runtime::warn;
use keelback_trace::{Backend, FieldId, LoopId, Origin};
use keelback_traceopt::Optimizer;
use keelback_x64::{Options, Runtime, X64};

use crate::control::{self, Handover};
use crate::counters::{Backoff, Counters};
use crate::loaded::Loaded;
use crate::loops::Loops;
use crate::machine::Spares;
use crate::params::{self, Params};
use crate::profiler::{self, Profiler};
use crate::replays::Replays;
use crate::report::{self, Logs, Statistics};
use crate::roots;
use crate::sleep::Alertness;
use crate::trees::Trees;

pub struct Jit {
    pub counters: RefCell<Counters>,
    /// By driver.
    params: RefCell<Vec<Params>>,
    /// What the user set, which the program cannot change.
    overrides: Vec<(String, String)>,
    alertness: Cell<Alertness>,
    pub statistics: RefCell<Statistics>,
    pub handover: RefCell<Handover>,
    loaded: OnceCell<Loaded>,
    engine: OnceCell<Option<Engine>>,
}

/// What is made only when something first gets hot.
pub struct Engine {
    pub jit: &'static Jit,
    pub loaded: &'static Loaded,
    pub backend: RefCell<Box<dyn Backend>>,
    pub optimizer: RefCell<Optimizer>,
    pub loops: RefCell<Loops>,
    pub trees: RefCell<Trees>,
    pub spares: RefCell<Spares>,
    pub replays: RefCell<Replays>,
    /// How many traces are being recorded, one inside a call of another.
    pub recordings: Cell<usize>,
    pub logs: Logs,
    pub profiler: RefCell<Profiler>,
}

// SAFETY: only the program calls the JIT.
static JIT: OneThread<Cell<Option<&'static Jit>>> = unsafe { OneThread::new(Cell::new(None)) };

#[inline]
pub fn jit() -> &'static Jit {
    JIT.get().expect("the program starts the JIT first")
}

/// The entry point of an extension module runs, and so asks for this, once for each call.
#[inline]
pub fn start(shared: usize, drivers: usize) {
    if JIT.get().is_none() {
        start_afresh(shared, drivers);
    }
}

#[cold]
fn start_afresh(shared: usize, drivers: usize) {
    let text = std::env::var_os("KEELBACK_JIT").unwrap_or_default();
    let overrides = params::parse_settings(&text.to_string_lossy()).unwrap_or_else(|reason| {
        warn(format_args!("ignoring KEELBACK_JIT: {reason}"));
        Vec::new()
    });
    let jit = Box::leak(Box::new(Jit {
        counters: RefCell::new(Counters::new(shared)),
        params: RefCell::new(vec![Params::DEFAULT; drivers]),
        overrides,
        alertness: Cell::new(Alertness::AT_START),
        statistics: RefCell::default(),
        handover: RefCell::default(),
        loaded: OnceCell::new(),
        engine: OnceCell::new(),
    }));
    JIT.set(Some(jit));
    jit.set_param(None, "threshold", "default");
    keelback_gc::add_root_walker(roots::walk);
    keelback_runtime::at_exit(report::at_exit);
    if keelback_runtime::log::enabled(keelback_profile::SECTION) {
        keelback_runtime::observe_pauses(profiler::log_pause);
    }
}

impl Jit {
    pub fn params(&self, driver: u32) -> Params {
        self.params.borrow()[driver as usize]
    }

    pub fn set_param(&self, driver: Option<usize>, name: &str, value: &str) {
        for (index, params) in self.params.borrow_mut().iter_mut().enumerate() {
            if driver.is_some_and(|driver| driver != index) {
                continue;
            }
            let overrides = self.overrides.iter().map(|(name, value)| (&name[..], &value[..]));
            let mut settings = [(name, value)].into_iter().chain(overrides);
            if let Err(reason) = settings.try_for_each(|(name, value)| params.set(name, value)) {
                return warn(format_args!("ignoring a setting of the JIT: {reason}"));
            }
        }
        self.publish_thresholds();
    }

    fn publish_thresholds(&self) {
        for (driver, params) in self.params.borrow().iter().enumerate() {
            let factor =
                if params.may_sleep() { self.alertness.get().threshold_factor() } else { 1 };
            let (loops, functions) =
                (params.threshold * factor, params.function_threshold * factor);
            self.counters.borrow().set_thresholds(driver, loops, functions);
        }
    }

    /// Called when one of the driver's counters is hot. Says whether the JIT ignores that.
    #[inline]
    pub fn sleeps_on(&self, driver: u32) -> bool {
        self.alertness.get().is_asleep() && self.stir(driver)
    }

    #[cold]
    fn stir(&self, driver: u32) -> bool {
        let (hot, rest) = self.counters.borrow_mut().take_census();
        let may_sleep = self.params(driver).may_sleep();
        self.set_alertness(if may_sleep {
            self.alertness.get().stirred(hot, rest)
        } else {
            Alertness::Awake
        });
        self.alertness.get().is_asleep()
    }

    pub fn note_compiled_loop(&self) {
        self.set_alertness(self.alertness.get().after_a_loop());
    }

    fn set_alertness(&self, alertness: Alertness) {
        self.alertness.set(alertness);
        self.publish_thresholds();
    }

    #[inline]
    pub fn loaded(&self) -> &Loaded {
        self.loaded.get_or_init(Loaded::decode)
    }

    /// `None` if the system gives no memory for code, and the program goes on without.
    #[inline]
    pub fn engine(&'static self) -> Option<&'static Engine> {
        self.engine.get_or_init(|| Engine::new(self)).as_ref()
    }

    pub fn started_engine(&self) -> Option<&Engine> {
        self.engine.get()?.as_ref()
    }

    pub fn field_changes(&self, object: u64, field: FieldId) {
        if let Some(engine) = self.started_engine() {
            engine.invalidate(object, field);
        }
    }
}

impl Engine {
    #[cold]
    fn new(jit: &'static Jit) -> Option<Engine> {
        let logs = Logs::wanted();
        let deopt_every = keelback_runtime::stress().deopt.map(|it| it.min(u32::MAX.into()) as u32);
        let options = Options { deopt_every, count: logs.counts };
        let helper_address = keelback_gc::helper_address;
        let runtime = Runtime { state: keelback_gc::state(), helper_address };
        // SAFETY: these are the running program's state and helpers, and there is one thread.
        let backend = unsafe { X64::new(control::CALLBACKS, runtime, options) };
        let backend =
            backend.map_err(|error| warn(format_args!("running without the JIT: {error}")));
        Some(Engine {
            jit,
            loaded: jit.loaded(),
            backend: RefCell::new(Box::new(backend.ok()?)),
            optimizer: RefCell::default(),
            loops: RefCell::default(),
            trees: RefCell::default(),
            spares: RefCell::default(),
            replays: RefCell::default(),
            recordings: Cell::new(0),
            profiler: RefCell::default(),
            logs,
        })
    }

    pub fn with_backoff<R>(&self, origin: Origin, action: impl FnOnce(&mut Backoff) -> R) -> R {
        match origin {
            Origin::Entry(target) => action(&mut self.loops.borrow_mut()[target].backoff),
            Origin::Bridge(exit) => action(&mut self.trees.borrow_mut().exit(exit).backoff),
        }
    }

    pub fn params(&self, target: LoopId) -> Params {
        self.jit.params(self.loops.borrow()[target].driver)
    }
}
