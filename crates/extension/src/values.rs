//! The native functions with which the program reads its arguments and makes its result.
//!
//! # Safety
//! The program passes objects that are live or null, and tests an object's kind before it reads it.
//! What it reads is borrowed. What it makes is a new reference, which a container or the call takes
//! over, or null after a failure, which the call reports when it ends.

use keelback_gc::Ref;

use crate::api::*;
use crate::state::{Call, state};

/// Notes a failure to make an object.
#[inline]
pub fn checked(object: Object) -> Object {
    state().call.has_failed |= object.is_null();
    object
}

/// The kinds are numbered as in `rpython/_prelude/boundary.py`.
fn class_of_kind(kind: usize) -> Object {
    match kind {
        // SAFETY: `None` is always live.
        0 => unsafe { _Py_NoneStruct.ty },
        1 => &raw mut PyBool_Type,
        2 => &raw mut PyLong_Type,
        3 => &raw mut PyFloat_Type,
        4 => &raw mut PyUnicode_Type,
        5 => &raw mut PyBytes_Type,
        6 => &raw mut PyList_Type,
        7 => &raw mut PyTuple_Type,
        _ => &raw mut PyDict_Type,
    }
}

macro_rules! natives {
    ($($(#[$doc:meta])* fn $name:ident($($param:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {$(
        $(#[$doc])*
        #[unsafe(export_name = concat!("kb_", stringify!($name)))]
        unsafe extern "C" fn $name($($param: $type),*) $(-> $result)? {
            // SAFETY: see the module's comment.
            #[allow(unused_unsafe)]
            unsafe { $body }
        }
    )*};
}

natives! {
    /// The program reads its arguments there, and stores its result.
    fn py_call() -> *mut Call { &raw mut state().call }
    fn py_raise(class: Object, message: Object) { state().call.exception = Some([class, message]) }
    /// Keeps a borrowed object until the call ends.
    fn py_keep(object: Object) { state().kept.push(share(object)) }
    fn py_share(object: Object) -> Object { share(object) }


    fn py_class(kind: usize) -> Object { class_of_kind(kind) }
    fn py_is(object: Object, kind: usize) -> u64 { is_instance(object, class_of_kind(kind)).into() }
    fn py_type_name(object: Object) -> Ref {
        let object = if object.is_null() { none() } else { share(object) };
        let name = crate::state::call_setup(c"type_name", [object, none()]);
        let text = if name.is_null() { keelback_gc::new_text(&[]) } else { py_to_text(name) };
        Py_DecRef(name);
        text
    }
    /// Whether the number that was just read as -1 was really too large.
    fn py_overflowed() -> u64 {
        let overflowed = !PyErr_Occurred().is_null();
        PyErr_Clear();
        overflowed.into()
    }

    fn py_to_bool(object: Object) -> u64 { (PyObject_IsTrue(object) > 0).into() }
    fn py_to_int(object: Object) -> i64 { PyLong_AsLongLong(object) }
    /// Never calls `__float__`, which could free what the program has borrowed.
    fn py_to_float(object: Object) -> f64 {
        let is_float = is_instance(object, &raw mut PyFloat_Type);
        if is_float { PyFloat_AsDouble(object) } else { PyLong_AsDouble(object) }
    }
    fn py_to_bytes(object: Object) -> Ref {
        let (start, length) = (PyBytes_AsString(object).cast(), PyBytes_Size(object) as usize);
        keelback_gc::new_bytes(std::slice::from_raw_parts(start, length))
    }
    fn py_to_text(object: Object) -> Ref {
        let length = PyUnicode_GetLength(object);
        let text = keelback_gc::new_text_to_fill(length as usize);
        PyUnicode_AsUCS4(object, text.items_mut().as_mut_ptr(), length, 0);
        text
    }
    fn py_list_length(list: Object) -> isize { PyList_Size(list) }
    /// Null if the list has shrunk meanwhile.
    fn py_list_item(list: Object, index: isize) -> Object {
        let item = PyList_GetItem(list, index);
        if item.is_null() { PyErr_Clear() }
        item
    }
    fn py_tuple_length(tuple: Object) -> isize { PyTuple_Size(tuple) }
    fn py_tuple_item(tuple: Object, index: isize) -> Object { PyTuple_GetItem(tuple, index) }
    /// Puts the next entry where `py_entry` says, and gives the position after it, or zero at the end.
    fn py_dict_next(dict: Object, position: isize) -> isize {
        let (mut position, mut key, mut value) = (position, NULL, NULL);
        let is_found = PyDict_Next(dict, &mut position, &mut key, &mut value) != 0;
        state().entry = [key, value];
        if is_found { position } else { 0 }
    }
    fn py_entry() -> *mut [Object; 2] { &raw mut state().entry }

    fn py_none() -> Object { none() }
    fn py_from_bool(value: i64) -> Object { PyBool_FromLong(value) }
    fn py_from_int(value: i64) -> Object { checked(PyLong_FromLongLong(value)) }
    fn py_from_float(value: f64) -> Object { checked(PyFloat_FromDouble(value)) }
    fn py_from_bytes(bytes: Ref) -> Object {
        checked(PyBytes_FromStringAndSize(bytes.items().as_ptr(), bytes.length() as isize))
    }
    fn py_from_text(text: Ref) -> Object {
        checked(PyUnicode_FromWideChar(text.items().as_ptr(), text.length() as isize))
    }
    fn py_new_list(length: isize) -> Object { checked(PyList_New(length)) }
    fn py_new_tuple(length: isize) -> Object { checked(PyTuple_New(length)) }
    fn py_new_dict() -> Object { checked(PyDict_New()) }
    fn py_set_list_item(list: Object, index: isize, item: Object) {
        if list.is_null() { Py_DecRef(item) } else { PyList_SetItem(list, index, item); }
    }
    fn py_set_tuple_item(tuple: Object, index: isize, item: Object) {
        if tuple.is_null() { Py_DecRef(item) } else { PyTuple_SetItem(tuple, index, item); }
    }
    fn py_set_dict_item(dict: Object, key: Object, value: Object) {
        if !state().call.has_failed && PyDict_SetItem(dict, key, value) != 0 {
            state().call.has_failed = true;
        }
        Py_DecRef(key);
        Py_DecRef(value);
    }
    /// Gives a list or a dict the contents of a new one. Both its old items and the new one are
    /// dropped only when the call ends, so that no finalizer runs before then.
    fn py_replace(target: Object, contents: Object) {
        let is_list = is_instance(target, &raw mut PyList_Type);
        let old = checked(match is_list {
            true => PyList_GetSlice(target, 0, isize::MAX),
            false => PyDict_Items(target),
        });
        state().kept.extend([old, contents]);
        if state().call.has_failed {
            return;
        }
        let status = if is_list {
            PyList_SetSlice(target, 0, isize::MAX, contents)
        } else {
            PyDict_Clear(target);
            PyDict_Update(target, contents)
        };
        state().call.has_failed = status != 0;
    }
}
