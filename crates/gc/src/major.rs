//! The major collection: when it runs, and marking. Each step follows a minor collection.

use std::time::Instant;

use keelback_abi::heap::flags;
use keelback_abi::object::WORD;

use crate::heap::Heap;
use crate::types::{item_offsets, size_of_object};
use crate::{Event, Ref, Settings, Types};

const BOTH_MARKS: u32 = flags::MARK_EVEN | flags::MARK_ODD;
/// Long arrays are marked this many items at a time.
const SLICE: usize = 1024;
/// Sweeping a byte is about this many times cheaper than marking one.
const SWEEP_SPEED: usize = 4;
/// Under stress, steps are so short that the program runs between many of them.
const STRESS_STEP: usize = 2 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Idle,
    Marking,
    Sweeping,
}

/// The sizes that decide when to collect and how much to do in a step.
pub(crate) struct Pace {
    pub old_size: usize,
    /// What was added since the last step.
    pub debt: usize,
    size_before_sweep: usize,
    threshold: usize,
}

impl Pace {
    pub fn new(settings: &Settings) -> Pace {
        Pace { old_size: 0, debt: 0, size_before_sweep: 0, threshold: settings.min_heap }
    }

    pub fn grow(&mut self, bytes: usize) {
        self.old_size += bytes;
        self.debt += bytes;
    }

    fn finish_cycle(&mut self, survived: usize, settings: &Settings) {
        self.old_size = self.old_size - self.size_before_sweep + survived;
        self.threshold = ((survived as f64 * settings.major_collect) as usize)
            .min(survived.saturating_add(settings.max_delta))
            .min((self.threshold as f64 * settings.growth) as usize)
            .max(settings.min_heap);
    }
}

pub(crate) struct Marker {
    /// The mark of the objects that the latest marking has reached.
    pub mark: u32,
    /// Reached but not scanned.
    pub grey: Vec<Ref>,
    /// Arrays that are scanned up to an index.
    pub partly_scanned: Vec<(Ref, usize)>,
}

impl Marker {
    pub fn new() -> Marker {
        Marker { mark: flags::MARK_EVEN, grey: Vec::new(), partly_scanned: Vec::new() }
    }

    /// Marks an object that is not young, and says whether it was unmarked.
    #[inline]
    pub fn try_mark(&self, object: Ref) -> bool {
        let unmarked = !object.is_null() && !object.has(self.mark);
        if unmarked {
            object.change_flags(|bits| bits ^ BOTH_MARKS);
        }
        unmarked
    }

    #[inline]
    pub fn reach(&mut self, object: Ref) {
        if self.try_mark(object) {
            self.grey.push(object);
        }
    }

    /// Scans while the budget lasts, and says whether nothing is left to scan.
    fn scan(&mut self, types: Types, budget: &mut usize) -> bool {
        while *budget != 0 {
            let work = if let Some(object) = self.grey.pop() {
                self.scan_object(types, object)
            } else if let Some((array, start)) = self.partly_scanned.pop() {
                self.scan_slice(array, start)
            } else {
                return true;
            };
            *budget = budget.saturating_sub(work);
        }
        false
    }

    #[inline]
    fn scan_object(&mut self, types: Types, object: Ref) -> usize {
        let info = types.of(object);
        if info.items_are_refs {
            return self.scan_slice(object, 0);
        }
        types.each_ref(object, |offset| self.reach(object.read(offset)));
        size_of_object(info, object).min(SLICE)
    }

    fn scan_slice(&mut self, array: Ref, start: usize) -> usize {
        let end = array.raw_length().min(start + SLICE);
        if end != array.raw_length() {
            self.partly_scanned.push((array, end));
        }
        item_offsets(start..end).for_each(|offset| self.reach(array.read(offset)));
        (end - start + 2) * WORD
    }
}

impl Heap {
    /// A minor collection, and a step of the major one if that is due.
    pub fn collect_some(&mut self) {
        self.collect_young();
        let debt = std::mem::take(&mut self.pace.debt);
        let stressed = self.settings.stress_interval.is_some();
        let due = self.phase != Phase::Idle || self.pace.old_size > self.pace.threshold;
        if self.enabled && (due || stressed) {
            let step = if stressed { STRESS_STEP } else { self.settings.increment_step };
            self.step(step.saturating_add(debt).max(1));
        } else {
            self.small.release_spare_pages(self.pace.threshold);
        }
        self.make_room_under_limit(0);
    }

    pub fn collect_all(&mut self) {
        self.collect_young();
        // A collection that is under way has marked objects that have died since.
        self.finish_collection();
        self.step(usize::MAX);
        self.finish_collection();
        self.pace.debt = 0;
    }

    fn finish_collection(&mut self) {
        while self.phase != Phase::Idle {
            self.step(usize::MAX);
        }
    }

    /// Stops the program unless the heap can grow by `size` bytes within its limit.
    pub fn make_room_under_limit(&mut self, size: usize) {
        let too_big =
            |heap: &Heap| heap.pace.old_size.saturating_add(size) > heap.settings.max_heap;
        if too_big(self) {
            self.collect_all();
            if too_big(self) {
                (self.hooks.out_of_memory)();
            }
        }
    }

    pub fn add_pressure(&mut self, bytes: usize) {
        self.pace.threshold = self.pace.threshold.saturating_sub(bytes);
        self.pace.debt = self.pace.debt.saturating_add(bytes.min(self.nursery.size()));
    }

    fn step(&mut self, budget: usize) {
        let started = Instant::now();
        let phase = if self.phase == Phase::Sweeping { "sweeping" } else { "marking" };
        match self.phase {
            Phase::Idle => {
                self.marker.mark ^= BOTH_MARKS;
                self.marker.grey.extend(&self.roots.written_prebuilt);
                self.phase = Phase::Marking;
                self.mark(budget);
            }
            Phase::Marking => self.mark(budget),
            Phase::Sweeping => self.sweep(budget.saturating_mul(SWEEP_SPEED)),
        }
        let time = started.elapsed();
        self.totals.time += time;
        if let Some(observe) = self.hooks.observe {
            observe(Event::MajorStep { phase, time });
        }
        if self.settings.verify {
            self.verify();
        }
    }

    fn mark(&mut self, mut budget: usize) {
        if !self.marker.scan(self.types, &mut budget) {
            return;
        }
        self.roots.walker().walk(false, &mut |root| self.marker.reach(*root));
        self.finalizers.pending.iter().for_each(|&object| self.marker.reach(object));
        if !self.marker.scan(self.types, &mut budget) {
            return;
        }
        let mark = self.marker.mark;
        // Weak references are cleared first, so that no finalizer brings their targets back.
        for weak in self.old_weak_refs.iter().filter(|weak| !weak.link().has(mark)) {
            weak.set_link(Ref::NULL);
        }
        self.finalizers.queue_the_unreached(&self.marker, self.types);
        self.old_weak_refs.retain(|weak| weak.has(mark) && !weak.link().is_null());
        self.small.start_sweep(mark);
        self.large.start_sweep();
        self.pace.size_before_sweep = self.pace.old_size;
        self.phase = Phase::Sweeping;
    }

    fn sweep(&mut self, budget: usize) {
        if !(self.large.sweep(self.marker.mark, budget) && self.small.sweep(budget)) {
            return;
        }
        let survived = self.small.survived + self.large.survived;
        self.pace.finish_cycle(survived, &self.settings);
        self.phase = Phase::Idle;
        self.totals.major_collections += 1;
        if let Some(observe) = self.hooks.observe {
            observe(Event::MajorDone { survived, next_threshold: self.pace.threshold });
        }
    }
}
