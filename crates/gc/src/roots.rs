//! The references from outside the heap.

use std::marker::PhantomData;

use keelback_abi::object::WORD;

use crate::Ref;
use crate::memory::Mapping;
use crate::session::{heap, shared};

pub(crate) struct Roots {
    shadow_stack: Mapping,
    walkers: Vec<fn(&mut RootVisitor)>,
    /// The prebuilt objects that may refer to others than their own kind.
    pub written_prebuilt: Vec<Ref>,
}

/// Finds the roots that can change without a barrier. It borrows nothing from the heap.
pub(crate) struct Walker {
    shadow_base: usize,
    walkers: Vec<fn(&mut RootVisitor)>,
}

impl Roots {
    pub fn new(shadow_stack_size: usize) -> Option<Roots> {
        let shadow_stack = Mapping::new(shadow_stack_size)?;
        shared().shadow_top = shadow_stack.range().start;
        Some(Roots { shadow_stack, walkers: Vec::new(), written_prebuilt: Vec::new() })
    }

    pub fn walker(&self) -> Walker {
        Walker { shadow_base: self.shadow_stack.range().start, walkers: self.walkers.clone() }
    }
}

impl Walker {
    pub fn walk(&self, only_young: bool, visit: &mut impl FnMut(&mut Ref)) {
        let mut skipped = 0;
        for slot in (self.shadow_base..shared().shadow_top).step_by(WORD).rev() {
            // SAFETY: the slot is within the shadow stack.
            let root = unsafe { &mut *(slot as *mut Ref) };
            skipped >>= 1;
            match (skipped & 1, root.address() & 1) {
                (0, 0) => visit(root),
                (0, _) => skipped = root.address(),
                _ => {}
            }
        }
        for walker in &self.walkers {
            walker(&mut RootVisitor { only_young, visit });
        }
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

/// Puts a live object or null on the shadow stack, and gives its slot.
#[inline]
pub fn push_root(object: Ref) -> *mut Ref {
    let slot = shared().shadow_top;
    assert!(slot < heap().roots.shadow_stack.range().end, "the shadow stack is full");
    shared().shadow_top = slot + WORD;
    Ref::from_address(slot).write(0, object);
    slot as *mut Ref
}

/// Undoes the last [`push_root`], and gives the object's present address.
#[inline]
pub fn pop_root() -> Ref {
    shared().shadow_top -= WORD;
    Ref::from_address(shared().shadow_top).read(0)
}

/// A slot of the shadow stack for the length of a scope. Roots are dropped newest first.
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
        debug_assert_eq!(self.slot.address() + WORD, shared().shadow_top);
        shared().shadow_top = self.slot.address();
    }
}
