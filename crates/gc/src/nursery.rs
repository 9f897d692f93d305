//! The space that new objects are bump-allocated from.

use keelback_abi::object::WORD;

use crate::Ref;
use crate::memory::{self, HUGE_PAGE_SIZE, Mapping};
use crate::session::shared;

/// Zeroing a little at a time brings each piece into the first-level cache just before its use.
const ZEROING_STEP: usize = 16 << 10;
/// The part in use doubles if more than this fraction of it was work to collect, and halves below
/// an eighth of that.
const COSTLY_FRACTION: usize = 32;
/// Any of it may survive, so beside a large old space no more than this much of the nursery is used.
const ROOM_BESIDE_LARGE_HEAP: usize = 2 << 20;
const POISON: u8 = 0xdb;

pub(crate) struct Nursery {
    mapping: Mapping,
    /// How much of it is in use. Little stays in the cache; much gives objects more time to die.
    room: usize,
    least_room: usize,
    /// It has grown enough to be given huge pages.
    is_huge: bool,
    /// Where allocation started after the last collection.
    first_object: usize,
    /// Every allocation takes the slow path, and freed memory is poisoned and long left unused.
    stressed: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    start: usize,
    size: usize,
}

impl Bounds {
    #[inline]
    pub fn contains(self, object: Ref) -> bool {
        object.address().wrapping_sub(self.start) < self.size
    }
}

impl Nursery {
    pub fn new(least_room: usize, size: usize, stressed: bool) -> Option<Nursery> {
        let mapping = Mapping::low(size)?;
        let least_room = if stressed { size } else { least_room };
        let mut nursery = Nursery {
            mapping,
            room: least_room,
            least_room,
            is_huge: false,
            first_object: 0,
            stressed,
        };
        nursery.restart_at(nursery.mapping.range().start);
        Some(nursery)
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds { start: self.mapping.range().start, size: self.size() }
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.mapping.range().len()
    }

    fn end(&self) -> usize {
        self.mapping.range().start + self.room
    }

    /// The size above which an object is old from the start. The room is never less.
    #[inline]
    pub fn largest_object(&self) -> usize {
        (self.least_room / 4) & !(WORD - 1)
    }

    pub fn used(&self) -> usize {
        shared().nursery_free - self.first_object
    }

    pub fn holds_object_at(&self, object: Ref) -> bool {
        (self.first_object..shared().nursery_free).contains(&object.address())
    }

    #[inline]
    pub fn is_ready_for(&self, size: usize) -> bool {
        shared().nursery_free + size <= shared().nursery_limit
    }

    #[inline]
    pub fn can_give_unzeroed(&self, size: usize) -> bool {
        shared().nursery_free + size <= shared().nursery_end
    }

    pub fn has_room_for(&self, size: usize) -> bool {
        shared().nursery_free + size <= self.end()
    }

    /// Zeroes enough for an allocation that there is room for.
    pub fn prepare(&mut self, size: usize) {
        let needed = shared().nursery_free + size;
        let limit = if self.stressed { needed } else { (needed + ZEROING_STEP) & !63 };
        let limit = limit.min(self.end());
        if limit > shared().nursery_limit {
            memory::fill(shared().nursery_limit.max(shared().nursery_free)..limit, 0);
            shared().nursery_limit = limit;
        }
    }

    #[inline]
    pub fn take(&mut self, size: usize) -> Ref {
        let object = shared().nursery_free;
        shared().nursery_free = object + size;
        Ref::from_address(object)
    }

    /// Fits the room to what a collection had to copy, and to scan on the stack, in bytes. At the
    /// same rate of survival, the next one copies no more than `limit`.
    pub fn resize(&mut self, survived: usize, roots: usize, limit: Option<usize>) {
        let (work, old_room) = (survived + roots, self.room);
        let is_costly = work > old_room / COSTLY_FRACTION;
        if is_costly {
            self.room = self.size().min(2 * self.room);
        } else if work < self.used() / (8 * COSTLY_FRACTION) {
            self.room = self.least_room.max((self.room / 2) & !63);
        }
        let is_fixed = self.least_room == self.size();
        if let Some(limit) = limit.filter(|_| !is_fixed) {
            // Every pause scans the whole stack, so there is no gain in copying less than that.
            let fitting = old_room.saturating_mul(limit.max(roots)) / survived.max(1);
            let most_room = fitting.min(ROOM_BESIDE_LARGE_HEAP) & !63;
            self.room = self.room.min(most_room).max(self.largest_object());
        }
        if is_costly && self.room >= HUGE_PAGE_SIZE && !std::mem::replace(&mut self.is_huge, true) {
            // Small pages that are in the way must go first.
            memory::release(self.mapping.range());
            memory::prefer_huge_pages(self.mapping.range());
        }
    }

    pub fn empty(&mut self) {
        let (start, free) = (self.mapping.range().start, shared().nursery_free);
        if self.stressed {
            memory::fill(self.first_object..free, POISON);
        }
        self.restart_at(if self.stressed && free - start < self.size() / 2 { free } else { start });
    }

    fn restart_at(&mut self, address: usize) {
        self.first_object = address;
        shared().nursery_free = address;
        shared().nursery_limit = address;
        shared().nursery_end = if self.stressed { 0 } else { self.end() };
    }
}
