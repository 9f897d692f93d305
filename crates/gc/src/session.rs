//! The one heap, and the right to use it.

use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, PoisonError};

use keelback_abi::state::{State, TRAIL_CAPACITY};

use crate::heap::Heap;
use crate::{Hooks, Settings, Types};

#[unsafe(export_name = "kb_state")]
static mut STATE: State = State {
    nursery_free: 0,
    nursery_limit: 0,
    nursery_end: 0,
    shadow_top: 0,
    stack_limit: 0,
    raised_at: 0,
    trail_length: 0,
    trail: [0; TRAIL_CAPACITY],
};

static mut HEAP: MaybeUninit<Heap> = MaybeUninit::uninit();
static OWNER: Mutex<()> = Mutex::new(());

/// The heap exists while this does. Nothing else in the crate may be called without one.
#[must_use]
pub struct Session {
    _owner: MutexGuard<'static, ()>,
}

/// Makes an empty heap. Tests on several threads take turns: this waits for any other session.
pub fn start(types: Types, settings: Settings, hooks: Hooks) -> Session {
    let owner = OWNER.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: the lock is held, and the last session dropped its heap.
    unsafe { (&raw mut HEAP).write(MaybeUninit::new(Heap::new(types, settings, hooks))) };
    Session { _owner: owner }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: `start` made the heap, and the lock is still held.
        unsafe { (&raw mut HEAP).cast::<Heap>().drop_in_place() };
    }
}

/// The state that compiled code shares with the runtime.
#[inline]
pub fn state() -> *mut State {
    &raw mut STATE
}

/// Borrowed for one expression at a time.
#[inline]
pub(crate) fn shared() -> &'static mut State {
    // SAFETY: one thread uses the state, and no borrow lasts across a call.
    unsafe { &mut *state() }
}

/// Borrowed once by each entry point, and never while the program's code runs.
#[inline]
pub(crate) fn heap() -> &'static mut Heap {
    // SAFETY: callers hold the session, and entry points do not nest.
    unsafe { &mut *(&raw mut HEAP).cast::<Heap>() }
}
