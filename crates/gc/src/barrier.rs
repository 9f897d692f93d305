//! The write barriers, cards, and the bulk stores that need them.

use std::ops::Range;

use keelback_abi::heap::{CARD_SHIFT, card_count, flags};
use keelback_abi::object::{ITEMS_OFFSET, WORD};

use crate::Ref;
use crate::session::heap;

/// Goes with each store of a reference into a struct.
///
/// # Safety
/// The object is live.
#[inline]
pub unsafe fn field_barrier(object: Ref) {
    if object.has(flags::BARRIER) {
        remember(object);
    }
}

/// Goes with each store of a reference into an array.
///
/// # Safety
/// The array is live, and the index is in its range.
#[inline]
pub unsafe fn item_barrier(array: Ref, index: usize) {
    range_barrier(array, index..index + 1);
}

#[inline]
fn range_barrier(array: Ref, items: Range<usize>) {
    if array.has(flags::BARRIER) && !items.is_empty() {
        if array.has(flags::HAS_CARDS) { mark_cards(array, items) } else { remember(array) }
    }
}

fn note_if_prebuilt(object: Ref) {
    if object.has(flags::PRISTINE) {
        heap().roots.written_prebuilt.push(object);
        object.change_flags(|bits| bits & !flags::PRISTINE);
    }
}

fn remember(object: Ref) {
    note_if_prebuilt(object);
    object.change_flags(|bits| bits & !flags::BARRIER);
    heap().remembered.push(object);
}

/// The cards of a range of items. They run backwards from the header.
pub(crate) fn cards<'a>(array: Ref, items: Range<usize>) -> &'a mut [u8] {
    let (first, end) = (items.start >> CARD_SHIFT, card_count(items.end));
    // SAFETY: an array with `HAS_CARDS` has a byte before it for each card.
    unsafe { std::slice::from_raw_parts_mut(array.at::<u8>(0).sub(end), end - first) }
}

fn mark_cards(array: Ref, items: Range<usize>) {
    cards(array, items).fill(1);
    if !array.has(flags::CARDS_DIRTY) {
        note_if_prebuilt(array);
        array.change_flags(|bits| bits | flags::CARDS_DIRTY);
        heap().carded.push(array);
    }
}

/// Clears an array's cards, and gives `visit` the items of each that was marked.
#[inline]
pub(crate) fn take_marked_cards(array: Ref, mut visit: impl FnMut(Range<usize>)) {
    array.change_flags(|bits| bits & !flags::CARDS_DIRTY);
    let length = array.raw_length();
    for (index, card) in cards(array, 0..length).iter_mut().rev().enumerate() {
        if *card != 0 {
            *card = 0;
            visit(index << CARD_SHIFT..length.min((index + 1) << CARD_SHIFT));
        }
    }
}

/// Copies items, which may overlap, with the barrier if they are references.
///
/// # Safety
/// The arrays are live and have the same kind of item, and both ranges are within them.
#[inline]
pub unsafe fn copy_items(source: Ref, from: usize, target: Ref, to: usize, count: usize) {
    let info = heap().types.of(target);
    if info.items_are_refs {
        range_barrier(target, to..to + count);
    }
    let size = usize::from(info.item_size);
    let item = |array: Ref, index: usize| array.at::<u8>(ITEMS_OFFSET + index * size);
    // SAFETY: the caller's promise.
    unsafe { item(target, to).copy_from(item(source, from), count * size) };
}

/// Sets items to the low bytes of `bits`, with the barrier if they are references.
///
/// # Safety
/// The array is live, the range is within it, and a reference in `bits` is live or null.
#[inline]
pub unsafe fn fill_items(array: Ref, start: usize, count: usize, bits: u64) {
    let info = heap().types.of(array);
    let items = start..start + count;
    if info.items_are_refs && bits != 0 {
        range_barrier(array, items.clone());
    }
    // SAFETY: the caller's promise, and each arm has the type's item size.
    unsafe {
        match usize::from(info.item_size) {
            WORD => array.items_mut()[items].fill(bits),
            4 => array.items_mut()[items].fill(bits as u32),
            2 => array.items_mut()[items].fill(bits as u16),
            _ => array.items_mut()[items].fill(bits as u8),
        }
    }
}
