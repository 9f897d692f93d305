//! Source tracebacks, from return addresses and the program's table of positions.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::OnceLock;

use keelback_abi::program::{Name, Program, Site};
use keelback_abi::state::TRAIL_CAPACITY;

use crate::{program, stack};

/// How many frames are shown at each end of a long traceback.
const KEPT_AT_EACH_END: usize = 50;
/// How often a frame is shown in a row before its repeats are only counted.
const REPEATS_SHOWN: usize = 3;

/// Given a return address outside the program's compiled code and the frame pointer of the code
/// there, adds the positions that the frame stands for, if it knows any, outermost first.
pub type FrameDescriber = fn(return_address: usize, frame_pointer: usize, &mut Vec<u32>);

static DESCRIBER: OnceLock<FrameDescriber> = OnceLock::new();

/// Lets frames that the JIT owns appear in tracebacks. The first call decides.
pub fn set_frame_describer(describer: FrameDescriber) {
    DESCRIBER.get_or_init(|| describer);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceFrame {
    pub file: &'static str,
    pub function: &'static str,
    pub line: u32,
}

/// The frames of a position and of the calls that it was inlined at, innermost first, without
/// those that have no source.
pub fn source_frames(mut position: u32) -> impl Iterator<Item = SourceFrame> {
    let frames = std::iter::from_fn(move || {
        let program = program().filter(|_| position != 0)?;
        let entry = program.positions.get().get(position as usize)?;
        position = entry.inlined_at;
        let (file, function) = (text(program, entry.file), text(program, entry.function));
        Some(SourceFrame { file, function, line: entry.line })
    });
    frames.filter(|frame| frame.line != 0)
}

pub(crate) fn text(program: &'static Program, name: Name) -> &'static str {
    let bytes = &program.names.get()[name.start as usize..][..name.length as usize];
    str::from_utf8(bytes).unwrap_or_default()
}

enum Entry {
    Frame { frame: SourceFrame, times: usize },
    Omitted(usize),
}

/// Built from the innermost frame outwards, in bounded memory however deep the stack is.
#[derive(Default)]
pub(crate) struct Traceback {
    inner: Vec<Entry>,
    omitted: usize,
    outer: VecDeque<Entry>,
}

impl Traceback {
    pub fn add(&mut self, position: u32) {
        source_frames(position).for_each(|frame| self.add_frame(frame));
    }

    fn add_frame(&mut self, new: SourceFrame) {
        match self.outer.back_mut().or(self.inner.last_mut()) {
            Some(Entry::Frame { frame, times }) if *frame == new => *times += 1,
            _ => self.push(Entry::Frame { frame: new, times: 1 }),
        }
    }

    fn push(&mut self, entry: Entry) {
        if self.inner.len() < KEPT_AT_EACH_END {
            return self.inner.push(entry);
        }
        self.outer.push_back(entry);
        if self.outer.len() > KEPT_AT_EACH_END
            && let Some(Entry::Frame { times, .. } | Entry::Omitted(times)) = self.outer.pop_front()
        {
            self.omitted += times;
        }
    }

    /// Adds where the latest exception was raised and the calls that it has come out of.
    pub fn add_path_of_exception(&mut self) {
        // SAFETY: the program is not running, so nothing writes the state.
        let state = unsafe { &*keelback_gc::state() };
        self.add(state.raised_at);
        let length = state.trail_length as usize;
        let lost = length.saturating_sub(TRAIL_CAPACITY);
        if lost != 0 {
            self.push(Entry::Omitted(lost));
        }
        (lost..length).for_each(|index| self.add(state.trail[index % TRAIL_CAPACITY]));
    }

    pub fn add_stack(&mut self) {
        let Some(program) = program() else { return };
        let code = program.code.get().as_ptr_range();
        let mut sites = SiteFinder { sites: program.sites.get(), known: Default::default() };
        let mut positions = Vec::new();
        stack::walk(|frame| {
            // A call that never returns may be the very last instruction.
            if code.contains(&(frame.return_address as *const u8).wrapping_sub(1)) {
                self.add(sites.position(frame.return_address));
            } else if let Some(describe) = DESCRIBER.get() {
                describe(frame.return_address, frame.pointer, &mut positions);
                positions.drain(..).rev().for_each(|position| self.add(position));
            }
        });
    }
}

/// A stack has few distinct return addresses, so the table is searched and never sorted.
struct SiteFinder {
    sites: &'static [Site],
    known: BTreeMap<usize, u32>,
}

impl SiteFinder {
    fn position(&mut self, return_address: usize) -> u32 {
        let address = |site: &Site| (&raw const *site).addr().wrapping_add_signed(site.offset as _);
        let distance = |site: &&Site| address(site).wrapping_sub(return_address);
        let search = || self.sites.iter().min_by_key(distance).map_or(0, |site| site.position);
        *self.known.entry(return_address).or_insert_with(search)
    }
}

impl fmt::Display for Traceback {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.inner.is_empty() {
            return Ok(());
        }
        writeln!(out, "Traceback (most recent call last):")?;
        let omitted = (self.omitted != 0).then_some(Entry::Omitted(self.omitted));
        let entries = self.inner.iter().chain(&omitted).chain(&self.outer);
        entries.rev().try_for_each(|entry| entry.fmt(out))
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (SourceFrame { file, function, line }, times) = match *self {
            Entry::Frame { frame, times } => (frame, times),
            Entry::Omitted(count) => return writeln!(out, "  [{count} frames omitted]"),
        };
        let source = source_line(file, line);
        for _ in 0..times.min(REPEATS_SHOWN) {
            writeln!(out, "  File \"{file}\", line {line}, in {function}")?;
            if let Some(source) = &source {
                writeln!(out, "    {source}")?;
            }
        }
        if times > REPEATS_SHOWN {
            writeln!(out, "  [Previous line repeated {} more times]", times - REPEATS_SHOWN)?;
        }
        Ok(())
    }
}

/// Like Python, this shows the line if the file is still there.
fn source_line(file: &str, line: u32) -> Option<String> {
    // A pipe or a device could block.
    let file = Some(Path::new(file)).filter(|path| path.is_file())?;
    let reader = BufReader::new(File::open(file).ok()?);
    let bytes = reader.split(b'\n').nth(line as usize - 1)?.ok()?;
    let text = String::from_utf8_lossy(&bytes);
    Some(text.trim_start_matches('\u{feff}').trim().to_owned())
}
