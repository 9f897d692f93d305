//! Running a program inside another's process: its entry point is called many times, and a failure
//! comes back to the caller. Calls may come from any thread, but only one at a time.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicUsize};

use keelback_abi::failure::Failure;
use keelback_abi::program::Program;

use crate::{stack, start};

/// Why a call was abandoned. The program's heap may be in any state after that.
#[derive(Debug)]
pub struct Stop {
    pub failure: Failure,
    /// The message and the traceback.
    pub report: String,
}

static STACK_TOP: AtomicUsize = AtomicUsize::new(0);
/// The caller's stack pointer during a call, and zero otherwise.
static CALLER: AtomicUsize = AtomicUsize::new(0);
static STOP: AtomicPtr<Stop> = AtomicPtr::new(std::ptr::null_mut());

pub fn load(program: &'static Program) {
    start::set_program(program);
}

/// Runs the entry point of the program that was loaded.
#[inline]
pub fn call() -> Result<(), Box<Stop>> {
    let (top, body) = match STACK_TOP.load(Relaxed) {
        0 => (make_stack()?, start_and_enter as extern "C" fn()),
        top => (top, enter as extern "C" fn()),
    };
    // SAFETY: no other call is on that stack.
    unsafe { stack::call_on(top, body, CALLER.as_ptr()) };
    CALLER.store(0, Relaxed);
    if STOP.load(Relaxed).is_null() {
        return Ok(());
    }
    // SAFETY: `abandon` made the box.
    Err(unsafe { Box::from_raw(STOP.swap(std::ptr::null_mut(), Relaxed)) })
}

#[cold]
fn make_stack() -> Result<usize, Box<Stop>> {
    let failure = Failure::OutOfMemory;
    let top = stack::make()
        .ok_or_else(|| Box::new(Stop { failure, report: failure.message().into() }))?;
    STACK_TOP.store(top, Relaxed);
    Ok(top)
}

extern "C" fn start_and_enter() {
    extern "C" fn at_exit() {
        start::wind_up();
    }
    start::start_heap();
    // SAFETY: the library that holds the function stays loaded until it has run.
    unsafe { libc::atexit(at_exit) };
    enter();
}

extern "C" fn enter() {
    start::run_entry();
}

pub(crate) fn is_in_call() -> bool {
    CALLER.load(Relaxed) != 0
}

/// Leaves the call that is under way.
pub(crate) fn abandon(stop: Stop) -> ! {
    STOP.store(Box::into_raw(Box::new(stop)), Relaxed);
    // SAFETY: a call is under way. What its frames own is leaked.
    unsafe { stack::return_to(CALLER.load(Relaxed)) }
}
