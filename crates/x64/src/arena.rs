//! The memory that holds machine code.
//!
//! One range of addresses is reserved for good, so code never moves and every jump inside it fits
//! 32 bits. It lies next to the executable, so that calls into the program do too. Code pages
//! are writable only during [`Arena::write`], and are not executable then. The mapping is
//! private: a forked child compiles without disturbing its parent.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;

const PAGE: usize = 4096;
/// Blocks start on a cache line, so an offset in a block is aligned as its address is.
const BLOCK_ALIGNMENT: usize = 64;
/// The distance between the places where an arena is tried.
const STEP: usize = 1 << 28;
/// Up to this much, one change of protection is cheaper than two.
const NEAR: usize = 32 * PAGE;

pub struct Arena {
    code: Range<usize>,
    data: Range<usize>,
    /// The start and size of each free block. No two touch.
    free: BTreeMap<usize, usize>,
    /// The same blocks, as size and start.
    by_size: BTreeSet<(usize, usize)>,
}

impl Arena {
    /// Reserves room for code and for zeroed, writable data, within reach of the address `near`.
    pub fn reserve(code_size: usize, data_size: usize, near: usize) -> io::Result<Arena> {
        let code_size = code_size.next_multiple_of(PAGE);
        let size = code_size + data_size.next_multiple_of(PAGE);
        // The C heap grows up from the executable, so below it is better.
        let below = (1..8).filter_map(|step| near.checked_sub(step * STEP + size));
        let above = (1..8).rev().map(|step| near + step * STEP);
        for hint in below.chain(above) {
            let start = map(hint & !(PAGE - 1), size)?;
            let mut arena = Arena {
                code: start..start + code_size,
                data: start + code_size..start + size,
                free: BTreeMap::new(),
                by_size: BTreeSet::new(),
            };
            if arena.reach().contains(&near) {
                protect(&arena.data, libc::PROT_READ | libc::PROT_WRITE)?;
                arena.add_free(start, code_size);
                return Ok(arena);
            }
        }
        Err(io::Error::other("no address space is free near the executable"))
    }

    pub fn data(&self) -> Range<usize> {
        self.data.clone()
    }

    /// The addresses that all of the code can name with a 32-bit displacement.
    pub fn reach(&self) -> Range<usize> {
        let distance = i32::MAX as usize - PAGE;
        self.code.end.saturating_sub(distance)..self.code.start + distance
    }

    /// The best fit, or `None` if the arena is full.
    pub fn allocate(&mut self, size: usize) -> Option<Range<usize>> {
        let size = size.next_multiple_of(BLOCK_ALIGNMENT);
        let &(found, start) = self.by_size.range((size, 0)..).next()?;
        self.remove_free(start, found);
        if found > size {
            self.add_free(start + size, found - size);
        }
        Some(start..start + size)
    }

    /// Takes back what [`Arena::allocate`] gave.
    pub fn release(&mut self, Range { mut start, mut end }: Range<usize>) {
        if let Some((&before, &size)) = self.free.range(..start).next_back()
            && before + size == start
        {
            self.remove_free(before, size);
            start = before;
        }
        if let Some(&size) = self.free.get(&end) {
            self.remove_free(end, size);
            end += size;
        }
        self.add_free(start, end - start);
    }

    /// Lets `edit` change the bytes of `range`, which are executable afterwards. No other thread
    /// may be running code on the same pages.
    pub fn write(&mut self, range: Range<usize>, edit: impl FnOnce(&mut [u8])) -> io::Result<()> {
        assert!(self.code.start <= range.start && range.end <= self.code.end);
        let pages = range.start & !(PAGE - 1)..range.end.next_multiple_of(PAGE);
        protect(&pages, libc::PROT_READ | libc::PROT_WRITE)?;
        // SAFETY: the bytes are mapped and writable, and nothing else refers to them.
        edit(unsafe { std::slice::from_raw_parts_mut(range.start as *mut u8, range.len()) });
        protect(&pages, libc::PROT_READ | libc::PROT_EXEC)
    }

    /// Like [`Arena::write`] for each of the ranges, whose index `edit` is given too. Changing the
    /// protection costs more than compiling a short trace, so ranges that are near share that.
    pub fn write_each(
        &mut self,
        ranges: &[Range<usize>],
        mut edit: impl FnMut(usize, &mut [u8]),
    ) -> io::Result<()> {
        let start = ranges.iter().map(|range| range.start).min().unwrap_or(self.code.start);
        let end = ranges.iter().map(|range| range.end).max().unwrap_or(start);
        let mut ranges = ranges.iter().cloned().enumerate();
        if end - start > NEAR {
            return ranges
                .try_for_each(|(index, range)| self.write(range, |bytes| edit(index, bytes)));
        }
        self.write(start..end, |bytes| {
            for (index, range) in ranges {
                edit(index, &mut bytes[range.start - start..range.end - start]);
            }
        })
    }

    fn add_free(&mut self, start: usize, size: usize) {
        self.free.insert(start, size);
        self.by_size.insert((size, start));
    }

    fn remove_free(&mut self, start: usize, size: usize) {
        self.free.remove(&start);
        self.by_size.remove(&(size, start));
    }
}

fn map(hint: usize, size: usize) -> io::Result<usize> {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: without MAP_FIXED the hint displaces nothing.
    match unsafe { libc::mmap(hint as *mut _, size, libc::PROT_NONE, flags, -1, 0) } {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        start => Ok(start as usize),
    }
}

fn protect(pages: &Range<usize>, access: i32) -> io::Result<()> {
    // SAFETY: the pages are an arena's own.
    match unsafe { libc::mprotect(pages.start as *mut _, pages.len(), access) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: the range was mapped by `reserve`, and its code dies with the arena.
        unsafe { libc::munmap(self.code.start as *mut _, self.data.end - self.code.start) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn arena(size: usize) -> Arena {
        Arena::reserve(size, PAGE, arena as *const () as usize).unwrap()
    }

    #[test]
    fn released_neighbours_merge() {
        let mut arena = arena(PAGE);
        let blocks: Vec<_> = std::iter::from_fn(|| arena.allocate(1000)).collect();
        assert_eq!(blocks.len(), 4);
        for index in [0, 2, 3] {
            arena.release(blocks[index].clone());
        }
        assert_eq!(arena.allocate(3000), None);
        arena.release(blocks[1].clone());
        assert_eq!(arena.allocate(PAGE), Some(arena.code.clone()));
    }

    #[test]
    fn written_code_is_executable_and_not_writable() {
        let mut arena = arena(4 * PAGE);
        let block = arena.allocate(1).unwrap();
        arena.write(block.clone(), |bytes| bytes[0] = 0xc3).unwrap();
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let end = format!("-{:x} ", block.start + PAGE);
        let line = maps.lines().find(|line| line.contains(&end)).unwrap();
        assert!(line.contains("r-xp"), "{line}");
    }
}
