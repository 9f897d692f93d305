//! The heap's parts, and allocation.

use std::time::Duration;

use keelback_abi::heap::{MAX_INLINE_SIZE, card_count, flags};
use keelback_abi::object::{HEADER_SIZE, ITEMS_OFFSET, LENGTH_OFFSET, WORD, array_size};
use rustc_hash::FxHashMap;

use crate::finalizers::Finalizers;
use crate::large::LargeSpace;
use crate::major::Phase;
use crate::marking::Marker;
use crate::nursery::Nursery;
use crate::old::SmallSpace;
use crate::pace::Pace;
use crate::roots::Roots;
use crate::types::size_of_object;
use crate::{Ref, Settings, Types, memory};

const MIN_NURSERY_SIZE: usize = 4 * MAX_INLINE_SIZE;

/// What the collector needs of its user.
#[derive(Clone, Copy)]
pub struct Hooks {
    pub out_of_memory: fn() -> !,
    /// Runs the finalizer of an object that has become unreachable.
    pub finalize: fn(Ref),
    /// Hears of each collection. It must not use the heap.
    pub observe: Option<fn(Event)>,
}

impl Default for Hooks {
    fn default() -> Hooks {
        Hooks { out_of_memory: || panic!("out of memory"), finalize: |_| {}, observe: None }
    }
}

/// Sizes are in bytes.
#[derive(Clone, Copy, Debug)]
pub enum Event {
    Minor { allocated: usize, survived: usize, old_size: usize, time: Duration },
    MajorStep { phase: &'static str, time: Duration },
    MajorDone { survived: usize, next_threshold: usize },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub minor_collections: u64,
    pub major_collections: u64,
    /// All the bytes ever allocated.
    pub allocated: u64,
    /// The bytes of old objects, with those that are dead but not yet freed.
    pub old_size: usize,
    pub peak_old_size: usize,
    /// The time spent collecting.
    pub time: Duration,
}

pub(crate) struct Heap {
    pub types: Types,
    pub settings: Settings,
    pub hooks: Hooks,
    pub enabled: bool,
    pub nursery: Nursery,
    pub small: SmallSpace,
    pub large: LargeSpace,
    pub roots: Roots,
    /// The old objects that a minor collection has yet to scan.
    pub remembered: Vec<Ref>,
    /// The arrays that have marked cards.
    pub carded: Vec<Ref>,
    /// The cells kept for young objects whose identity was taken.
    pub homes: FxHashMap<Ref, Ref>,
    pub young_weak_refs: Vec<Ref>,
    pub old_weak_refs: Vec<Ref>,
    pub finalizers: Finalizers,
    pub phase: Phase,
    pub marker: Marker,
    pub pace: Pace,
    pub totals: Statistics,
    allocations_since_stress: u64,
}

impl Heap {
    pub fn new(types: Types, settings: Settings, hooks: Hooks) -> Heap {
        let sizes = [settings.least_nursery_size.min(settings.nursery_size), settings.nursery_size];
        let [least, size] = sizes.map(|size| size.max(MIN_NURSERY_SIZE) & !(WORD - 1));
        let nursery = Nursery::new(least, size, settings.stress_interval.is_some());
        let (Some(nursery), Some(roots)) = (nursery, Roots::new(settings.root_stack_size)) else {
            (hooks.out_of_memory)()
        };
        Heap {
            types,
            hooks,
            enabled: true,
            nursery,
            small: SmallSpace::new(),
            large: LargeSpace::default(),
            roots,
            remembered: Vec::new(),
            carded: Vec::new(),
            homes: FxHashMap::default(),
            young_weak_refs: Vec::new(),
            old_weak_refs: Vec::new(),
            finalizers: Finalizers::default(),
            phase: Phase::Idle,
            marker: Marker::new(),
            pace: Pace::new(&settings),
            totals: Statistics::default(),
            allocations_since_stress: 0,
            settings,
        }
    }

    #[inline]
    pub fn allocate(&mut self, type_id: u32) -> Ref {
        let info = &self.types.infos()[type_id as usize];
        if !info.has_finalizer {
            return self.allocate_sized(type_id, info.size as usize, 0);
        }
        let object = self.allocate_old(type_id, info.size as usize, 0);
        self.finalizers.watch(object);
        object
    }

    #[inline]
    pub fn allocate_array(&mut self, type_id: u32, length: usize) -> Ref {
        let item_size = self.types.infos()[type_id as usize].item_size;
        let Some(size) = array_size(item_size.into(), length) else { (self.hooks.out_of_memory)() };
        let array = self.allocate_sized(type_id, size, length);
        array.write(LENGTH_OFFSET, length);
        array
    }

    /// An array whose items, of that many bytes in all, may hold anything until the caller sets them.
    #[inline]
    pub fn allocate_array_to_fill(&mut self, type_id: u32, length: usize, bytes: usize) -> Ref {
        let size = ITEMS_OFFSET + bytes.next_multiple_of(WORD);
        if size > self.nursery.largest_object() || !self.nursery.can_give_unzeroed(size) {
            return self.allocate_array(type_id, length);
        }
        let array = self.nursery.take(size);
        // The padding after the last item.
        array.write(size - WORD, 0_usize);
        array.set_header(type_id, 0);
        array.write(LENGTH_OFFSET, length);
        array
    }

    #[inline]
    fn allocate_sized(&mut self, type_id: u32, size: usize, length: usize) -> Ref {
        if size > MAX_INLINE_SIZE && size > self.nursery.largest_object() {
            return self.allocate_old(type_id, size, length);
        }
        if !self.nursery.is_ready_for(size) {
            self.reserve(size);
        }
        let object = self.nursery.take(size);
        object.set_header(type_id, 0);
        object
    }

    /// Makes the nursery ready for an allocation.
    #[cold]
    pub fn reserve(&mut self, size: usize) {
        if self.stress_is_due() || !self.nursery.has_room_for(size) {
            self.collect_some();
        }
        self.nursery.prepare(size);
    }

    fn stress_is_due(&mut self) -> bool {
        let Some(interval) = self.settings.stress_interval else { return false };
        self.allocations_since_stress = (self.allocations_since_stress + 1) % interval;
        self.allocations_since_stress == 0
    }

    /// The object starts out remembered, so that it needs no barrier, just like a young one.
    #[cold]
    fn allocate_old(&mut self, type_id: u32, size: usize, length: usize) -> Ref {
        if self.stress_is_due() || self.pace.debt.saturating_add(size) > self.nursery.size() {
            self.collect_some();
        }
        self.make_room_under_limit(size);
        let cards = self.cards_for(type_id, size, length);
        let object = self.try_old_cell(size, cards).unwrap_or_else(|| {
            self.collect_all();
            self.old_cell(size, cards)
        });
        if size <= MAX_INLINE_SIZE {
            memory::fill(object.address() + HEADER_SIZE..object.address() + size, 0);
        }
        object.set_header(type_id, self.old_flags(cards) & !flags::BARRIER);
        self.remembered.push(object);
        self.pace.grow(size);
        self.totals.allocated += size as u64;
        object
    }

    #[inline]
    pub fn cards_for(&self, type_id: u32, size: usize, length: usize) -> usize {
        let has_cards =
            size > MAX_INLINE_SIZE && self.types.infos()[type_id as usize].items_are_refs;
        if has_cards { card_count(length) } else { 0 }
    }

    /// A new old object counts as reached by any marking that is under way.
    #[inline]
    pub fn old_flags(&self, cards: usize) -> u32 {
        self.marker.mark | flags::BARRIER | if cards != 0 { flags::HAS_CARDS } else { 0 }
    }

    #[inline(always)]
    fn try_old_cell(&mut self, size: usize, cards: usize) -> Option<Ref> {
        if size <= MAX_INLINE_SIZE {
            self.small.allocate(size)
        } else {
            self.pace.new_large += size;
            self.large.allocate(cards, size)
        }
    }

    #[inline(always)]
    pub fn old_cell(&mut self, size: usize, cards: usize) -> Ref {
        self.try_old_cell(size, cards).unwrap_or_else(|| (self.hooks.out_of_memory)())
    }

    /// The address that the object has once it is old.
    pub fn final_address(&mut self, object: Ref) -> Ref {
        if !self.nursery.bounds().contains(object) {
            return object;
        }
        if object.has(flags::HAS_HOME) {
            return self.homes[&object];
        }
        let size = size_of_object(self.types.of(object), object);
        let cards = self.cards_for(object.header().type_id, size, object.raw_length());
        let home = self.old_cell(size, cards);
        home.set_header(0, self.marker.mark);
        self.pace.grow(size);
        object.change_flags(|bits| bits | flags::HAS_HOME);
        self.homes.insert(object, home);
        home
    }

    /// Sets the target of a fresh weak reference.
    pub fn point_weakly(&mut self, weak: Ref, target: Ref) {
        if !target.is_null() {
            weak.set_link(target);
            self.young_weak_refs.push(weak);
        }
    }

    pub fn statistics(&self) -> Statistics {
        let allocated = self.totals.allocated + self.nursery.used() as u64;
        Statistics { allocated, old_size: self.pace.old_size, ..self.totals }
    }
}
