//! Shows the collector the references that the JIT holds.

use std::cell::Cell;
use std::ptr::NonNull;

use keelback_gc::RootVisitor;
use keelback_trace::Kind;

use crate::heap;
use crate::slot::{Slot, Slots};
use crate::state::jit;

pub trait Holder {
    /// Visits each word that is a reference or null.
    fn for_each_reference(&mut self, visit: &mut dyn FnMut(&mut u64));
}

impl Holder for [Slot] {
    fn for_each_reference(&mut self, visit: &mut dyn FnMut(&mut u64)) {
        let references = self.iter_mut().filter(|slot| slot.kind() == Kind::Ref);
        references.for_each(|slot| visit(&mut slot.bits));
    }
}

impl Holder for Slots {
    fn for_each_reference(&mut self, visit: &mut dyn FnMut(&mut u64)) {
        self[..].for_each_reference(visit);
    }
}

/// A list on the native stack, innermost first.
struct Link {
    holder: NonNull<dyn Holder>,
    outer: *const Link,
}

thread_local! {
    static INNERMOST: Cell<*const Link> = const { Cell::new(std::ptr::null()) };
}

/// Does something that can collect, with the holder's references as roots.
#[inline]
pub fn protect<R>(holder: &mut (impl Holder + 'static), action: impl FnOnce() -> R) -> R {
    let link = Link { holder: NonNull::from(holder as &mut dyn Holder), outer: INNERMOST.get() };
    INNERMOST.set(&link);
    let result = action();
    INNERMOST.set(link.outer);
    result
}

pub fn walk(visitor: &mut RootVisitor) {
    let only_young = visitor.only_young();
    let mut visit = |word: &mut u64| {
        let mut object = heap::object(*word);
        visitor.visit(&mut object);
        *word = object.address() as u64;
    };
    let mut link = INNERMOST.get();
    // SAFETY: each link belongs to a running `protect`, which has the holder's only borrow. The
    // JIT's panics abort, so none is left behind.
    while let Some(Link { holder, outer }) = unsafe { link.as_ref() } {
        // SAFETY: as above.
        unsafe { &mut *holder.as_ptr() }.for_each_reference(&mut visit);
        link = *outer;
    }
    let Some(engine) = jit().started_engine() else { return };
    // SAFETY: the back end gives the slots of frames that are waiting for a call to return.
    engine.backend.borrow().walk_roots(&mut |slot| visit(unsafe { &mut *slot }));
    if !only_young {
        engine.loops.borrow().references().for_each(|mut it| visit(&mut it));
        engine.trees.borrow().references().for_each(|mut it| visit(&mut it));
    }
}
