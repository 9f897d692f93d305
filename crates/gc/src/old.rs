//! Old objects of up to [`MAX_INLINE_SIZE`] bytes, in pages of equal cells.
//!
//! A free cell has a zero header. Sweeping starts by forgetting all free cells, so an object is
//! never allocated in a page that is yet to be swept.

use keelback_abi::heap::MAX_INLINE_SIZE;
use keelback_abi::object::WORD;

use crate::Ref;
use crate::memory::{self, Mapping};
use crate::pace::LARGE_HEAP;

const PAGE_SIZE: usize = 64 << 10;
const CHUNK_SIZE: usize = 4 << 20;
/// Sizes up to this have a class each. Above it there are four classes to each doubling.
const EXACT_SIZE: usize = 256;
const CLASSES: usize = class_of(MAX_INLINE_SIZE) + 1;
/// How many full pages one allocation sweeps before it takes an empty one.
const SWEEP_ATTEMPTS: usize = 4;

#[inline]
const fn class_of(size: usize) -> usize {
    if size <= EXACT_SIZE {
        return size / WORD;
    }
    let doublings = (size - 1).ilog2() - EXACT_SIZE.ilog2();
    let quarters = (size - 1) >> ((size - 1).ilog2() - 2);
    EXACT_SIZE / WORD + 4 * doublings as usize + quarters - 3
}

#[derive(Default)]
struct Class {
    free: Ref,
    /// The untouched rest of the newest page.
    next: usize,
    end: usize,
    cell_size: usize,
    pages: Vec<usize>,
    unswept: Vec<usize>,
}

pub(crate) struct SmallSpace {
    classes: [Class; CLASSES],
    chunks: Vec<Mapping>,
    empty_pages: Vec<usize>,
    /// Empty pages that take no memory.
    untouched_pages: Vec<usize>,
    /// The mark that survives the sweep under way.
    live_mark: u32,
    /// The bytes of the cells that the sweep has found live so far.
    pub survived: usize,
}

impl SmallSpace {
    pub fn new() -> SmallSpace {
        let mut classes: [Class; CLASSES] = std::array::from_fn(|_| Class::default());
        for size in (WORD..=MAX_INLINE_SIZE).step_by(WORD) {
            classes[class_of(size)].cell_size = size;
        }
        let (chunks, empty_pages, untouched_pages) = Default::default();
        SmallSpace { classes, chunks, empty_pages, untouched_pages, live_mark: 0, survived: 0 }
    }

    /// A cell with anything in it, or `None` if the system has no more memory.
    #[inline(always)]
    pub fn allocate(&mut self, size: usize) -> Option<Ref> {
        let index = class_of(size);
        self.classes[index].take().or_else(|| self.refill(index))
    }

    #[cold]
    fn refill(&mut self, index: usize) -> Option<Ref> {
        for _ in 0..SWEEP_ATTEMPTS {
            if !self.sweep_page(index) {
                break;
            }
            if let Some(cell) = self.classes[index].take() {
                return Some(cell);
            }
        }
        let page = self.empty_pages.pop().or_else(|| self.untouched_page())?;
        let class = &mut self.classes[index];
        class.pages.push(page);
        (class.next, class.end) = (page, class.end_of(page));
        class.take()
    }

    fn untouched_page(&mut self) -> Option<usize> {
        if self.untouched_pages.is_empty() {
            let chunk = Mapping::low(CHUNK_SIZE)?;
            match self.chunks.last() {
                None => {}
                // The first touch of a huge page is a long pause, so the system gets the full
                // chunk to convert in its own time.
                Some(full) if self.chunks.len() * CHUNK_SIZE > LARGE_HEAP => {
                    memory::prefer_huge_pages(full.range())
                }
                Some(_) => memory::prefer_huge_pages(chunk.range()),
            }
            self.untouched_pages.extend(chunk.range().step_by(PAGE_SIZE).rev());
            self.chunks.push(chunk);
        }
        self.untouched_pages.pop()
    }

    pub fn start_sweep(&mut self, live_mark: u32) {
        (self.live_mark, self.survived) = (live_mark, 0);
        for class in &mut self.classes {
            class.free = Ref::NULL;
            while let Some(cell) = class.take() {
                cell.set_header(0, 0);
            }
            class.unswept.append(&mut class.pages);
        }
    }

    /// Sweeps about that many bytes, and says whether the sweep is over.
    pub fn sweep(&mut self, budget: usize) -> bool {
        let mut pages = budget.div_ceil(PAGE_SIZE);
        for index in 0..CLASSES {
            while self.sweep_page(index) {
                pages -= 1;
                if pages == 0 {
                    return false;
                }
            }
        }
        true
    }

    fn sweep_page(&mut self, index: usize) -> bool {
        let class = &mut self.classes[index];
        let Some(page) = class.unswept.pop() else { return false };
        let (mut free, mut live) = (class.free, 0);
        // Backwards, so that the free list runs forwards.
        let mut address = class.end_of(page);
        while address != page {
            address -= class.cell_size;
            let cell = Ref::from_address(address);
            if cell.has(self.live_mark) {
                live += class.cell_size;
            } else {
                cell.set_header(0, 0);
                cell.set_link(free);
                free = cell;
            }
        }
        if live == 0 {
            self.empty_pages.push(page);
        } else {
            class.free = free;
            class.pages.push(page);
            self.survived += live;
        }
        true
    }

    /// Returns some of the empty pages beyond `keep` bytes to the system.
    pub fn release_spare_pages(&mut self, keep: usize) {
        const PAGES_AT_ONCE: usize = 64;
        let spare = self.empty_pages.len().saturating_sub(keep / PAGE_SIZE).min(PAGES_AT_ONCE);
        for page in self.empty_pages.drain(..spare) {
            memory::release(page..page + PAGE_SIZE);
            self.untouched_pages.push(page);
        }
    }
}

impl Class {
    #[inline(always)]
    fn take(&mut self) -> Option<Ref> {
        let cell = self.free;
        if !cell.is_null() {
            self.free = cell.link();
            Some(cell)
        } else if self.next != self.end {
            self.next += self.cell_size;
            Some(Ref::from_address(self.next - self.cell_size))
        } else {
            None
        }
    }

    fn end_of(&self, page: usize) -> usize {
        page + PAGE_SIZE - PAGE_SIZE % self.cell_size
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_fits_its_class_with_little_waste() {
        let space = SmallSpace::new();
        for size in (2 * WORD..=MAX_INLINE_SIZE).step_by(WORD) {
            let cell_size = space.classes[class_of(size)].cell_size;
            assert!((size..=size + size / 4).contains(&cell_size), "{size} in {cell_size}");
        }
    }
}
