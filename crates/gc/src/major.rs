//! The major collection: when it runs, and its phases. Each step follows a minor collection.

use std::time::Instant;

use crate::heap::Heap;
use crate::{Event, Ref, Settings};

/// A step marks this many bytes for each that was promoted, which bounds the growth meanwhile.
const MARK_SPEED: usize = 2;
/// Sweeping a byte is about this many times cheaper than marking one.
const SWEEP_SPEED: usize = 4;
/// Large arrays reach the old space early, and most die young. Once they have taken this many times
/// all else, a collection is cheap, and lets their memory be used again while it is in the cache.
const LARGE_GARBAGE_RATIO: usize = 8;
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
    /// The part of the old size that large objects have added since marking last started.
    pub new_large: usize,
    size_before_marking: usize,
    size_before_sweep: usize,
    threshold: usize,
}

impl Pace {
    pub fn new(settings: &Settings) -> Pace {
        Pace {
            old_size: 0,
            debt: 0,
            new_large: 0,
            size_before_marking: 0,
            size_before_sweep: 0,
            threshold: settings.min_heap,
        }
    }

    pub fn grow(&mut self, bytes: usize) {
        self.old_size += bytes;
        self.debt += bytes;
    }

    fn is_due(&self, settings: &Settings) -> bool {
        let rest = self.old_size.saturating_sub(self.new_large);
        self.old_size > self.threshold
            || self.new_large
                > settings.min_large_heap.max(rest.saturating_mul(LARGE_GARBAGE_RATIO))
    }

    fn finish_cycle(&mut self, survived: usize, settings: &Settings) {
        self.old_size = self.old_size - self.size_before_sweep + survived;
        // What was promoted during marking survives whether or not it is live.
        let survived = survived.saturating_sub(self.size_before_sweep - self.size_before_marking);
        self.threshold = ((survived as f64 * settings.major_collect) as usize)
            .min(survived.saturating_add(settings.max_delta))
            .min((self.threshold as f64 * settings.growth) as usize)
            .max(settings.min_heap);
    }
}

impl Heap {
    /// A minor collection, and a step of the major one if that is due.
    pub fn collect_some(&mut self) {
        self.collect_young();
        let debt = std::mem::take(&mut self.pace.debt);
        let stressed = self.settings.stress_interval.is_some();
        let due = self.phase != Phase::Idle || self.pace.is_due(&self.settings);
        if self.enabled && (due || stressed) {
            let step = if stressed { STRESS_STEP } else { self.settings.increment_step };
            self.step(step.saturating_add(debt.saturating_mul(MARK_SPEED)).max(1));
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
                self.marker.start(&self.roots.written_prebuilt);
                (self.pace.size_before_marking, self.pace.new_large) = (self.pace.old_size, 0);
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
