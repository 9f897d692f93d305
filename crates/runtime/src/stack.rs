//! The stack that the program runs on, whose size does not depend on the shell's limit.

use std::ops::Range;
use std::sync::OnceLock;

use keelback_gc::Mapping;

const SIZE: usize = 64 << 20;
/// Left below the limit for code that never checks: functions outside call-graph cycles, the
/// runtime, the JIT and the C library.
const RESERVE: usize = 4 << 20;
const GUARD: usize = 64 << 10;

static BOUNDS: OnceLock<Range<usize>> = OnceLock::new();

/// Smaller where address space is limited, so that most of it is left for the heap.
pub(crate) fn size() -> usize {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the call writes one `rlimit`.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    (limit.rlim_cur as usize / 32).clamp(RESERVE / 2, SIZE) & !(GUARD - 1)
}

/// Runs `body` on a new stack, or returns if there is no memory for one.
pub(crate) fn run_on_new_stack(size: usize, body: extern "C" fn() -> !) {
    let Some(mapping) = Mapping::new(size) else { return };
    let bounds = BOUNDS.get_or_init(|| mapping.range());
    // SAFETY: the mapping is new and is never dropped, as `body` does not return.
    unsafe {
        libc::mprotect(bounds.start as *mut _, GUARD, libc::PROT_NONE);
        (*keelback_gc::state()).stack_limit = bounds.start + RESERVE.min(size / 2);
        std::arch::asm!(
            "mov rsp, rdi",
            "xor ebp, ebp",
            "call rsi",
            in("rdi") bounds.end,
            in("rsi") body,
            options(noreturn),
        );
    }
}

/// A call in progress.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub return_address: usize,
    /// The frame pointer of the function that the call returns to.
    pub pointer: usize,
}

/// Visits the calls on the program's stack, innermost first.
#[inline(never)]
pub(crate) fn walk(mut visit: impl FnMut(Frame)) {
    let Some(bounds) = BOUNDS.get() else { return };
    let mut pointer: usize;
    // SAFETY: this only reads a register.
    unsafe { std::arch::asm!("mov {}, rbp", out(reg) pointer, options(nomem, nostack)) };
    while (bounds.start + GUARD..bounds.end - 8).contains(&pointer) && pointer.is_multiple_of(8) {
        // SAFETY: both words are within the stack.
        let [caller, return_address] = unsafe { *(pointer as *const [usize; 2]) };
        visit(Frame { return_address, pointer: caller });
        if caller <= pointer {
            break;
        }
        pointer = caller;
    }
}
