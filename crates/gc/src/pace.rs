//! When the old space is collected, how much a step does, and how much one pause may promote.

use crate::Settings;

/// From this size of the old space, short pauses matter more than speed.
pub(crate) const LARGE_HEAP: usize = 64 << 20;
/// Beside a large heap, about this much is promoted in one pause.
const MOST_PROMOTED: usize = 512 << 10;
/// A step marks this many bytes for each that was promoted, which bounds the growth meanwhile.
const MARK_SPEED: usize = 2;
/// Large arrays reach the old space early, and most die young. Once they have taken this many times
/// all else, a collection is cheap, and lets their memory be used again while it is in the cache.
const LARGE_GARBAGE_RATIO: usize = 8;
/// Under stress, steps are so short that the program runs between many of them.
const STRESS_STEP: usize = 2 << 10;

/// Sizes are in bytes.
#[derive(Default)]
pub(crate) struct Pace {
    pub old_size: usize,
    /// What was added since the last step.
    pub debt: usize,
    /// The part of the old size that large objects have added since marking last started.
    pub new_large: usize,
    /// What the last step scanned, while marking is under way.
    pub last_marked: Option<usize>,
    pub threshold: usize,
    size_before_marking: usize,
    size_before_sweep: usize,
}

impl Pace {
    pub fn new(settings: &Settings) -> Pace {
        Pace { threshold: settings.min_heap, ..Pace::default() }
    }

    pub fn grow(&mut self, bytes: usize) {
        self.old_size += bytes;
        self.debt += bytes;
    }

    pub fn is_due(&self, settings: &Settings) -> bool {
        let rest = self.old_size.saturating_sub(self.new_large);
        let most_new_large = settings.min_large_heap.max(rest.saturating_mul(LARGE_GARBAGE_RATIO));
        self.old_size > self.threshold
            || self.new_large > most_new_large
            || settings.stress_interval.is_some()
    }

    /// Clears the debt, and gives the work of the step that pays it.
    pub fn take_budget(&mut self, settings: &Settings) -> usize {
        let debt = std::mem::take(&mut self.debt);
        let step = settings.stress_interval.map_or(settings.increment_step, |_| STRESS_STEP);
        step.saturating_add(debt.saturating_mul(MARK_SPEED)).max(1)
    }

    /// How much the next minor collection should promote at most, if the heap is large. Scattered
    /// objects are slow to mark, so their steps keep up by coming sooner, not by taking longer.
    pub fn promotion_limit(&self) -> Option<usize> {
        let affordable = self.last_marked.map_or(usize::MAX, |marked| marked / MARK_SPEED);
        (self.old_size > LARGE_HEAP).then_some(affordable.min(MOST_PROMOTED))
    }

    pub fn start_marking(&mut self) {
        (self.size_before_marking, self.new_large) = (self.old_size, 0);
    }

    pub fn start_sweep(&mut self) {
        (self.size_before_sweep, self.last_marked) = (self.old_size, None);
    }

    pub fn finish_cycle(&mut self, survived: usize, settings: &Settings) {
        self.old_size = self.old_size - self.size_before_sweep + survived;
        // What was promoted during marking survives whether or not it is live.
        let survived = survived.saturating_sub(self.size_before_sweep - self.size_before_marking);
        self.threshold = ((survived as f64 * settings.major_collect) as usize)
            .min(survived.saturating_add(settings.max_delta))
            .min((self.threshold as f64 * settings.growth) as usize)
            .max(settings.min_heap);
    }
}
