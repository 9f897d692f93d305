//! Address space from the operating system.

use std::ops::Range;

/// Zeroed memory that takes no room until it is touched.
#[derive(Debug)]
pub struct Mapping {
    start: usize,
    size: usize,
}

impl Mapping {
    pub fn new(size: usize) -> Option<Mapping> {
        Mapping::with_flags(size, 0)
    }

    /// Below 2 GiB while there is room, where the JIT can name an object with an immediate.
    pub(crate) fn low(size: usize) -> Option<Mapping> {
        Mapping::with_flags(size, libc::MAP_32BIT).or_else(|| Mapping::new(size))
    }

    fn with_flags(size: usize, flags: i32) -> Option<Mapping> {
        let protection = libc::PROT_READ | libc::PROT_WRITE;
        let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping overlaps nothing.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), size, protection, flags, -1, 0) };
        (start != libc::MAP_FAILED).then(|| Mapping { start: start.expose_provenance(), size })
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.size
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the range is this mapping's alone.
        unsafe { libc::munmap(self.start as *mut _, self.size) };
    }
}

/// Gives the memory behind unused pages of a mapping back to the system.
pub(crate) fn release(range: Range<usize>) {
    // SAFETY: callers pass only pages that hold no object.
    unsafe { libc::madvise(range.start as *mut _, range.len(), libc::MADV_DONTNEED) };
}

pub(crate) const HUGE_PAGE_SIZE: usize = 2 << 20;

/// Asks for huge pages, each of which saves 511 faults. It is for memory that is likely to fill.
pub(crate) fn prefer_huge_pages(range: Range<usize>) {
    // SAFETY: the advice changes no contents.
    unsafe { libc::madvise(range.start as *mut _, range.len(), libc::MADV_HUGEPAGE) };
}

#[inline]
pub(crate) fn fill(range: Range<usize>, byte: u8) {
    // SAFETY: callers pass only memory of the heap's that holds no live object.
    unsafe { (range.start as *mut u8).write_bytes(byte, range.len()) };
}
