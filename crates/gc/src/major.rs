//! The phases of the major collection. Each step follows a minor collection.

use std::time::Instant;

use crate::heap::Heap;
use crate::marking::Effort;
use crate::{Event, Ref};

/// Sweeping a byte is about this many times cheaper than marking one.
const SWEEP_SPEED: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Idle,
    Marking,
    Sweeping,
}

impl Heap {
    /// A minor collection, and a step of the major one if that is due.
    pub fn collect_some(&mut self) {
        self.collect_young();
        let budget = self.pace.take_budget(&self.settings);
        if self.enabled && (self.phase != Phase::Idle || self.pace.is_due(&self.settings)) {
            self.step(budget);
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
                self.pace.start_marking();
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

    fn mark(&mut self, budget: usize) {
        let mut effort = Effort { budget, scanned: 0 };
        let is_done = self.marker.scan(self.types, &mut effort) && {
            self.roots.walker().walk(false, &mut |root| self.marker.reach(*root));
            self.finalizers.pending.iter().for_each(|&object| self.marker.reach(object));
            self.marker.scan(self.types, &mut effort)
        };
        self.pace.last_marked = Some(effort.scanned);
        if is_done {
            self.start_sweep();
        }
    }

    fn start_sweep(&mut self) {
        let mark = self.marker.mark;
        // Weak references are cleared first, so that no finalizer brings their targets back.
        for weak in self.old_weak_refs.iter().filter(|weak| !weak.link().has(mark)) {
            weak.set_link(Ref::NULL);
        }
        self.finalizers.queue_the_unreached(&self.marker, self.types);
        self.old_weak_refs.retain(|weak| weak.has(mark) && !weak.link().is_null());
        self.small.start_sweep(mark);
        self.large.start_sweep();
        self.pace.start_sweep();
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
