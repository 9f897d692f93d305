//! The minor collection, which copies what survives in the nursery to the old space.

use std::time::Instant;

use keelback_abi::heap::flags;
use keelback_abi::object::{HEADER_SIZE, WORD};

use crate::heap::Heap;
use crate::major::Phase;
use crate::nursery::Bounds;
use crate::types::{holds_refs, item_offsets, size_of_object};
use crate::{Event, Ref, barrier};

impl Heap {
    pub fn collect_young(&mut self) {
        let started = Instant::now();
        if self.settings.verify {
            self.verify();
        }
        let young = self.nursery.bounds();
        let mut copier = Copier { heap: self, young, copied: 0 };
        let roots = match copier.heap.phase {
            Phase::Marking => copier.copy_survivors::<true>(),
            _ => copier.copy_survivors::<false>(),
        };
        let (allocated, survived) = (copier.heap.nursery.used(), copier.copied);
        self.update_young_weak_refs();
        self.homes.clear();
        self.nursery.resize(survived, roots * WORD, self.pace.promotion_limit());
        self.nursery.empty();
        self.pace.grow(survived);
        self.totals.minor_collections += 1;
        self.totals.allocated += allocated as u64;
        let (old_size, time) = (self.pace.old_size, started.elapsed());
        self.totals.time += time;
        self.totals.peak_old_size = self.totals.peak_old_size.max(old_size);
        if let Some(observe) = self.hooks.observe {
            observe(Event::Minor { allocated, survived, old_size, time });
        }
    }

    fn update_young_weak_refs(&mut self) {
        let young = self.nursery.bounds();
        for weak in self.young_weak_refs.drain(..).filter_map(Ref::forwarded) {
            if young.contains(weak.link()) {
                weak.set_link(weak.link().forwarded().unwrap_or(Ref::NULL));
            }
            if !weak.link().is_null() {
                self.old_weak_refs.push(weak);
            }
        }
    }
}

struct Copier<'a> {
    heap: &'a mut Heap,
    young: Bounds,
    copied: usize,
}

impl Copier<'_> {
    /// Gives the number of roots.
    fn copy_survivors<const MARKING: bool>(&mut self) -> usize {
        let mut roots = 0;
        for object in &self.heap.remembered {
            object.change_flags(|bits| bits | flags::BARRIER);
        }
        self.heap.roots.walker().walk(true, &mut |root| {
            roots += 1;
            if self.young.contains(*root) {
                *root = self.promote(*root);
            }
        });
        while let Some(array) = self.heap.carded.pop() {
            barrier::take_marked_cards(array, |items| {
                item_offsets(items).for_each(|offset| self.update::<MARKING>(array, offset));
            });
        }
        let types = self.heap.types;
        while let Some(object) = self.heap.remembered.pop() {
            types.each_ref(
                object,
                #[inline(always)]
                |offset| self.update::<MARKING>(object, offset),
            );
        }
        roots
    }

    #[inline(always)]
    fn update<const MARKING: bool>(&mut self, object: Ref, offset: usize) {
        let target: Ref = object.read(offset);
        if self.young.contains(target) {
            object.write(offset, self.promote(target));
        } else if MARKING {
            self.heap.marker.reach(target);
        }
    }

    #[inline(always)]
    fn promote(&mut self, object: Ref) -> Ref {
        if let Some(copy) = object.forwarded() {
            return copy;
        }
        let heap = &mut *self.heap;
        let (type_id, info) = (object.header().type_id, heap.types.of(object));
        let size = size_of_object(info, object);
        let cards = heap.cards_for(type_id, size, object.raw_length());
        let copy = if object.has(flags::HAS_HOME) {
            heap.final_address(object)
        } else {
            self.copied += size;
            heap.old_cell(size, cards)
        };
        copy.set_header(type_id, heap.old_flags(cards));
        copy_body(object, copy, size);
        object.forward_to(copy);
        if holds_refs(info) {
            heap.remembered.push(copy);
        }
        copy
    }
}

/// Most objects are so small that two overlapping moves beat a call to `memcpy`.
#[inline(always)]
fn copy_body(from: Ref, to: Ref, size: usize) {
    #[inline(always)]
    fn copy_ends<const WORDS: usize>(from: Ref, to: Ref, size: usize) {
        for offset in [HEADER_SIZE, size - WORDS * WORD] {
            to.write(offset, from.read::<[usize; WORDS]>(offset));
        }
    }
    match size - HEADER_SIZE {
        ..=16 => copy_ends::<1>(from, to, size),
        17..=32 => copy_ends::<2>(from, to, size),
        33..=64 => copy_ends::<4>(from, to, size),
        // SAFETY: both cells have `size` bytes, and they are in different spaces.
        body => unsafe {
            to.at::<u8>(HEADER_SIZE).copy_from_nonoverlapping(from.at(HEADER_SIZE), body);
        },
    }
}
