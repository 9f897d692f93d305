//! The symbols that compiled code calls: the helpers of `abi`'s `heap.rs`, and native functions.

use keelback_abi::heap::{CARD_SHIFT, Helper, flags};
use keelback_abi::object::FLAGS_OFFSET;

use crate::session::heap;
use crate::{Ref, barrier, finalizers};

/// The address of a helper for the JIT's code.
/// These run no finalizer, since a trace moves its allocations past its loads and stores.
pub fn helper_address(helper: Helper) -> usize {
    let address = match helper {
        Helper::Reserve => kb_reserve_in_trace as *const (),
        Helper::New => new_in_trace as *const (),
        Helper::NewArray => new_array_in_trace as *const (),
        Helper::FieldBarrier => kb_field_barrier as *const (),
        Helper::ItemBarrier => kb_item_barrier as *const (),
        Helper::CopyRefs => kb_copy_refs as *const (),
        Helper::FillItems => kb_fill_items as *const (),
        Helper::Fail | Helper::Trap => unreachable!("a trace stops through its exits"),
    };
    address.expose_provenance()
}

/// Defines a function that runs `$fast`, which may return, then calls `$slow` with every register
/// that C lets it change saved.
macro_rules! preserving {
    ($name:ident, $slow:ident, [$($fast:literal),*] $($operands:tt)*) => {
        #[unsafe(no_mangle)]
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                $($fast,)*
                "push rbp",
                "mov rbp, rsp",
                ".irp reg, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
                "push \\reg",
                ".endr",
                "sub rsp, 256",
                "and rsp, -16",
                ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
                "movaps [rsp + 16 * \\n], xmm\\n",
                ".endr",
                "call {slow}",
                ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
                "movaps xmm\\n, [rsp + 16 * \\n]",
                ".endr",
                "lea rsp, [rbp - 72]",
                ".irp reg, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax",
                "pop \\reg",
                ".endr",
                "pop rbp",
                "ret",
                slow = sym $slow
                $($operands)*
            )
        }
    };
}

preserving!(kb_reserve, reserve, []);
preserving!(kb_reserve_in_trace, reserve_in_trace, []);
preserving!(kb_field_barrier, field_barrier, []);
preserving!(kb_item_barrier, item_barrier, [
    "test byte ptr [rdi + {flags}], {dirty}",
    "jz 2f",
    "push rsi",
    "shr rsi, {shift}",
    "not rsi",
    "mov byte ptr [rdi + rsi], 1",
    "pop rsi",
    "ret",
    "2:"
], flags = const FLAGS_OFFSET, dirty = const flags::CARDS_DIRTY, shift = const CARD_SHIFT);

extern "C" fn reserve(size: usize) {
    heap().reserve(size);
    if finalizers::run_pending() && !heap().nursery.is_ready_for(size) {
        heap().reserve(size);
    }
}

extern "C" fn reserve_in_trace(size: usize) {
    heap().reserve(size);
}

extern "C" fn new_in_trace(type_id: usize) -> Ref {
    crate::allocate(type_id as u32)
}

extern "C" fn new_array_in_trace(type_id: usize, length: usize) -> Ref {
    crate::allocate_array(type_id as u32, length)
}

unsafe extern "C" fn field_barrier(object: Ref) {
    // SAFETY: compiled code is storing into the object.
    unsafe { barrier::field_barrier(object) }
}

unsafe extern "C" fn item_barrier(array: Ref, index: usize) {
    // SAFETY: compiled code is storing this item.
    unsafe { barrier::item_barrier(array, index) }
}

// Finalizers run first, because the new object must come back fresh.
#[unsafe(no_mangle)]
extern "C" fn kb_new(type_id: usize) -> Ref {
    finalizers::run_pending();
    crate::allocate(type_id as u32)
}

#[unsafe(no_mangle)]
extern "C" fn kb_new_array(type_id: usize, length: usize) -> Ref {
    finalizers::run_pending();
    crate::allocate_array(type_id as u32, length)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kb_copy_refs(source: Ref, from: usize, target: Ref, to: usize, count: usize) {
    // SAFETY: compiled code has checked the ranges.
    unsafe { barrier::copy_items(source, from, target, to, count) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn kb_fill_items(array: Ref, start: usize, count: usize, bits: u64) {
    // SAFETY: compiled code has checked the range.
    unsafe { barrier::fill_items(array, start, count, bits) }
}

/// The collector's rows of `abi`'s table of native functions.
pub mod natives {
    use super::Ref;

    #[unsafe(no_mangle)]
    pub extern "C" fn kb_gc_collect() {
        crate::collect();
    }

    #[unsafe(no_mangle)]
    pub extern "C" fn kb_gc_collect_young() {
        crate::collect_young();
    }

    #[unsafe(no_mangle)]
    pub extern "C" fn kb_gc_set_enabled(enabled: u64) {
        crate::set_enabled(enabled != 0);
    }

    #[unsafe(no_mangle)]
    pub extern "C" fn kb_gc_is_enabled() -> u64 {
        crate::is_enabled().into()
    }

    #[unsafe(no_mangle)]
    pub extern "C" fn kb_gc_can_move(object: Ref) -> u64 {
        crate::can_move(object).into()
    }

    #[unsafe(no_mangle)]
    pub extern "C" fn kb_gc_add_memory_pressure(bytes: i64) {
        crate::add_memory_pressure(bytes.try_into().unwrap_or(0));
    }

    #[unsafe(no_mangle)]
    pub extern "C" fn kb_gc_set_max_heap_size(bytes: i64) {
        let limit = usize::try_from(bytes).ok().filter(|&bytes| bytes != 0);
        super::heap().settings.max_heap = limit.unwrap_or(usize::MAX);
    }

    /// # Safety
    /// The object is live or null.
    #[unsafe(no_mangle)]
    pub unsafe extern "C" fn kb_unique_id(object: Ref) -> i64 {
        // SAFETY: the caller's promise.
        unsafe { crate::identity(object) as i64 }
    }

    /// # Safety
    /// The object is live or null.
    #[unsafe(no_mangle)]
    pub unsafe extern "C" fn kb_identity_hash(object: Ref) -> i64 {
        // SAFETY: the caller's promise.
        let identity = unsafe { kb_unique_id(object) };
        // An address's low bits are zero, and hash tables index by those.
        identity ^ (identity >> 4)
    }

    /// # Safety
    /// The target is live or null.
    #[unsafe(no_mangle)]
    pub unsafe extern "C" fn kb_weak_ref_new(target: Ref) -> Ref {
        // SAFETY: the caller's promise.
        unsafe { crate::new_weak_ref(target) }
    }

    /// # Safety
    /// `weak` is a live weak reference.
    #[unsafe(no_mangle)]
    pub unsafe extern "C" fn kb_weak_ref_get(weak: Ref) -> Ref {
        // SAFETY: the caller's promise.
        unsafe { crate::weak_ref_target(weak) }
    }
}
