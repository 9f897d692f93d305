//! The references from outside the heap.

use std::marker::PhantomData;
use std::ops::Range;

use keelback_abi::object::WORD;
use keelback_abi::state::shadow;

use crate::Ref;
use crate::memory::Mapping;
use crate::session::{heap, shared};

pub(crate) struct Roots {
    /// The roots that Rust code has pushed, up to `top`.
    stack: Mapping,
    top: usize,
    walkers: Vec<fn(&mut RootVisitor)>,
    /// The prebuilt objects that may refer to others than their own kind.
    pub written_prebuilt: Vec<Ref>,
}

/// Finds the roots that can change without a barrier. It borrows nothing from the heap.
pub(crate) struct Walker {
    pushed: Range<usize>,
    walkers: Vec<fn(&mut RootVisitor)>,
}

impl Roots {
    pub fn new(stack_size: usize) -> Option<Roots> {
        let stack = Mapping::new(stack_size)?;
        let top = stack.range().start;
        Some(Roots { stack, top, walkers: Vec::new(), written_prebuilt: Vec::new() })
    }

    pub fn walker(&self) -> Walker {
        Walker { pushed: self.stack.range().start..self.top, walkers: self.walkers.clone() }
    }
}

impl Walker {
    pub fn walk(&self, only_young: bool, visit: &mut impl FnMut(&mut Ref)) {
        // SAFETY: each slot that is passed holds a reference or null.
        let mut visit_slot = |slot: usize| visit(unsafe { &mut *(slot as *mut Ref) });
        self.pushed.clone().step_by(WORD).for_each(&mut visit_slot);
        walk_shadow_stack(visit_slot);
        for walker in &self.walkers {
            walker(&mut RootVisitor { only_young, visit });
        }
    }
}

fn walk_shadow_stack(mut visit_slot: impl FnMut(usize)) {
    let mut frame = Ref::from_address(shared().shadow_top);
    while !frame.is_null() {
        for group in 0.. {
            let mask: usize = frame.read(shadow::mask_offset(group));
            let mut live = mask & !shadow::MORE;
            while live != 0 {
                let slot = group * shadow::SLOTS_PER_MASK + live.trailing_zeros() as usize;
                visit_slot(frame.address() + shadow::slot_offset(slot));
                live &= live - 1;
            }
            if mask & shadow::MORE == 0 {
                break;
            }
        }
        frame = frame.read(0);
    }
}

/// What a root walker shows its references to.
pub struct RootVisitor<'a> {
    only_young: bool,
    visit: &'a mut dyn FnMut(&mut Ref),
}

impl RootVisitor<'_> {
    /// Whether the walker may leave out the roots that have not changed since it last showed them.
    pub fn only_young(&self) -> bool {
        self.only_young
    }

    /// Keeps a root's object alive and updates the root if the object moves. It may be null.
    #[inline]
    pub fn visit(&mut self, root: &mut Ref) {
        (self.visit)(root);
    }
}

/// Adds a source of roots for the rest of the session. It must not call into the collector.
pub fn add_root_walker(walker: fn(&mut RootVisitor)) {
    heap().roots.walkers.push(walker);
}

/// Puts a live object or null on a stack of roots, and gives its slot.
#[inline]
pub fn push_root(object: Ref) -> *mut Ref {
    let slot = heap().roots.top;
    assert!(slot < heap().roots.stack.range().end, "too many roots");
    heap().roots.top = slot + WORD;
    Ref::from_address(slot).write(0, object);
    slot as *mut Ref
}

/// Undoes the last [`push_root`], and gives the object's present address.
#[inline]
pub fn pop_root() -> Ref {
    heap().roots.top -= WORD;
    Ref::from_address(heap().roots.top).read(0)
}

/// A root for the length of a scope. Roots are dropped newest first.
pub struct Root {
    slot: Ref,
    _one_thread: PhantomData<*mut Ref>,
}

impl Root {
    #[inline]
    pub fn new(object: Ref) -> Root {
        Root { slot: Ref::from_address(push_root(object).addr()), _one_thread: PhantomData }
    }

    #[inline]
    pub fn get(&self) -> Ref {
        self.slot.read(0)
    }

    #[inline]
    pub fn set(&self, object: Ref) {
        self.slot.write(0, object);
    }
}

impl Drop for Root {
    #[inline]
    fn drop(&mut self) {
        debug_assert_eq!(self.slot.address() + WORD, heap().roots.top);
        heap().roots.top = self.slot.address();
    }
}
