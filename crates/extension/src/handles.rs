//! The Python objects that stand for the program's instances.
//!
//! The program keeps each such instance in a slot of a list until its handle is dropped. An
//! instance has one handle at a time, so `is` works on them. One that only its constructor can give
//! to Python needs no identity for that.

use crate::api::*;
use crate::calls;
use crate::state::state;
use crate::values::checked;

#[repr(C)]
struct Handle {
    head: Head,
    slot: i64,
    identity: i64,
}

/// `rpython/_prelude/boundary.py` has it too.
const NO_IDENTITY: i64 = -1;

/// A class of handles. Those that `type` makes are slower to call, and the collector tracks them.
///
/// # Safety
/// `bases` is a tuple of one such class, or null.
pub unsafe fn new_class(bases: Object) -> Object {
    let slots = [Slot(TP_NEW, calls::construct as _), Slot(TP_DEALLOC, deallocate as _), Slot::END];
    let spec = TypeSpec {
        name: c"keelback.Handle".as_ptr(),
        size: size_of::<Handle>() as _,
        item_size: 0,
        flags: TPFLAGS_DEFAULT | TPFLAGS_BASETYPE,
        slots: slots.as_ptr(),
    };
    // SAFETY: Python keeps only the name, which is static.
    unsafe { PyType_FromSpecWithBases(&spec, bases) }
}

/// Whether the program made it. One from `object.__new__` is all zeroes.
unsafe fn is_genuine(handle: *const Handle) -> bool {
    // SAFETY: callers pass a live handle.
    unsafe { (*handle).identity != 0 }
}

unsafe extern "C" fn deallocate(object: Object) {
    let handle = object.cast::<Handle>();
    // SAFETY: Python passes a handle. An instance of a heap type holds a reference to its type.
    unsafe {
        if is_genuine(handle) {
            if (*handle).identity != NO_IDENTITY {
                state().handles.remove(&(*handle).identity);
            }
            state().released.push((*handle).slot);
        }
        let class = (*object).ty;
        PyType_GetSlot(class, TP_FREE).inspect(|free| free(object));
        Py_DecRef(class);
    }
}

/// The slot of a handle of that class, or -1 for any other object.
#[unsafe(no_mangle)]
unsafe extern "C" fn kb_py_handle_slot(object: Object, class: usize) -> i64 {
    let handle = object.cast::<Handle>();
    // SAFETY: the object is live or null, and its type says whether it is a handle.
    unsafe {
        let fits = is_instance(object, state().classes[class]) && is_genuine(handle);
        if fits { (*handle).slot } else { -1 }
    }
}

/// A new reference to an instance's handle, or null if it has none.
#[unsafe(no_mangle)]
extern "C" fn kb_py_find_handle(identity: i64) -> Object {
    // SAFETY: a handle leaves the table when it dies.
    state().handles.get(&identity).map_or(NULL, |&handle| unsafe { share(handle) })
}

#[unsafe(no_mangle)]
extern "C" fn kb_py_new_handle(class: usize, slot: i64, identity: i64) -> Object {
    // SAFETY: the class extends the base class, so its instances are handles.
    unsafe {
        let object = checked(PyType_GenericAlloc(state().classes[class], 0));
        match object.cast::<Handle>().as_mut() {
            Some(handle) => {
                (handle.slot, handle.identity) = (slot, identity);
                if identity != NO_IDENTITY {
                    state().handles.insert(identity, object);
                }
            }
            None => state().released.push(slot),
        }
        object
    }
}

/// The slot of a handle that Python has dropped, or -1.
#[unsafe(no_mangle)]
extern "C" fn kb_py_take_released() -> i64 {
    state().released.pop().unwrap_or(-1)
}
