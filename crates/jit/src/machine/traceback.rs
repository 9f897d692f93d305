//! Keeps the path of the latest exception as compiled functions do, in case nothing catches it.

use keelback_abi::state::{State, TRAIL_CAPACITY};

fn change(action: impl FnOnce(&mut State)) {
    // SAFETY: the program is waiting for the machine, so nothing else uses the state.
    action(unsafe { &mut *keelback_gc::state() });
}

/// An unknown position is that of a handler which passes the exception on.
pub fn raised_at(position: u32) {
    if position != 0 {
        change(|state| (state.raised_at, state.trail_length) = (position, 0));
    }
}

/// The exception has come out of the call at this position.
pub fn passed(position: u32) {
    change(|state| {
        state.trail[state.trail_length as usize % TRAIL_CAPACITY] = position;
        state.trail_length = state.trail_length.wrapping_add(1);
    });
}
