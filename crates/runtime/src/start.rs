//! From `main` to the program's entry point, and back out.

use std::ffi::{CStr, c_char, c_int};
use std::sync::{Mutex, OnceLock};

use keelback_abi::failure::Failure;
use keelback_abi::program::Program;
use keelback_gc::{Hooks, Ref, Settings, Types};

use crate::allocator::{self, out_of_memory};
use crate::collections::log_collection;
use crate::{environment, failure, log, stack, stdout};

/// Python's status when it cannot write its output at exit.
const OUTPUT_LOST: i32 = 120;

static PROGRAM: OnceLock<&'static Program> = OnceLock::new();
static ARGUMENTS: OnceLock<Vec<&'static [u8]>> = OnceLock::new();
static AT_EXIT: Mutex<Vec<fn()>> = Mutex::new(Vec::new());

/// The compiled program, once it is running.
pub fn program() -> Option<&'static Program> {
    PROGRAM.get().copied()
}

/// The command line, starting with the program's name.
pub fn arguments() -> &'static [&'static [u8]] {
    ARGUMENTS.get().map_or(&[], Vec::as_slice)
}

/// Runs a compiled program to its end.
///
/// # Safety
/// The arguments are those of C's `main`, and the compiler made `program`.
pub unsafe fn run(program: &'static Program, argc: c_int, argv: *const *const c_char) -> ! {
    set_program(program);
    // SAFETY: `argv` has `argc` strings that last as long as the process.
    let argument = |index| unsafe { CStr::from_ptr(*argv.add(index)) }.to_bytes();
    ARGUMENTS.get_or_init(|| (0..argc as usize).map(argument).collect());
    for signal in [libc::SIGPIPE, libc::SIGXFSZ] {
        // SAFETY: no handler is installed. The write that would have signalled fails instead.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    extern "C" fn enter() {
        start_heap();
        exit(run_entry() as i32)
    }
    if let Some(top) = stack::make() {
        // SAFETY: the stack is new.
        unsafe { stack::call_on(top, enter, &mut 0) };
    }
    out_of_memory()
}

pub(crate) fn set_program(program: &'static Program) {
    PROGRAM.get_or_init(|| program);
    std::panic::set_hook(Box::new(|panic| failure::stop_for_bug(panic)));
}

fn running() -> &'static Program {
    program().expect("the program is set before it starts")
}

/// The heap lasts as long as the process.
pub(crate) fn start_heap() {
    allocator::set_reserve_aside();
    let root_stack_size = stack::size() / 4;
    std::mem::forget(keelback_gc::start(
        Types::new(running().types.get(), running().ref_offsets.get()),
        Settings { root_stack_size, ..environment::collector_settings() },
        Hooks { out_of_memory, finalize, observe: log::exists().then_some(log_collection) },
    ));
}

#[inline]
pub(crate) fn run_entry() -> i64 {
    // SAFETY: callers have made the heap and both stacks.
    let outcome = unsafe { (running().entry)() };
    if outcome.exception != 0 {
        crate::stop(Failure::Uncaught, Ref::from_address(outcome.exception));
    }
    outcome.result
}

fn finalize(object: Ref) {
    let finalizers = running().finalizers.get();
    // SAFETY: the collector kept the object alive. A finalizer may itself raise and catch, which
    // must not change what is known of an exception that is on its way out.
    unsafe {
        let state = keelback_gc::state();
        let raise = ((*state).raised_at, (*state).trail_length, (*state).trail);
        if let Some(finalizer) = finalizers[object.type_id() as usize] {
            finalizer(object.address());
        }
        ((*state).raised_at, (*state).trail_length, (*state).trail) = raise;
    }
}

/// Adds something to do when the program ends, in whatever way. The latest runs first.
pub fn at_exit(action: fn()) {
    if let Ok(mut actions) = AT_EXIT.lock() {
        actions.push(action);
    }
}

/// Ends the program, once its output is written.
pub fn exit(mut status: i32) -> ! {
    wind_up();
    if let Err(error) = stdout::flush() {
        failure::report(format_args!("OSError: cannot write to standard output: {error}\n"));
        status = if status == 0 { OUTPUT_LOST } else { status };
    }
    std::process::exit(status)
}

pub(crate) fn wind_up() {
    while let Some(action) = AT_EXIT.lock().ok().and_then(|mut actions| actions.pop()) {
        action();
    }
    log::flush();
}
