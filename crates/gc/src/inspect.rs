//! The native functions by which a program looks at its heap.
//!
//! # Safety
//! Each argument is a live object or null.

#![allow(clippy::missing_safety_doc)]

use std::cell::RefCell;
use std::sync::Once;

use crate::session::heap;
use crate::types::size_of_object;
use crate::{Ref, add_root_walker};

thread_local! {
    /// What the last listing has yet to give. These are roots.
    static LISTED: RefCell<Vec<Ref>> = const { RefCell::new(Vec::new()) };
}

fn list(mut objects: Vec<Ref>) -> i64 {
    static WALKER: Once = Once::new();
    WALKER.call_once(|| {
        add_root_walker(|visitor| {
            LISTED.with_borrow_mut(|listed| listed.iter_mut().for_each(|root| visitor.visit(root)));
        });
    });
    objects.retain(|object| !object.is_null());
    let count = objects.len();
    LISTED.with_borrow_mut(|listed| listed.extend(objects.into_iter().rev()));
    count as i64
}

#[unsafe(no_mangle)]
pub extern "C" fn kb_gc_list_roots() -> i64 {
    let mut roots = heap().roots.written_prebuilt.clone();
    heap().roots.walker().walk(false, &mut |root| roots.push(*root));
    list(roots)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kb_gc_list_referents(object: Ref) -> i64 {
    let mut referents = Vec::new();
    if !object.is_null() {
        heap().types.each_ref(object, |offset| referents.push(object.read(offset)));
    }
    list(referents)
}

#[unsafe(no_mangle)]
pub extern "C" fn kb_gc_next_listed() -> Ref {
    LISTED.with_borrow_mut(Vec::pop).unwrap_or_default()
}

#[unsafe(no_mangle)]
pub extern "C" fn kb_gc_untyped(object: Ref) -> Ref {
    object
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn kb_gc_size_of(object: Ref) -> i64 {
    if object.is_null() { 0 } else { size_of_object(heap().types.of(object), object) as i64 }
}

/// The object has a finalizer, and its first field is a reference.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kb_gc_guard(guardian: Ref) {
    heap().finalizers.guard(guardian);
}

#[unsafe(no_mangle)]
pub extern "C" fn kb_gc_time() -> i64 {
    crate::statistics().time.as_nanos() as i64
}

#[unsafe(no_mangle)]
pub extern "C" fn kb_gc_nursery_size() -> i64 {
    heap().nursery.size() as i64
}

#[unsafe(no_mangle)]
pub extern "C" fn kb_gc_old_size(peak: u64) -> i64 {
    let statistics = crate::statistics();
    statistics.old_size.max(if peak != 0 { statistics.peak_old_size } else { 0 }) as i64
}
