//! The part of CPython's stable ABI that the crate uses. The importing process defines it.

#![allow(non_snake_case, non_upper_case_globals)]

use std::ffi::{c_char, c_int, c_uint, c_void};

#[repr(C)]
pub struct Head {
    references: isize,
    pub ty: Object,
}

pub type Object = *mut Head;
pub const NULL: Object = std::ptr::null_mut();

pub const METH_KEYWORDS: c_int = 0x2;
pub const METH_VARARGS: c_int = 0x1;
pub const METH_FASTCALL: c_int = 0x80;
pub const TPFLAGS_BASETYPE: c_uint = 1 << 10;
pub const TPFLAGS_DEFAULT: c_uint = 1 << 18;
pub const TP_DEALLOC: c_int = 52;
pub const TP_NEW: c_int = 65;
pub const TP_FREE: c_int = 74;
pub const MOD_EXEC: c_int = 2;
pub const FILE_INPUT: c_int = 257;

#[repr(C)]
pub struct MethodDef {
    pub name: *const c_char,
    pub function: *const c_void,
    pub flags: c_int,
    pub doc: *const c_char,
}

/// Of a type or of a module. A list of them ends with [`Slot::END`].
#[repr(C)]
pub struct Slot(pub c_int, pub *const c_void);

impl Slot {
    pub const END: Slot = Slot(0, std::ptr::null());
}

#[repr(C)]
pub struct TypeSpec {
    pub name: *const c_char,
    pub size: c_int,
    pub item_size: c_int,
    pub flags: c_uint,
    pub slots: *const Slot,
}

#[repr(C)]
pub struct ModuleDef {
    /// `PyModuleDef_HEAD_INIT`, which is a reference count of one and zeroes.
    pub base: [usize; 5],
    pub name: *const c_char,
    pub doc: *const c_char,
    pub state_size: isize,
    pub methods: *const MethodDef,
    pub slots: *const Slot,
    pub collector_hooks: [usize; 3],
}

unsafe extern "C" {
    pub static mut _Py_NoneStruct: Head;
    pub static mut PyBool_Type: Head;
    pub static mut PyLong_Type: Head;
    pub static mut PyFloat_Type: Head;
    pub static mut PyUnicode_Type: Head;
    pub static mut PyBytes_Type: Head;
    pub static mut PyList_Type: Head;
    pub static mut PyTuple_Type: Head;
    pub static mut PyDict_Type: Head;
    pub static PyExc_RuntimeError: Object;

    pub fn Py_IncRef(object: Object);
    pub fn Py_DecRef(object: Object);
    pub fn Py_BuildValue(format: *const c_char, ...) -> Object;
    pub fn Py_CompileString(source: *const c_char, file: *const c_char, start: c_int) -> Object;
    pub fn PyArg_ParseTuple(args: Object, format: *const c_char, ...) -> c_int;
    pub fn PyEval_EvalCode(code: Object, globals: Object, locals: Object) -> Object;
    pub fn PyEval_GetBuiltins() -> Object;
    pub fn PyEval_SaveThread() -> *mut c_void;
    pub fn PyEval_RestoreThread(thread: *mut c_void);
    pub fn PyErr_Clear();
    pub fn PyErr_Occurred() -> Object;
    pub fn PyErr_SetString(class: Object, message: *const c_char);
    pub fn PyErr_Fetch(class: *mut Object, value: *mut Object, traceback: *mut Object);
    pub fn PyErr_Restore(class: Object, value: Object, traceback: Object);
    pub fn PyObject_CallFunctionObjArgs(callable: Object, ...) -> Object;
    pub fn PyObject_Call(callable: Object, arguments: Object, keywords: Object) -> Object;
    pub fn PyObject_IsTrue(object: Object) -> c_int;
    pub fn PyModuleDef_Init(definition: *mut ModuleDef) -> Object;
    pub fn PyCFunction_NewEx(method: *const MethodDef, receiver: Object, module: Object) -> Object;
    pub fn PyDescr_NewMethod(class: Object, method: *const MethodDef) -> Object;
    pub fn PyType_FromSpecWithBases(spec: *const TypeSpec, bases: Object) -> Object;
    pub fn PyType_GenericAlloc(class: Object, items: isize) -> Object;
    pub fn PyType_GetSlot(class: Object, slot: c_int) -> Option<unsafe extern "C" fn(Object)>;
    pub fn PyType_IsSubtype(class: Object, base: Object) -> c_int;

    pub fn PyBool_FromLong(value: i64) -> Object;
    pub fn PyLong_FromLongLong(value: i64) -> Object;
    pub fn PyLong_AsLongLong(object: Object) -> i64;
    pub fn PyLong_AsDouble(object: Object) -> f64;
    pub fn PyFloat_FromDouble(value: f64) -> Object;
    pub fn PyFloat_AsDouble(object: Object) -> f64;
    pub fn PyUnicode_FromWideChar(code_points: *const u32, length: isize) -> Object;
    pub fn PyUnicode_DecodeUTF8(bytes: *const u8, length: isize, errors: *const c_char) -> Object;
    pub fn PyUnicode_GetLength(text: Object) -> isize;
    pub fn PyUnicode_AsUCS4(text: Object, into: *mut u32, room: isize, nul: c_int) -> *mut u32;
    pub fn PyBytes_FromStringAndSize(bytes: *const u8, length: isize) -> Object;
    pub fn PyBytes_AsString(bytes: Object) -> *const c_char;
    pub fn PyBytes_Size(bytes: Object) -> isize;
    pub fn PyList_New(length: isize) -> Object;
    pub fn PyList_Size(list: Object) -> isize;
    pub fn PyList_GetItem(list: Object, index: isize) -> Object;
    pub fn PyList_GetSlice(list: Object, start: isize, end: isize) -> Object;
    pub fn PyList_SetItem(list: Object, index: isize, stolen: Object) -> c_int;
    pub fn PyList_SetSlice(list: Object, start: isize, end: isize, items: Object) -> c_int;
    pub fn PyTuple_New(length: isize) -> Object;
    pub fn PyTuple_Size(tuple: Object) -> isize;
    pub fn PyTuple_GetItem(tuple: Object, index: isize) -> Object;
    pub fn PyTuple_SetItem(tuple: Object, index: isize, stolen: Object) -> c_int;
    pub fn PyDict_New() -> Object;
    pub fn PyDict_Items(dict: Object) -> Object;
    pub fn PyDict_Next(dict: Object, at: *mut isize, key: *mut Object, value: *mut Object)
    -> c_int;
    pub fn PyDict_Clear(dict: Object);
    pub fn PyDict_Update(dict: Object, other: Object) -> c_int;
    pub fn PyDict_SetItem(dict: Object, key: Object, value: Object) -> c_int;
    pub fn PyDict_GetItemString(dict: Object, key: *const c_char) -> Object;
}

/// A new reference to `None`.
pub fn none() -> Object {
    // SAFETY: `None` is always there.
    unsafe { share(&raw mut _Py_NoneStruct) }
}

/// # Safety
/// The object is live or null.
pub unsafe fn share(object: Object) -> Object {
    // SAFETY: the caller's promise.
    unsafe { Py_IncRef(object) };
    object
}

/// # Safety
/// Both are live, or the object is null.
#[inline]
pub unsafe fn is_instance(object: Object, class: Object) -> bool {
    // SAFETY: the caller's promise.
    !object.is_null()
        && unsafe { (*object).ty == class || PyType_IsSubtype((*object).ty, class) != 0 }
}
