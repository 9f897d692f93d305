//! Marking the old objects that can be reached, a budget at a time.

use keelback_abi::heap::flags;
use keelback_abi::object::WORD;

use crate::types::{item_offsets, size_of_object};
use crate::{Ref, Types};

const BOTH_MARKS: u32 = flags::MARK_EVEN | flags::MARK_ODD;
/// Long arrays are marked this many items at a time.
const SLICE: usize = 1024;
/// An object that is not this near to the one before is taken to come from memory. That is charged
/// as so many bytes: more if there was no other to fetch meanwhile.
const NEAR: usize = 4096;
const MISS: usize = 32;
const STALL: usize = 256;

/// The work of one step, in bytes.
pub(crate) struct Effort {
    /// What is left. Waiting for memory is charged to it too.
    pub budget: usize,
    pub scanned: usize,
}

impl Effort {
    #[inline]
    fn spend(&mut self, scanned: usize, wait: usize) {
        self.scanned += scanned;
        self.budget = self.budget.saturating_sub(scanned + wait);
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

    /// Makes every object unmarked but the prebuilt ones, which have both marks.
    pub fn start(&mut self, written_prebuilt: &[Ref]) {
        self.mark ^= BOTH_MARKS;
        self.grey.extend(written_prebuilt);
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
    pub fn scan(&mut self, types: Types, effort: &mut Effort) -> bool {
        let (mut ahead, mut previous) = (Lookahead::default(), 0);
        while effort.budget != 0 {
            if let Some(object) = self.grey.pop() {
                let is_near = object.address().abs_diff(previous) <= NEAR;
                previous = object.address();
                let wait = if ahead.is_empty() { STALL } else { MISS };
                let scanned = self.scan_object(types, object, &mut ahead);
                effort.spend(scanned, if is_near { 0 } else { wait });
            } else if let Some(object) = ahead.take_oldest() {
                self.reach(object);
            } else if let Some((array, start)) = self.partly_scanned.pop() {
                effort.spend(self.scan_slice(array, start, &mut ahead), 0);
            } else {
                return true;
            }
        }
        std::iter::from_fn(|| ahead.take_oldest()).for_each(|object| self.reach(object));
        false
    }

    #[inline]
    fn scan_object(&mut self, types: Types, object: Ref, ahead: &mut Lookahead) -> usize {
        let info = types.of(object);
        if info.items_are_refs {
            return self.scan_slice(object, 0, ahead);
        }
        types.each_ref(object, |offset| self.reach(ahead.exchange(object.read(offset))));
        size_of_object(info, object).min(SLICE)
    }

    fn scan_slice(&mut self, array: Ref, start: usize, ahead: &mut Lookahead) -> usize {
        let end = array.raw_length().min(start + SLICE);
        if end != array.raw_length() {
            self.partly_scanned.push((array, end));
        }
        item_offsets(start..end).for_each(|offset| self.reach(ahead.exchange(array.read(offset))));
        (end - start + 2) * WORD
    }
}

/// Objects that wait to be marked while their headers are fetched, so that the misses overlap.
#[derive(Default)]
struct Lookahead {
    ring: [Ref; Lookahead::SIZE],
    taken: usize,
    added: usize,
}

impl Lookahead {
    const SIZE: usize = 16;

    /// Adds an object, and gives the one that has waited long enough, or null.
    #[inline]
    fn exchange(&mut self, object: Ref) -> Ref {
        if object.is_null() {
            return Ref::NULL;
        }
        object.prefetch();
        let is_full = self.added - self.taken == Lookahead::SIZE;
        let oldest = if is_full { self.take_oldest() } else { None };
        self.ring[self.added % Lookahead::SIZE] = object;
        self.added += 1;
        oldest.unwrap_or(Ref::NULL)
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.taken == self.added
    }

    #[inline]
    fn take_oldest(&mut self) -> Option<Ref> {
        (!self.is_empty()).then(|| {
            self.taken += 1;
            self.ring[(self.taken - 1) % Lookahead::SIZE]
        })
    }
}
