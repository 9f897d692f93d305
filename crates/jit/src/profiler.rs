//! Writes the records from which `keelback trace` explains what the JIT did.

use std::fmt::Write;
use std::time::Duration;

use keelback_profile::{Note, Record, SECTION};
use keelback_runtime::{log, source_frames};
use keelback_trace::{EntityRef, ExitId, FieldId, Op, Origin, UnitId, Val};
use keelback_traceopt::{Optimized, Provenance};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::recorder::Recorder;
use crate::report::Abort;
use crate::state::Engine;

/// The most values that are noted of one promotion.
const MAX_VALUES: usize = 1000;

#[derive(Clone, Copy, Default)]
pub struct Site {
    /// The innermost position that has a line of source.
    pub position: u32,
    /// The attribute that holds the list on which the operation works.
    pub holder: Option<FieldId>,
}

/// Where the operations of a recording come from.
#[derive(Default)]
pub struct Sites {
    pub of_ops: Vec<Site>,
    /// That of the operations past those.
    pub current: Site,
    /// The attribute through which each object was last reached. It is out of date for an object
    /// that has moved, which costs only some advice.
    pub holders: FxHashMap<u64, FieldId>,
    /// The slot into which such an object is being loaded.
    pub loading: Option<(usize, FieldId)>,
}

#[derive(Default)]
pub struct Profiler {
    written_sources: FxHashSet<u32>,
    written_stores: FxHashSet<(FieldId, &'static str)>,
    /// For each unit's guards, how often they failed and with which promoted values.
    failures: FxHashMap<UnitId, FxHashMap<u32, (u64, FxHashSet<u64>)>>,
}

/// One section of the log, in the making.
struct Section<'a> {
    text: String,
    profiler: &'a mut Profiler,
}

impl Section<'_> {
    fn add(&mut self, record: Record) {
        let _ = writeln!(self.text, "{record}");
    }

    fn source(&mut self, id: u32) -> u32 {
        let Some(frame) = source_frames(id).next() else { return 0 };
        if self.profiler.written_sources.insert(id) {
            let (file, function) = (frame.file.into(), frame.function.into());
            self.add(Record::Source { id, file, line: frame.line, function });
        }
        id
    }
}

impl Sites {
    fn of(&self, index: u32) -> Site {
        self.of_ops.get(index as usize).copied().unwrap_or(self.current)
    }
}

fn nanoseconds(time: Duration) -> u64 {
    time.as_nanos() as u64
}

pub fn log_pause(length: Duration) {
    log::section(SECTION, || Record::Pause { length: nanoseconds(length) });
}

impl Engine {
    fn profile(&self, write: impl FnOnce(&mut Section)) {
        if self.logs.profile {
            let profiler = &mut *self.profiler.borrow_mut();
            let mut section = Section { text: String::new(), profiler };
            write(&mut section);
            log::section(SECTION, || section.text);
        }
    }

    pub fn profile_recording(&self, tracing: Duration, compiling: Duration) {
        let [tracing, compiling] = [tracing, compiling].map(nanoseconds);
        self.profile(|section| section.add(Record::Traced { tracing, compiling }));
    }

    /// It can collect.
    pub fn profile_abort(&self, recorder: &Recorder, reason: Abort) {
        let Some(location) = self.profiled_location(recorder) else { return };
        self.profile(|section| {
            let (reason, length) = (reason.name().into(), recorder.length() as u32);
            let source = section.source(recorder.sites.current.position);
            section.add(Record::Abort { reason, location: location.into(), length, source });
        });
    }

    /// It can collect.
    pub fn profile_unit(
        &self,
        recorder: &Recorder,
        optimized: &Optimized,
        id: UnitId,
        size: usize,
    ) {
        let Some(location) = self.profiled_location(recorder) else { return };
        let (unit, location, bytes) = (id.as_u32(), location.into(), size as u32);
        self.profile(|section| {
            section.add(match recorder.origin {
                Origin::Entry(_) => Record::Entry { unit, location, bytes },
                Origin::Bridge(exit) => {
                    let (parent, guard) = (exit.unit.as_u32(), exit.snapshot.as_u32());
                    Record::Bridge { unit, parent, guard, location, bytes }
                }
            });
            self.add_stores(recorder, section);
            let mut shown = 0;
            for (index, &provenance) in optimized.provenance.iter().enumerate() {
                let remarks = &recorder.remarks;
                let passed = remarks.partition_point(|it| it.0 <= provenance.placed as usize);
                if passed != std::mem::replace(&mut shown, passed) && passed != 0 {
                    section.add(Record::Guest { location: remarks[passed - 1].1.as_str().into() });
                }
                let text = optimized.trace.display_inst(&self.loaded.program, index).to_string();
                let (note, other, field) =
                    self.note(optimized.trace.insts[index].op, provenance, &recorder.sites);
                let source = section.source(recorder.sites.of(provenance.made).position);
                let other = section.source(other);
                section.add(Record::Op {
                    text: text.into(),
                    source,
                    note,
                    other,
                    field: field.into(),
                });
            }
        });
    }

    fn add_stores(&self, recorder: &Recorder, section: &mut Section) {
        let trace = &recorder.trace;
        for (index, inst) in trace.insts.iter().enumerate() {
            let is_made = |object: Val| {
                !object.is_constant() && matches!(trace.insts[object.index()].op, Op::New(_))
            };
            let (field, suffix) = match (inst.op, recorder.sites.of(index as u32).holder) {
                (Op::SetField(_) | Op::SetItem(_) | Op::FillItems(_), Some(holder))
                    if !self.is_attribute(inst.op) =>
                {
                    (holder, "[*]")
                }
                (Op::SetField(field), _) if !is_made(trace.values(inst.args)[0]) => (field, ""),
                _ => continue,
            };
            if section.profiler.written_stores.insert((field, suffix)) {
                section.add(Record::Stored { field: (self.field_name(field) + suffix).into() });
            }
        }
    }

    fn is_attribute(&self, store: Op) -> bool {
        matches!(store, Op::SetField(field) if self.loaded.field_traits[field].stored_at != 0)
    }

    fn field_name(&self, field: FieldId) -> String {
        let program = &self.loaded.program;
        format!(
            "{}.{}",
            program.types[program.fields[field].owner].name, program.fields[field].name
        )
    }

    fn profiled_location(&self, recorder: &Recorder) -> Option<String> {
        self.logs.profile.then(|| self.location_of_loop(recorder.target))
    }

    /// A note, its position and the field that it is about.
    fn note(&self, op: Op, provenance: Provenance, sites: &Sites) -> (Note, u32, String) {
        let (program, traits) = (&self.loaded.program, &self.loaded.field_traits);
        let about = |note, field| (note, traits[field].stored_at, self.field_name(field));
        match (op, sites.of(provenance.made).holder) {
            (Op::Call(call), _) if self.loaded.loops_at[call] != 0 => {
                (Note::HasLoop, self.loaded.loops_at[call], String::new())
            }
            (Op::New(_) | Op::NewArray(_), _) if provenance.was_virtual => {
                (Note::Escapes, sites.of(provenance.placed).position, String::new())
            }
            (Op::GetField(field), _) if traits[field].stored_at != 0 => {
                let has_hint = program.fields[field].immutable || traits[field].quasi_immutable;
                match (has_hint, traits[field].set_once) {
                    (true, _) => (Note::Nothing, 0, String::new()),
                    (false, true) => about(Note::SetOnce, field),
                    (false, false) => about(Note::Mutable, field),
                }
            }
            (Op::GetItem(_), Some(field)) if !traits[field].immutable_items => {
                about(Note::Item, field)
            }
            _ => (Note::Nothing, 0, String::new()),
        }
    }

    #[cold]
    pub fn profile_failure(&self, exit: ExitId, values: &[u64]) {
        let failures = &mut self.profiler.borrow_mut().failures;
        let (count, seen) =
            failures.entry(exit.unit).or_default().entry(exit.snapshot.as_u32()).or_default();
        *count += 1;
        let promoted = self.optimizer.borrow().promoted(exit).filter(|_| seen.len() < MAX_VALUES);
        seen.extend(promoted.map(|index| values[index]));
    }

    /// Called once for each unit: when it is freed, or else when the program ends.
    pub fn profile_counts(&self, id: UnitId) {
        self.profile(|section| {
            let [entered, turns] = self.backend.borrow().counts(id).unwrap_or_default();
            let unit = id.index() as u32;
            section.add(Record::Counts { unit, entered, turns });
            for (guard, (count, seen)) in section.profiler.failures.remove(&id).unwrap_or_default()
            {
                section.add(Record::Failures { unit, guard, count });
                seen.into_iter().for_each(|bits| section.add(Record::Value { unit, guard, bits }));
            }
        });
    }
}
