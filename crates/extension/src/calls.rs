//! A call from Python, from its arguments to its result or exception.

use std::ffi::c_void;
use std::num::NonZeroUsize;
use std::time::Duration;

use keelback_runtime::{embedded, stdout};

use crate::api::*;
use crate::state::{Call, Constructor, Signature, call_setup, state};

/// `rpython/_extension/interface.py` keeps to this.
const MAX_FUNCTIONS: usize = 4096;
const STUB_SIZE: usize = 11;
/// Up to this many arguments are put in order on the stack.
const FEW_ARGUMENTS: usize = 8;
const PAUSE: Duration = Duration::from_micros(50);

/// A method's C function is told nothing of which method it is, so each has a stub that adds its
/// number as a fifth argument.
#[unsafe(naked)]
unsafe extern "C" fn stubs() {
    std::arch::naked_asm!(
        ".set .Lnumber, 0",
        ".rept {count}",
        // `mov r8d, number` and `jmp dispatch`, spelt out so that every stub has the same size.
        ".byte 0x41, 0xb8",
        ".long .Lnumber",
        ".byte 0xe9",
        ".long 2f - . - 4",
        ".set .Lnumber, .Lnumber + 1",
        ".endr",
        "2: jmp {dispatch}",
        count = const MAX_FUNCTIONS,
        dispatch = sym dispatch,
    )
}

pub fn entry_point(number: usize) -> Option<*const c_void> {
    (number < MAX_FUNCTIONS).then(|| (stubs as *const c_void).wrapping_byte_add(number * STUB_SIZE))
}

unsafe extern "C" fn dispatch(
    receiver: Object,
    arguments: *const Object,
    count: usize,
    keywords: Object,
    number: usize,
) -> Object {
    // SAFETY: Python passes `count` arguments, then one for each of the keywords.
    unsafe {
        let slice =
            |length| if length == 0 { &[] } else { std::slice::from_raw_parts(arguments, length) };
        if keywords.is_null() && state().signatures[number].arity.contains(&count) {
            return run(number as i64, receiver, slice(count));
        }
        let named = if keywords.is_null() { 0 } else { PyTuple_Size(keywords) as usize };
        run_with_keywords(number, receiver, slice(count + named), count, keywords)
    }
}

/// The `tp_new` of every class of handles.
pub unsafe extern "C" fn construct(class: Object, arguments: Object, keywords: Object) -> Object {
    // SAFETY: Python passes a class, a tuple, and a dict or null.
    unsafe {
        let Some(&Constructor { number, function }) = state().constructors.get(&class) else {
            return call_setup(c"refuse_instance", [share(class), none()]);
        };
        let count = PyTuple_Size(arguments) as usize;
        if !keywords.is_null() || count > FEW_ARGUMENTS {
            return PyObject_Call(function, arguments, keywords);
        }
        let mut buffer = [NULL; FEW_ARGUMENTS];
        for (index, slot) in (0..).zip(&mut buffer[..count]) {
            *slot = PyTuple_GetItem(arguments, index);
        }
        dispatch(NULL, buffer.as_ptr(), count, NULL, number)
    }
}

/// Puts the arguments in order, if they are few and plainly right.
#[inline(never)]
unsafe fn run_with_keywords(
    number: usize,
    receiver: Object,
    values: &[Object],
    positional: usize,
    keywords: Object,
) -> Object {
    let Signature { arity, parameters } = &state().signatures[number];
    let mut buffer = [NULL; FEW_ARGUMENTS];
    let mut arrange = || {
        let slots = buffer.get_mut(..parameters.len()).filter(|_| positional <= *arity.end())?;
        slots.iter_mut().zip(&values[..positional]).for_each(|(slot, &value)| *slot = value);
        for (index, &value) in (0..).zip(&values[positional..]) {
            // SAFETY: each of these values has a keyword.
            let name = unsafe { PyTuple_GetItem(keywords, index) };
            let position = parameters.iter().position(|parameter| parameter.name == name)?;
            std::mem::replace(&mut slots[position], value).is_null().then_some(())?;
        }
        let mut pairs = parameters.iter().zip(slots);
        pairs.all(|(parameter, slot)| !parameter.is_required || !slot.is_null()).then_some(())
    };
    // SAFETY: the caller passes live objects.
    unsafe {
        match arrange() {
            Some(()) => run(number as i64, receiver, &buffer),
            None => run_with_binding(number, receiver, values, keywords),
        }
    }
}

/// Python itself puts the arguments in order, or says what is wrong with them.
#[cold]
unsafe fn run_with_binding(
    number: usize,
    receiver: Object,
    values: &[Object],
    keywords: Object,
) -> Object {
    // SAFETY: the caller passes live objects, and `bind` returns a tuple.
    unsafe {
        let all = PyTuple_New(values.len() as isize);
        for (index, &value) in values.iter().enumerate().filter(|_| !all.is_null()) {
            PyTuple_SetItem(all, index as isize, share(value));
        }
        let keywords = if keywords.is_null() { PyTuple_New(0) } else { share(keywords) };
        let given = Py_BuildValue(c"NN".as_ptr(), all, keywords);
        let bound = call_setup(c"bind", [PyLong_FromLongLong(number as i64), given]);
        if bound.is_null() {
            return NULL;
        }
        let omitted = PyDict_GetItemString(state().setup, c"Handle".as_ptr());
        let items = (0..PyTuple_Size(bound)).map(|index| PyTuple_GetItem(bound, index));
        let arguments: Vec<_> =
            items.map(|item| if item == omitted { NULL } else { item }).collect();
        let result = run(number as i64, receiver, &arguments);
        Py_DecRef(bound);
        result
    }
}

/// Runs the program for one request, and gives a new reference or sets Python's error.
///
/// # Safety
/// The receiver and the arguments are live or null.
#[inline(always)]
pub unsafe fn run(request: i64, receiver: Object, arguments: &[Object]) -> Object {
    let thread = this_thread();
    if (state().caller.is_some() || state().is_broken) && !wait_for_turn(thread) {
        return NULL;
    }
    state().caller = Some(thread);
    let released = state().released.len();
    state().call = Call { released, ..Call::new(request, receiver, arguments) };
    let outcome = embedded::call();
    // The output goes to memory, which cannot fail.
    let _ = stdout::flush();
    let Call { result, exception, has_failed, .. } = state().call;
    state().caller = None;
    let is_tidy = state().kept.is_empty() && state().output.is_empty();
    match outcome {
        Ok(()) if is_tidy && exception.is_none() && !has_failed => result,
        _ => finish(result, exception, has_failed, outcome.err()),
    }
}

/// The address of the thread's control block, which is its own first word.
#[inline]
fn this_thread() -> NonZeroUsize {
    let address: usize;
    // SAFETY: the x86-64 ABI keeps that address there, and it is never zero.
    unsafe {
        std::arch::asm!("mov {}, fs:0", out(reg) address, options(nostack, pure, readonly));
        NonZeroUsize::new_unchecked(address)
    }
}

/// Another call is in the program only if Python ran some code of its own during a conversion.
#[cold]
fn wait_for_turn(thread: NonZeroUsize) -> bool {
    while state().caller.is_some_and(|caller| caller != thread) {
        // SAFETY: nothing is touched while the lock is released.
        unsafe {
            let python = PyEval_SaveThread();
            std::thread::sleep(PAUSE);
            PyEval_RestoreThread(python);
        }
    }
    let refusal = match state().caller {
        Some(_) => c"the module was called from a finalizer while it was running",
        None if state().is_broken => c"the module was stopped by an earlier failure",
        None => return true,
    };
    // SAFETY: both are live.
    unsafe { PyErr_SetString(PyExc_RuntimeError, refusal.as_ptr()) };
    false
}

#[inline(never)]
fn finish(
    result: Object,
    mut exception: Option<[Object; 2]>,
    has_failed: bool,
    stop: Option<Box<embedded::Stop>>,
) -> Object {
    state().is_broken |= stop.is_some();
    let (kept, output) = (std::mem::take(&mut state().kept), std::mem::take(&mut state().output));
    // SAFETY: each object is a reference that the call owns, or null.
    unsafe {
        let text =
            |text: &str| PyUnicode_DecodeUTF8(text.as_ptr(), text.len() as isize, std::ptr::null());
        let (mut class, mut value, mut traceback) = (NULL, NULL, NULL);
        PyErr_Fetch(&mut class, &mut value, &mut traceback);
        kept.into_iter().for_each(|object| Py_DecRef(object));
        let mut is_written = true;
        if !output.is_empty() {
            let bytes = PyBytes_FromStringAndSize(output.as_ptr(), output.len() as isize);
            let written = call_setup(c"write", [bytes, none()]);
            is_written = !written.is_null();
            Py_DecRef(written);
        }
        if let Some(stop) = stop {
            exception = Some([text(stop.failure.exception()), text(&stop.report)]);
        }
        match exception {
            Some(exception) if is_written && !state().setup.is_null() => {
                [class, value, traceback].into_iter().for_each(|object| Py_DecRef(object));
                call_setup(c"fail", exception);
            }
            Some(_) if is_written => {
                PyErr_SetString(PyExc_RuntimeError, c"the module cannot get its memory".as_ptr());
            }
            _ if has_failed => PyErr_Restore(class, value, traceback),
            _ if is_written => return result,
            _ => {}
        }
        Py_DecRef(result);
        NULL
    }
}
