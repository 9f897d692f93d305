//! Checks the collector's invariants on everything that is reachable.

use keelback_abi::heap::flags;
use keelback_abi::object::{ITEMS_OFFSET, WORD};
use rustc_hash::FxHashSet;

use crate::heap::Heap;
use crate::major::Phase;
use crate::{Ref, barrier};

impl Heap {
    /// Panics at the first broken invariant.
    pub fn verify(&self) {
        let mut stack = self.roots.written_prebuilt.clone();
        stack.extend(&self.finalizers.pending);
        self.roots.walker().walk(false, &mut |root| stack.push(*root));
        let remembered: FxHashSet<Ref> = self.remembered.iter().copied().collect();
        let partly_scanned = self.marker.partly_scanned.iter().map(|(array, _)| array);
        let grey: FxHashSet<Ref> = self.marker.grey.iter().chain(partly_scanned).copied().collect();
        let mut seen = FxHashSet::from_iter([Ref::NULL]);
        while let Some(object) = stack.pop() {
            if !seen.insert(object) {
                continue;
            }
            self.verify_header(object, &remembered);
            self.types.each_ref(object, |offset| {
                let target: Ref = object.read(offset);
                if !target.is_null() {
                    self.verify_edge(object, offset, target, &grey);
                    stack.push(target);
                }
            });
        }
    }

    fn verify_header(&self, object: Ref, remembered: &FxHashSet<Ref>) {
        let is_young = self.nursery.bounds().contains(object);
        let placed = object.address().is_multiple_of(WORD)
            && (!is_young || self.nursery.holds_object_at(object));
        assert!(placed, "heap check: {object:x?} is a stale reference");
        let type_id = object.header().type_id as usize;
        let typed = (1..self.types.infos().len()).contains(&type_id);
        assert!(typed, "heap check: {object:x?} is reachable but was freed");
        if !is_young {
            let guarded = object.has(flags::BARRIER) || remembered.contains(&object);
            assert!(guarded, "heap check: {object:x?} has no barrier but is not remembered");
            let marked = self.phase == Phase::Marking || object.has(self.marker.mark);
            assert!(marked, "heap check: {object:x?} is reachable but was not marked");
        }
    }

    fn verify_edge(&self, object: Ref, offset: usize, target: Ref, grey: &FxHashSet<Ref>) {
        let young = self.nursery.bounds();
        let card_is_marked = || {
            let index = (offset - ITEMS_OFFSET) / WORD;
            barrier::cards(object, index..index + 1) == [1]
        };
        if !object.has(flags::BARRIER) || (object.has(flags::CARDS_DIRTY) && card_is_marked()) {
            return;
        }
        let mark = self.marker.mark;
        let hidden = young.contains(target)
            || (object.has(flags::PRISTINE) && !flags::is_prebuilt(target.header().flags))
            || (self.phase == Phase::Marking
                && object.has(mark)
                && !grey.contains(&object)
                && !target.has(mark));
        assert!(!hidden, "heap check: a store at offset {offset} of {object:x?} had no barrier");
    }
}
