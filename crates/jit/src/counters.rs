//! Finds what is hot. Counters are shared by hash, so now and then something gets hot early.

use keelback_jitcode::protocol::{self, COUNTER_BITS, COUNTERS, HOT};
use keelback_trace::Storage;

use crate::heap;

pub struct Counters {
    /// The address of the block that the portals use.
    shared: u64,
    /// How many loops with code each shared counter has. While it has any it stays hot, so that the
    /// portal calls the JIT, and whatever else hashes to it counts in `spare`.
    pins: Vec<u16>,
    spare: Vec<i32>,
    /// The decay that is yet to be applied, in thousandths.
    owed: i64,
}

fn index(hash: u64) -> usize {
    (hash >> (64 - COUNTER_BITS)) as usize
}

/// What to add each time so as to be hot after that many. Zero or less is never.
pub fn step(threshold: i64) -> i32 {
    if threshold <= 0 { 0 } else { (HOT as u64).div_ceil(threshold as u64) as i32 }
}

impl Counters {
    pub fn new(shared: usize) -> Counters {
        Counters {
            shared: shared as u64,
            pins: vec![0; COUNTERS],
            spare: vec![0; COUNTERS],
            owed: 0,
        }
    }

    pub fn word(&self, offset: usize) -> u64 {
        heap::load(self.shared + offset as u64, Storage::I64)
    }

    #[inline]
    pub fn set_word(&self, offset: usize, value: u64) {
        heap::store(self.shared + offset as u64, Storage::I64, value);
    }

    pub fn set_thresholds(&self, driver: usize, loops: i64, functions: i64) {
        self.set_word(protocol::loop_step(driver), step(loops) as u64);
        self.set_word(protocol::function_step(driver), step(functions) as u64);
    }

    /// Puts a shared counter back to where it rests, and says whether it is pinned.
    #[inline]
    pub fn reset(&self, hash: u64) -> bool {
        let pinned = self.pins[index(hash)] != 0;
        let count = if pinned { HOT } else { 0 };
        heap::store(self.shared + 4 * index(hash) as u64, Storage::I32, count as u64);
        pinned
    }

    /// Makes a shared counter hot at its next step.
    pub fn reheat(&self, hash: u64) {
        if !self.reset(hash) {
            heap::store(self.shared + 4 * index(hash) as u64, Storage::I32, HOT as u64 - 1);
        }
    }

    /// Counts on a counter that no portal reads, and starts again once that is hot.
    pub fn tick(&mut self, hash: u64, step: i32) -> bool {
        let count =
            &mut self.spare[index((hash ^ hash >> 29).wrapping_mul(protocol::HASH_MULTIPLIER))];
        *count += step;
        let is_hot = *count >= HOT;
        *count *= i32::from(!is_hot);
        is_hot
    }

    pub fn pin(&mut self, hash: u64, change: i16) {
        self.pins[index(hash)] = self.pins[index(hash)].saturating_add_signed(change);
        self.reset(hash);
    }

    /// Resets the shared counters that are hot, while none is pinned. Gives their number, and how
    /// many times the others together would be hot.
    pub fn take_census(&mut self) -> (u64, u64) {
        // So many counts fit 32 bits together, and nearly every run of them is far from hot.
        const RUN: usize = 64;
        let (mut hot, mut rest) = (0, 0);
        for run in self.shared_counters().as_chunks_mut::<RUN>().0 {
            let mut sum = run.iter().sum::<i32>();
            if sum >= HOT {
                for count in run.iter_mut().filter(|count| **count >= HOT) {
                    (hot, sum) = (hot + 1, sum - std::mem::take(count));
                }
            }
            rest += sum as u64;
        }
        (hot, rest / HOT as u64)
    }

    fn shared_counters(&mut self) -> &mut [i32] {
        // SAFETY: the block starts with the counters, and no portal is running just now.
        unsafe { std::slice::from_raw_parts_mut(self.shared as *mut i32, COUNTERS) }
    }

    /// Lowers the counts, so that what is only lukewarm never gets compiled.
    pub fn decay(&mut self, thousandths: i64) {
        // Going over the tables takes as long as a short trace does, so small losses are saved up.
        self.owed += thousandths.clamp(0, 1000);
        if self.owed < 100 {
            return;
        }
        let lost = (std::mem::take(&mut self.owed).min(1000) * 1024 / 1000) as i32;
        let lower =
            |count: &mut i32| *count -= if *count < HOT { (*count >> 10) * lost } else { 0 };
        self.shared_counters().iter_mut().for_each(lower);
        self.spare.iter_mut().for_each(lower);
    }
}

/// Makes each attempt to compile something wait longer than the last that failed.
#[derive(Clone, Copy, Default)]
pub struct Backoff {
    failures: u8,
    /// How many more times to get hot in vain.
    wait: u16,
    /// A trace from here is being recorded.
    busy: bool,
}

impl Backoff {
    /// The first failures are usually cured by what they taught, so they cost nothing.
    const FREE_FAILURES: u8 = 3;

    /// Called when hot. If it says yes, [`Backoff::end`] must follow.
    pub fn begin(&mut self) -> bool {
        let waits = self.busy || self.wait != 0;
        self.wait = self.wait.saturating_sub(1);
        self.busy |= !waits;
        !waits
    }

    /// Whether it is worth giving up a poor trace to get a better one.
    pub fn is_patient(self) -> bool {
        self.failures < Backoff::FREE_FAILURES
    }

    /// Whether a trace whose elidable calls changed their results must be given up. After this many
    /// attempts they always will, and the program has said that it does not matter.
    pub fn awaits_settling(self) -> bool {
        self.failures < 8
    }

    pub fn end(&mut self) {
        self.busy = false;
    }

    pub fn fail(&mut self) {
        self.failures = self.failures.saturating_add(1);
        self.wait = (1 << self.failures.saturating_sub(Backoff::FREE_FAILURES).min(15)) - 1;
    }
}
