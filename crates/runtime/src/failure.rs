//! Stopping the program loudly.

use std::cell::Cell;
use std::fmt::Display;
use std::io::Write;

use keelback_abi::failure::Failure;
use keelback_abi::object::type_ids;
use keelback_gc::Ref;

use crate::traceback::{self, Traceback};
use crate::{embedded, exit, program, stdout};

/// `EX_SOFTWARE`, which tells a bug of ours from a failure of the program's.
const INTERNAL_ERROR: i32 = 70;

thread_local! {
    static EXPLANATION: Cell<String> = const { Cell::new(String::new()) };
}

/// Gives the message of the exception that is about to stop the program.
pub fn explain_exception(message: &[u8]) {
    EXPLANATION.set(format!(": {}", String::from_utf8_lossy(message)));
}

#[unsafe(no_mangle)]
extern "C" fn kb_fail(failure: usize) -> ! {
    stop(Failure::ALL[failure], Ref::NULL)
}

#[unsafe(no_mangle)]
extern "C" fn kb_trap(failure: usize, operand: Ref) -> ! {
    stop(Failure::ALL[failure], operand)
}

/// Prints a traceback and exits. The operand is the exception for [`Failure::Uncaught`]; otherwise
/// it is null or a string to show in place of the usual message.
pub fn stop(failure: Failure, operand: Ref) -> ! {
    let mut traceback = Traceback::default();
    if failure == Failure::Uncaught {
        traceback.add_path_of_exception();
    }
    stop_with(traceback, failure, operand)
}

/// As [`stop`], with the positions of frames that lie inside all those on the stack, outermost
/// first.
#[cold]
pub fn stop_at(failure: Failure, operand: Ref, positions: &[u32]) -> ! {
    let mut traceback = Traceback::default();
    positions.iter().rev().for_each(|&position| traceback.add(position));
    stop_with(traceback, failure, operand)
}

fn stop_with(mut traceback: Traceback, failure: Failure, operand: Ref) -> ! {
    // The failure matters more than any output that is lost.
    let _ = stdout::flush();
    traceback.add_stack();
    let description = describe(failure, operand);
    if embedded::is_in_call() {
        let message = description.split_once(": ").map_or(&*description, |(_, message)| message);
        let report = format!("{message}\n{traceback}").trim_end().into();
        embedded::abandon(embedded::Stop { failure, report });
    }
    report(format_args!("{traceback}{description}\n"));
    exit(1)
}

pub(crate) fn stop_for_bug(panic: &std::panic::PanicHookInfo) -> ! {
    let mut traceback = Traceback::default();
    traceback.add_stack();
    let _ = stdout::flush();
    report(format_args!("{traceback}SystemError: a bug in keelback's runtime: {panic}\n"));
    // SAFETY: it ends the process, without the exit actions, whose state may be broken.
    unsafe { libc::_exit(INTERNAL_ERROR) }
}

fn describe(failure: Failure, operand: Ref) -> String {
    let with_message = |message: &str| format!("{}: {message}", failure.exception());
    if operand.is_null() {
        return with_message(failure.message());
    }
    // SAFETY: the operand is live, and each arm reads the items of its own type.
    unsafe {
        match (operand.type_id(), program()) {
            (type_ids::BYTES, _) => with_message(&String::from_utf8_lossy(operand.items())),
            (type_ids::TEXT, _) => {
                let decode = |&code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
                with_message(&operand.items().iter().map(decode).collect::<String>())
            }
            (type_id, Some(program)) => {
                let class = traceback::text(program, program.type_names.get()[type_id as usize]);
                format!("{class}{}", EXPLANATION.take())
            }
            (_, None) => with_message(failure.message()),
        }
    }
}

/// If standard error is gone too, only the exit status is left to speak.
pub(crate) fn report(text: impl Display) {
    let _ = std::io::stderr().write_all(text.to_string().as_bytes());
}
