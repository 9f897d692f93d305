//! Importing the module: the program's Python source runs, with the primitives that it needs.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null;

use keelback_abi::extension::SETUP_REQUEST;
use keelback_abi::program::Program;
use keelback_runtime::{embedded, stdout};

use crate::api::*;
use crate::state::{Constructor, Parameter, Signature, call_setup, state};
use crate::{calls, handles};

/// What the module's `PyInit_` function returns.
///
/// # Safety
/// Python is importing the module, and the compiler made `program` for that.
pub unsafe fn initialize(program: &'static Program) -> *mut c_void {
    embedded::load(program);
    stdout::redirect(|bytes| state().output.extend(bytes));
    let definition = Box::leak(Box::new(ModuleDef {
        base: [1, 0, 0, 0, 0],
        name: c"keelback".as_ptr(),
        doc: null(),
        state_size: 0,
        methods: null(),
        slots: Box::leak(Box::new([Slot(MOD_EXEC, fill as _), Slot::END])).as_ptr(),
        collector_hooks: [0; 3],
    }));
    // SAFETY: the definition is never freed.
    unsafe { PyModuleDef_Init(definition).cast() }
}

/// A module that is imported again gets the same members, as there is only one program.
unsafe extern "C" fn fill(module: Object) -> c_int {
    // SAFETY: Python passes a live module.
    unsafe {
        if state().setup.is_null() && run_setup().is_none() {
            state().setup = NULL;
            return -1;
        }
        let result = call_setup(c"fill", [share(module), none()]);
        Py_DecRef(result);
        if result.is_null() { -1 } else { 0 }
    }
}

/// What it makes lasts as long as the process.
fn run_setup() -> Option<()> {
    let made = |object: Object| (!object.is_null()).then_some(object);
    let primitive = |name: &'static CStr, function| {
        let method = MethodDef { name: name.as_ptr(), function, flags: METH_VARARGS, doc: null() };
        // SAFETY: the definition is never freed.
        made(unsafe { PyCFunction_NewEx(Box::leak(Box::new(method)), NULL, NULL) })
    };
    // SAFETY: each object is checked as it is made, and the source is `bytes`.
    unsafe {
        let source = made(calls::run(SETUP_REQUEST, NULL, &[]))?;
        let code =
            made(Py_CompileString(PyBytes_AsString(source), c"<keelback>".as_ptr(), FILE_INPUT))?;
        state().setup = made(Py_BuildValue(
            c"{sOsNsNsNsN}".as_ptr(),
            c"__builtins__".as_ptr(),
            PyEval_GetBuiltins(),
            c"Handle".as_ptr(),
            made(handles::new_class(NULL))?,
            c"add_class".as_ptr(),
            primitive(c"add_class", add_class as _)?,
            c"add_constructor".as_ptr(),
            primitive(c"add_constructor", add_constructor as _)?,
            c"add_function".as_ptr(),
            primitive(c"add_function", add_function as _)?,
        ))?;
        made(PyEval_EvalCode(code, state().setup, state().setup)).map(drop)
    }
}

/// `add_class(base)` makes the class that has the next number.
unsafe extern "C" fn add_class(_: Object, bases: Object) -> Object {
    // SAFETY: the program's source passes one class of handles.
    let class = unsafe { share(handles::new_class(bases)) };
    state().classes.push(class);
    class
}

/// `add_constructor(cls, function)` says that calling the class calls the function added last.
unsafe extern "C" fn add_constructor(_: Object, arguments: Object) -> Object {
    // SAFETY: the program's source passes those two.
    let [class, function] = [0, 1].map(|at| unsafe { share(PyTuple_GetItem(arguments, at)) });
    let number = state().signatures.len() - 1;
    state().constructors.insert(class, Constructor { number, function });
    none()
}

/// `add_function(name, doc, least, most, owner, parameters)` makes the function that has the next
/// number. The owner is the class of a method, or else the module's name. Each parameter is a pair,
/// as [`Parameter`] has it.
unsafe extern "C" fn add_function(_: Object, arguments: Object) -> Object {
    let (mut name, mut doc) = (null::<c_char>(), null::<c_char>());
    let (mut least, mut most, mut owner, mut pairs) = (0usize, 0usize, NULL, NULL);
    // SAFETY: the format matches the variables, and the definition and its text are never freed.
    unsafe {
        let format = c"ssnnOO".as_ptr();
        if PyArg_ParseTuple(
            arguments, format, &mut name, &mut doc, &mut least, &mut most, &mut owner, &mut pairs,
        ) == 0
        {
            return NULL;
        }
        let Some(function) = calls::entry_point(state().signatures.len()) else {
            PyErr_SetString(PyExc_RuntimeError, c"the module has too many functions".as_ptr());
            return NULL;
        };
        let parameter = |index| {
            let [name, is_required] =
                [0, 1].map(|at| PyTuple_GetItem(PyTuple_GetItem(pairs, index), at));
            Parameter { name: share(name), is_required: PyObject_IsTrue(is_required) > 0 }
        };
        let parameters = (0..PyTuple_Size(pairs)).map(parameter).collect();
        state().signatures.push(Signature { arity: least..=most, parameters });
        let [name, doc] =
            [name, doc].map(|text| CStr::from_ptr(text).to_owned().into_raw().cast_const());
        let flags = METH_FASTCALL | METH_KEYWORDS;
        let method = Box::leak(Box::new(MethodDef { name, function, flags, doc }));
        match is_instance(owner, &raw mut PyUnicode_Type) {
            true => PyCFunction_NewEx(method, NULL, owner),
            false => PyDescr_NewMethod(owner, method),
        }
    }
}
