//! All that a built program links with, and the two ways into it.
//!
//! `keelback-link` builds this crate as a static library. It has no logic of its own.

use std::ffi::{c_char, c_int, c_void};

use keelback_abi::program::Program;
use keelback_jit as _;
use keelback_natives as _;

#[global_allocator]
static ALLOCATOR: keelback_runtime::Allocator = keelback_runtime::Allocator;

unsafe extern "C" {
    safe static kb_program: Program;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn main(argc: c_int, argv: *const *const c_char) -> c_int {
    // SAFETY: the C library passes the arguments, and the compiler wrote the program.
    unsafe { keelback_runtime::run(&kb_program, argc, argv) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kb_extension_init() -> *mut c_void {
    // SAFETY: Python calls this to import the module, and the compiler wrote the program.
    unsafe { keelback_extension::initialize(&kb_program) }
}
