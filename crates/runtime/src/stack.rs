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

/// Makes the one stack and gives its top, unless there is no memory for it.
pub(crate) fn make() -> Option<usize> {
    let mapping = std::mem::ManuallyDrop::new(Mapping::new(size())?);
    let bounds = BOUNDS.get_or_init(|| mapping.range());
    // SAFETY: the mapping is new, and no program is running yet.
    unsafe {
        libc::mprotect(bounds.start as *mut _, GUARD, libc::PROT_NONE);
        (*keelback_gc::state()).stack_limit = bounds.start + RESERVE.min(bounds.len() / 2);
    }
    Some(bounds.end)
}

/// Calls `body` on another stack, having stored the stack pointer that [`return_to`] takes.
///
/// # Safety
/// `top` is that of a stack which is not in use.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn call_on(top: usize, body: extern "C" fn(), caller: *mut usize) {
    std::arch::naked_asm!(
        // After the usual prologue, a debugger takes a frame pointer of zero for the stack's end.
        "push rbp",
        "mov rbp, rsp",
        ".irp reg, rbx, r12, r13, r14, r15",
        "push \\reg",
        ".endr",
        "mov [rdx], rsp",
        "mov rbx, rsp",
        "mov rsp, rdi",
        "xor ebp, ebp",
        "call rsi",
        "mov rdi, rbx",
        "jmp {return_to}",
        return_to = sym return_to,
    )
}

/// Returns from a [`call_on`], however deep its body is.
///
/// # Safety
/// That call is under way, and stored this stack pointer.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn return_to(caller: usize) -> ! {
    std::arch::naked_asm!(
        "mov rsp, rdi",
        ".irp reg, r15, r14, r13, r12, rbx, rbp",
        "pop \\reg",
        ".endr",
        "ret",
    )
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
