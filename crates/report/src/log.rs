//! Reads a log, a line at a time. Sections that hold no records are skipped.

use std::fmt;
use std::io::{self, BufRead};
use std::rc::Rc;

use keelback_profile::{Record, SECTION};
use rustc_hash::FxHashMap;

use crate::op::Op;
use crate::profile::{Abort, Activity, Exit, Profile, Source, Span, Unit};

#[derive(Debug)]
pub enum LogError {
    Unreadable(io::Error),
    /// It has no section of records.
    NoProfile,
    Damaged {
        line: usize,
    },
}

impl fmt::Display for LogError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            LogError::Unreadable(error) => error.fmt(out),
            LogError::NoProfile => write!(out, "it has no `{SECTION}` section"),
            LogError::Damaged { line } => write!(out, "line {line} is damaged"),
        }
    }
}

#[derive(Default)]
struct Reader {
    profile: Profile,
    /// The latest unit of each number.
    numbers: FxHashMap<u32, usize>,
    guest: Option<Rc<str>>,
    /// When the current section started.
    time: u64,
}

pub fn read(mut log: impl BufRead) -> Result<Profile, LogError> {
    let mut reader = Reader::default();
    let (mut bytes, mut is_inside, mut was_inside) = (Vec::new(), false, false);
    for line in 1.. {
        bytes.clear();
        log.read_until(b'\n', &mut bytes).map_err(LogError::Unreadable)?;
        // A program that was killed leaves part of a line.
        let Some(whole) = bytes.strip_suffix(b"\n") else { break };
        if !is_inside && !whole.starts_with(b"[") {
            continue;
        }
        let text = String::from_utf8_lossy(whole);
        let text = text.trim_end_matches('\r');
        if let Some((time, mark)) = stamp(text) {
            (reader.time, reader.profile.end) = (time, reader.profile.end.max(time));
            is_inside = mark.strip_prefix('{') == Some(SECTION);
            was_inside |= is_inside;
        } else if is_inside && !text.is_empty() {
            Record::parse(text).and_then(|it| reader.add(it)).ok_or(LogError::Damaged { line })?;
        }
    }
    reader.profile.count_runs();
    was_inside.then_some(reader.profile).ok_or(LogError::NoProfile)
}

/// The time and the rest of a line that opens or closes a section.
fn stamp(line: &str) -> Option<(u64, &str)> {
    let (time, mark) = line.strip_prefix('[')?.split_once("] ")?;
    Some((u64::from_str_radix(time, 16).ok()?, mark))
}

impl Reader {
    /// `None` if the record refers to something that has not come before it.
    fn add(&mut self, record: Record) -> Option<()> {
        let profile = &mut self.profile;
        match record {
            Record::Source { id, file, line, function } => {
                profile
                    .sources
                    .insert(id, Source { file: file.into(), line, function: function.into() });
            }
            Record::Traced { tracing, compiling } => {
                self.add_span(Activity::Tracing, self.time.saturating_sub(compiling), tracing);
                self.add_span(Activity::Compiling, self.time, compiling);
            }
            Record::Pause { length } => self.add_span(Activity::Collecting, self.time, length),
            Record::Entry { unit, location, bytes } => self.add_unit(unit, None, &location, bytes),
            Record::Bridge { unit, parent, guard, location, bytes } => {
                let (index, place) = (profile.units.len(), self.guard(parent, guard)?);
                self.exit(parent, guard)?.bridge = Some(index);
                self.profile.units[place.0].bridges.push(index);
                self.add_unit(unit, Some(place), &location, bytes);
            }
            Record::Stored { field } => _ = profile.stored.insert(field.into()),
            Record::Guest { location } => self.guest = Some(location.into()),
            Record::Op { text, source, note, other, field } => {
                let op = Op {
                    text: text.into(),
                    source,
                    note,
                    other,
                    field: field.into(),
                    guest: self.guest.clone(),
                    runs: 0,
                };
                let unit = profile.units.last_mut()?;
                unit.guards.extend(op.is_guard().then_some(unit.ops.len()));
                unit.ops.push(op);
            }
            Record::Abort { reason, location, length, source } => {
                profile.aborts.push(Abort {
                    reason: reason.into(),
                    location: location.into(),
                    length,
                    source,
                });
            }
            Record::Counts { unit, entered, turns } => {
                let unit = &mut profile.units[*self.numbers.get(&unit)?];
                (unit.entered, unit.turns, profile.has_counts) = (entered, turns, true);
            }
            Record::Failures { unit, guard, count } => self.exit(unit, guard)?.failures = count,
            Record::Value { unit, guard, bits } => self.exit(unit, guard)?.values.push(bits),
        }
        Some(())
    }

    fn add_span(&mut self, activity: Activity, end: u64, length: u64) {
        self.profile.spans.push(Span { activity, end, length });
    }

    fn add_unit(
        &mut self,
        number: u32,
        parent: Option<(usize, usize)>,
        location: &str,
        bytes: u32,
    ) {
        self.numbers.insert(number, self.profile.units.len());
        self.profile.units.push(Unit {
            number,
            parent,
            location: location.into(),
            bytes,
            ..Unit::default()
        });
        self.guest = None;
    }

    fn guard(&self, unit: u32, guard: u32) -> Option<(usize, usize)> {
        let unit = *self.numbers.get(&unit)?;
        Some((unit, *self.profile.units[unit].guards.get(guard as usize)?))
    }

    fn exit(&mut self, unit: u32, guard: u32) -> Option<&mut Exit> {
        let (unit, op) = self.guard(unit, guard)?;
        Some(self.profile.units[unit].exits.entry(op).or_default())
    }
}
