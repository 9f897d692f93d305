//! The garbage collector: precise, generational and incremental.
//!
//! New objects are bump-allocated in a nursery. A minor collection copies its survivors to the old
//! space, where nothing moves. The old space is marked and swept a step at a time, each step right
//! after a minor collection.
//!
//! # Invariants
//! - An old or prebuilt object that may refer to a young one is remembered, or its card is marked.
//!   Any other has the `BARRIER` flag.
//! - During marking, a minor collection marks all that those objects refer to, and all that it
//!   copies. So marking is over when the roots lead to nothing new.
//! - There is one heap, and only the thread that holds the [`Session`] touches it.
//!
//! A function here that *can collect* invalidates every [`Ref`] that is not a root, and every slice
//! of an object. Finalizers run only when compiled code allocates and in [`collect`].
//!
//! The collector knows nothing of classes, source positions or the JIT.

mod barrier;
mod entry;
mod finalizers;
mod heap;
mod inspect;
mod large;
mod major;
mod marking;
mod memory;
mod minor;
mod nursery;
mod object;
mod old;
mod pace;
mod roots;
mod session;
mod settings;
mod types;
mod verify;

pub use barrier::{copy_items, field_barrier, fill_items, item_barrier};
pub use entry::{helper_address, natives};
pub use finalizers::without_finalizers;
pub use heap::{Event, Hooks, Statistics};
pub use memory::Mapping;
pub use object::Ref;
pub use roots::{Root, RootVisitor, add_root_walker, pop_root, push_root};
pub use session::{Session, start, state};
pub use settings::Settings;
pub use types::Types;

use keelback_abi::object::type_ids;
use session::heap;

/// A zeroed struct. It can collect.
#[inline]
pub fn allocate(type_id: u32) -> Ref {
    heap().allocate(type_id)
}

/// A zeroed array. It can collect.
#[inline]
pub fn allocate_array(type_id: u32, length: usize) -> Ref {
    heap().allocate_array(type_id, length)
}

/// A byte string. It can collect, so `bytes` must not be a slice of an object that can move.
#[inline]
pub fn new_bytes(bytes: &[u8]) -> Ref {
    new_array(type_ids::BYTES, bytes)
}

/// As [`new_bytes`], for code points.
#[inline]
pub fn new_text(code_points: &[u32]) -> Ref {
    new_array(type_ids::TEXT, code_points)
}

/// A text whose code points may be anything until the caller sets them. It can collect.
#[inline]
pub fn new_text_to_fill(length: usize) -> Ref {
    heap().allocate_array_to_fill(type_ids::TEXT, length, length * size_of::<u32>())
}

#[inline]
fn new_array<T: Copy>(type_id: u32, items: &[T]) -> Ref {
    let array = heap().allocate_array_to_fill(type_id, items.len(), size_of_val(items));
    // SAFETY: the array is fresh, and its type has items of `T`, which are not references.
    unsafe { array.items_mut() }.copy_from_slice(items);
    array
}

/// A weak reference to an object or to null. It can collect.
///
/// # Safety
/// The target is live or null.
pub unsafe fn new_weak_ref(target: Ref) -> Ref {
    let target = Root::new(target);
    let weak = allocate(type_ids::WEAK_REF);
    heap().point_weakly(weak, target.get());
    weak
}

/// The target of a weak reference, or null once that has died.
///
/// # Safety
/// `weak` is a live weak reference.
pub unsafe fn weak_ref_target(weak: Ref) -> Ref {
    weak.link()
}

/// A number that never changes and that no other live object has; zero for null. It cannot collect.
///
/// # Safety
/// The object is live or null.
pub unsafe fn identity(object: Ref) -> usize {
    heap().final_address(object).address()
}

/// Whether a collection may change the object's address.
#[inline]
pub fn can_move(object: Ref) -> bool {
    heap().nursery.bounds().contains(object)
}

/// Empties the nursery, after which no live object can move.
pub fn collect_young() {
    heap().collect_young();
}

/// Frees everything that is unreachable, then runs finalizers.
pub fn collect() {
    heap().collect_all();
    finalizers::run_pending();
}

/// Stops or resumes the automatic collection of the old space. The nursery is always collected.
pub fn set_enabled(enabled: bool) {
    heap().enabled = enabled;
}

pub fn is_enabled() -> bool {
    heap().enabled
}

/// Counts memory outside the heap, which dying objects will free, towards the next collection.
pub fn add_memory_pressure(bytes: usize) {
    heap().add_pressure(bytes);
}

pub fn statistics() -> Statistics {
    heap().statistics()
}

pub fn types() -> &'static Types {
    &heap().types
}
