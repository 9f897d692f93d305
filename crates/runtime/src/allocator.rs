//! Makes a failed allocation by Rust code an exhausted heap, where Rust would abort with a signal.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use keelback_abi::failure::Failure;
use keelback_gc::{Mapping, Ref};

const RESERVE_SIZE: usize = 2 << 20;
const LAST_WORDS: &[u8] = b"MemoryError: out of memory\n";

/// Address space that is given up when there is no other, so that a traceback can be made.
static RESERVE: Mutex<Option<Mapping>> = Mutex::new(None);
static HAS_RUN_OUT: AtomicBool = AtomicBool::new(false);

pub(crate) fn set_reserve_aside() {
    if let Ok(mut reserve) = RESERVE.lock() {
        *reserve = Mapping::new(RESERVE_SIZE);
    }
}

#[cold]
pub(crate) fn out_of_memory() -> ! {
    if HAS_RUN_OUT.swap(true, Ordering::Relaxed) {
        // SAFETY: the pointer and length are those of a slice, and the process then ends.
        unsafe {
            libc::write(libc::STDERR_FILENO, LAST_WORDS.as_ptr().cast(), LAST_WORDS.len());
            libc::_exit(1)
        }
    }
    drop(RESERVE.lock().map(|mut reserve| reserve.take()));
    crate::stop(Failure::OutOfMemory, Ref::NULL)
}

pub struct Allocator;

#[inline]
fn or_stop(memory: *mut u8) -> *mut u8 {
    if memory.is_null() { out_of_memory() } else { memory }
}

// SAFETY: each method passes its arguments to the system's allocator, and none unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        or_stop(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        or_stop(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise.
        or_stop(unsafe { System.realloc(memory, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}
