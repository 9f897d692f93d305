//! Old objects too large for a size class, each from the system's allocator.

use crate::Ref;

const KEPT_BY_THE_LIBRARY: usize = 8 << 20;

struct Allocation {
    object: Ref,
    /// The bytes before the header, which hold the cards.
    prefix: usize,
    size: usize,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: `calloc` gave this address, and the object is dead.
        unsafe { libc::free((self.object.address() - self.prefix) as *mut _) };
    }
}

#[derive(Default)]
pub(crate) struct LargeSpace {
    allocations: Vec<Allocation>,
    unswept: Vec<Allocation>,
    /// The bytes of the objects that the sweep has found live so far.
    pub survived: usize,
}

impl LargeSpace {
    /// Zeroed memory, or `None` if the system has no more.
    pub fn allocate(&mut self, cards: usize, size: usize) -> Option<Ref> {
        if self.allocations.capacity() == 0 {
            // The C library keeps twice the largest block that it has seen freed. It would otherwise
            // hand dead arrays back to the kernel, only to fault the pages in again for the next.
            // SAFETY: `free` accepts whatever `malloc` gives.
            unsafe { libc::free(std::hint::black_box(libc::malloc(KEPT_BY_THE_LIBRARY / 2))) };
        }
        let prefix = cards.next_multiple_of(16);
        // SAFETY: `calloc` accepts any size.
        let start = unsafe { libc::calloc(1, prefix.checked_add(size)?) };
        if start.is_null() {
            return None;
        }
        let object = Ref::from_address(start.expose_provenance() + prefix);
        self.allocations.push(Allocation { object, prefix, size });
        Some(object)
    }

    pub fn start_sweep(&mut self) {
        self.survived = 0;
        self.unswept.append(&mut self.allocations);
    }

    /// Frees about that many bytes, and says whether the sweep is over.
    pub fn sweep(&mut self, live_mark: u32, mut budget: usize) -> bool {
        while budget != 0
            && let Some(allocation) = self.unswept.pop()
        {
            if allocation.object.has(live_mark) {
                self.survived += allocation.size;
                self.allocations.push(allocation);
            } else {
                budget = budget.saturating_sub(allocation.size);
            }
        }
        self.unswept.is_empty()
    }
}
