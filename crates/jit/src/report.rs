//! What the JIT writes to `PYPYLOG`.

use std::fmt::{self, Write};
use std::time::Duration;

use keelback_runtime::log;
use keelback_trace::{LoopId, Origin, Trace, UnitId};
use keelback_traceopt::Optimized;

use crate::call::call;
use crate::heap;
use crate::perf_map::PerfMap;
use crate::recorder::Recorder;
use crate::slot::{Slot, bits_of};
use crate::state::{Engine, jit};

/// Why a recording gave no code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    TooLong,
    /// It went round a loop that has no code, which is traced first.
    InnerLoop,
    /// It followed turns of an inner loop that proved long, and is better called.
    LongLoop,
    /// It began inside a call that its tree should not have followed, which is traced anew.
    Duplication,
    /// It began at the head of a loop on that loop's last turn.
    LeftLoop,
    /// It showed that its loop was traced on an unusual turn, and the loop is traced anew.
    UnusualTurn,
    /// An elidable function has changed its mind.
    Unsettled,
    Invalidated,
    Contradiction,
    NoRoom,
}

impl Abort {
    pub fn name(self) -> &'static str {
        Abort::NAMES[self as usize]
    }

    const NAMES: [&str; 10] = [
        "trace too long",
        "inner loop first",
        "long inner loop",
        "tail duplication",
        "left the loop",
        "unusual turn",
        "unsettled",
        "force quasi-immut",
        "bad loop",
        "compiling",
    ];
}

/// The sections that cost something to prepare for.
pub struct Logs {
    pub recorded: bool,
    pub counts: bool,
    pub profile: bool,
    perf_map: Option<PerfMap>,
}

impl Logs {
    pub fn wanted() -> Logs {
        let profile = log::enabled(keelback_profile::SECTION);
        Logs {
            recorded: profile || log::enabled("jit-log-noopt"),
            counts: profile || log::enabled("jit-backend-counts"),
            profile,
            perf_map: PerfMap::if_wanted(),
        }
    }
}

#[derive(Default)]
pub struct Statistics {
    recordings: u64,
    /// Without the calls that the program made meanwhile.
    tracing: Duration,
    optimizing: Duration,
    assembling: Duration,
    /// Operations, and the guards among them.
    recorded: [usize; 2],
    kept: [usize; 2],
    virtuals_forced: usize,
    aborts: [u64; Abort::NAMES.len()],
    pub guard_failures: u64,
    pub invalidated: u64,
    code_size: usize,
    /// Entries, then bridges.
    compiled: [u64; 2],
    pub freed: [u64; 2],
}

fn add_sizes(sizes: &mut [usize; 2], trace: &Trace) {
    sizes[0] += trace.insts.len();
    sizes[1] += trace.insts.iter().filter(|inst| inst.op.is_guard()).count();
}

impl Statistics {
    pub fn add_recording(&mut self, trace: &Trace, time: Duration) {
        self.recordings += 1;
        self.tracing += time;
        add_sizes(&mut self.recorded, trace);
    }

    /// The times are those of the optimiser and of the back end.
    pub fn add_unit(
        &mut self,
        origin: Origin,
        unit: &Optimized,
        size: usize,
        times: [Duration; 2],
    ) {
        self.compiled[usize::from(matches!(origin, Origin::Bridge(_)))] += 1;
        add_sizes(&mut self.kept, &unit.trace);
        self.virtuals_forced += unit.virtuals_forced;
        self.code_size += size;
        self.optimizing += times[0];
        self.assembling += times[1];
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let units = self.compiled[0] + self.compiled[1];
        for (name, count, time) in [
            ("Tracing:", self.recordings, self.tracing),
            ("Optimizing:", units, self.optimizing),
            ("Backend:", units, self.assembling),
        ] {
            writeln!(out, "{name:<12}\t{count}\t{:.6}", time.as_secs_f64())?;
        }
        let mut line = |name: &str, value: &dyn fmt::Display| writeln!(out, "{name:<26}\t{value}");
        line("recorded ops:", &self.recorded[0])?;
        line("guards:", &self.recorded[1])?;
        line("opt ops:", &self.kept[0])?;
        line("opt guards:", &self.kept[1])?;
        line("forcings:", &self.virtuals_forced)?;
        for (name, count) in Abort::NAMES.iter().zip(&self.aborts) {
            line(&format!("abort: {name}:"), count)?;
        }
        line("guard failures:", &self.guard_failures)?;
        line("invalidations:", &self.invalidated)?;
        line("code bytes:", &self.code_size)?;
        line("Total # of loops:", &self.compiled[0])?;
        line("Total # of bridges:", &self.compiled[1])?;
        line("Freed # of loops:", &self.freed[0])?;
        line("Freed # of bridges:", &self.freed[1])
    }
}

pub fn at_exit() {
    let jit = jit();
    if let Some(engine) = jit.started_engine() {
        log::section("jit-backend-counts", || engine.counts());
        let trees = engine.trees.borrow();
        trees.iter().filter(|it| !it.1.is_stub).for_each(|(unit, _)| engine.profile_counts(unit));
    }
    // Even with no records, it says how long the program ran.
    log::section(keelback_profile::SECTION, String::new);
    log::section("jit-summary", || jit.statistics.borrow().to_string());
}

impl Engine {
    /// Where some greens are in the interpreted program. It can collect.
    pub fn location(&self, driver: u32, greens: &[Slot]) -> String {
        let (portal, greens) = (self.loaded.portal(driver), bits_of(greens));
        let describe = |id| call(&self.loaded.program.calls[id], &greens);
        match portal.get_printable_location.map(describe) {
            Some(outcome) if outcome.exception == 0 => heap::string(outcome.result),
            _ => format!("{} {greens:?}", portal.name),
        }
    }

    /// It can collect.
    pub fn location_of_loop(&self, target: LoopId) -> String {
        let (driver, greens) = {
            let entry = &self.loops.borrow()[target];
            (entry.driver, entry.greens.clone())
        };
        self.location(driver, &greens)
    }

    /// It can collect.
    fn describe(&self, origin: Origin, target: LoopId) -> String {
        let location = self.location_of_loop(target);
        match origin {
            Origin::Entry(_) => format!("entry of {target} ({location})"),
            Origin::Bridge(exit) => {
                format!("bridge from {} {} in {target} ({location})", exit.unit, exit.snapshot)
            }
        }
    }

    /// It can collect, and leaves the recorder's references stale.
    pub fn log_unit(&self, recorder: &Recorder, optimized: &Trace, unit: UnitId) {
        let program = &self.loaded.program;
        let kind = if matches!(recorder.origin, Origin::Entry(_)) { "loop" } else { "bridge" };
        let heading = |trace: &Trace| {
            let origin = self.describe(recorder.origin, recorder.target);
            format!("# {unit}: {origin} with {} ops\n", trace.insts.len())
        };
        if let Some(map) = &self.logs.perf_map {
            let name = format!("{unit}: {}", self.describe(recorder.origin, recorder.target));
            map.add(self.backend.borrow().code(unit), &name);
        }
        log::section("jit-log-noopt", || {
            let (mut text, mut remarks) =
                (heading(&recorder.trace), recorder.remarks.iter().peekable());
            for index in 0..recorder.trace.insts.len() {
                while let Some((_, remark)) = remarks.next_if(|remark| remark.0 <= index) {
                    let _ = writeln!(text, "# {remark}");
                }
                let _ = writeln!(text, "{}", recorder.trace.display_inst(program, index));
            }
            text
        });
        let section = format!("jit-log-opt-{kind}");
        log::section(&section, || format!("{}{}", heading(optimized), optimized.display(program)));
    }

    /// It can collect.
    pub fn log_abort(&self, recorder: &Recorder, reason: Abort) {
        self.jit.statistics.borrow_mut().aborts[reason as usize] += 1;
        self.profile_abort(recorder, reason);
        log::section("jit-abort", || {
            let origin = self.describe(recorder.origin, recorder.target);
            let (reason, length) = (reason.name(), recorder.trace.insts.len());
            format!("{reason}: {origin} after {length} ops")
        });
    }

    fn counts(&self) -> String {
        let mut text = String::new();
        for (id, unit) in self.trees.borrow().iter().filter(|it| !it.1.is_stub) {
            let [entered, turns] = self.backend.borrow().counts(id).unwrap_or_default();
            let kind = if unit.tree == id { "entry" } else { "bridge" };
            let _ = writeln!(text, "{kind} {id}: entered {entered}, label {turns}");
        }
        text
    }
}
