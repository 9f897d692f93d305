//! What the crate remembers, all under the global interpreter lock.

use std::ffi::CStr;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::api::*;

pub struct State {
    /// The globals of the program's Python source.
    pub setup: Object,
    pub signatures: Vec<Signature>,
    pub classes: Vec<Object>,
    /// For each class that Python can call.
    pub constructors: FxHashMap<Object, Constructor>,
    /// The handles that Python holds, by the identity of their objects.
    pub handles: FxHashMap<i64, Object>,
    /// The slots of the handles that Python has dropped.
    pub released: Vec<i64>,
    /// The thread whose call is in the program.
    pub caller: Option<NonZeroUsize>,
    pub call: Call,
    /// The key and the value that were last read from a dict.
    pub entry: [Object; 2],
    /// The references that last until the end of the call.
    pub kept: Vec<Object>,
    /// What the program has printed during the call.
    pub output: Vec<u8>,
    /// Whether the program was stopped, which may have left its heap in any state.
    pub is_broken: bool,
}

#[derive(Clone, Copy)]
pub struct Constructor {
    pub number: usize,
    pub function: Object,
}

pub struct Signature {
    /// How many arguments the function takes by position when none is a keyword.
    pub arity: RangeInclusive<usize>,
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    /// Interned, or `None` if it cannot be a keyword.
    pub name: Object,
    pub is_required: bool,
}

/// `rpython/_prelude/boundary.py` knows where the first six fields are.
#[repr(C)]
pub struct Call {
    pub request: i64,
    /// Null unless it is that of a method.
    pub receiver: Object,
    /// One that was left out is null, or past their count.
    pub arguments: *const Object,
    pub count: usize,
    pub result: Object,
    /// How many handles Python had dropped before it began.
    pub released: usize,
    /// The name of the class and the message, if it raised.
    pub exception: Option<[Object; 2]>,
    /// Whether a conversion has set Python's error.
    pub has_failed: bool,
}

impl Call {
    pub const fn new(request: i64, receiver: Object, arguments: &[Object]) -> Call {
        let (arguments, count) = (arguments.as_ptr(), arguments.len());
        Call {
            request,
            receiver,
            arguments,
            count,
            result: NULL,
            released: 0,
            exception: None,
            has_failed: false,
        }
    }
}

static mut STATE: State = State {
    setup: NULL,
    signatures: Vec::new(),
    classes: Vec::new(),
    constructors: FxHashMap::with_hasher(FxBuildHasher),
    handles: FxHashMap::with_hasher(FxBuildHasher),
    released: Vec::new(),
    caller: None,
    call: Call::new(0, NULL, &[]),
    entry: [NULL; 2],
    kept: Vec::new(),
    output: Vec::new(),
    is_broken: false,
};

/// Borrowed for one expression at a time, and never across a call into Python.
#[inline]
pub fn state() -> &'static mut State {
    // SAFETY: the global interpreter lock is held.
    unsafe { &mut *std::ptr::addr_of_mut!(STATE) }
}

/// Calls a function of the program's Python source, and drops the arguments. A null one is an error
/// that is already set.
pub fn call_setup(name: &CStr, arguments: [Object; 2]) -> Object {
    // SAFETY: the arguments are new references or null.
    unsafe {
        let function = PyDict_GetItemString(state().setup, name.as_ptr());
        let result = match arguments.contains(&NULL) {
            true => NULL,
            false => PyObject_CallFunctionObjArgs(function, arguments[0], arguments[1], NULL),
        };
        arguments.into_iter().for_each(|argument| Py_DecRef(argument));
        result
    }
}
