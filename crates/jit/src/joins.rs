//! Where the paths through one guest function join.
//!
//! Traces never merge, so a run of unpredictable branches needs a bridge for each combination of
//! them. A tree therefore adds up, for each merge point of its outermost function, how much its
//! bridges have recorded from there on. Where that has grown too much, bridges end with a jump to
//! a trace that they all share. Most bridges pass the places where the guest's own paths join, so
//! those are chosen first.

use rustc_hash::FxHashMap;

/// In guards, for each failure that earns a bridge: where bridges come early, so do joins.
const MAX_DUPLICATED: usize = 25;
/// The most that one bridge counts for.
const MAX_TAIL: usize = 100;
/// A tree with fewer bridges keeps no accounts.
const MIN_BRIDGES: usize = 4;

/// A merge point of the outermost portal, as a bridge passed it.
pub struct Crossing {
    /// Of its greens.
    pub hash: u64,
    /// How many guards the bridge had by then.
    pub guards: usize,
}

#[derive(Default)]
pub struct Joins {
    bridges: usize,
    duplicated: FxHashMap<u64, usize>,
}

impl Joins {
    pub fn is_due_at(&self, hash: u64, trace_eagerness: i64) -> bool {
        let limit = MAX_DUPLICATED.saturating_mul(trace_eagerness as usize);
        self.duplicated.get(&hash).is_some_and(|&guards| guards >= limit)
    }

    /// Takes a bridge that has this many guards in all.
    pub fn add_bridge(&mut self, crossings: &[Crossing], guards: usize) {
        self.bridges += 1;
        if self.bridges >= MIN_BRIDGES {
            for crossing in crossings.iter().take_while(|it| it.guards < guards) {
                let tail = (guards - crossing.guards).min(MAX_TAIL);
                *self.duplicated.entry(crossing.hash).or_default() += tail;
            }
        }
    }
}
