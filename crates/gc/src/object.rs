//! References, and raw access to the objects behind them.
//!
//! The crate's own accessors are safe to call only because the collector applies them to nothing
//! but live objects and cells that it owns.

use keelback_abi::object::{HEADER_SIZE, Header, ITEMS_OFFSET, LENGTH_OFFSET};

/// The address of an object, or null. It has the C representation of a pointer.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Ref(usize);

impl Ref {
    pub const NULL: Ref = Ref(0);

    #[inline]
    pub const fn from_address(address: usize) -> Ref {
        Ref(address)
    }

    #[inline]
    pub const fn address(self) -> usize {
        self.0
    }

    #[inline]
    pub const fn is_null(self) -> bool {
        self.0 == 0
    }

    /// A pointer to what lies that many bytes from the start of the header.
    #[inline]
    pub fn at<T>(self, offset: usize) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.0 + offset)
    }

    /// # Safety
    /// The object is live.
    #[inline]
    pub unsafe fn type_id(self) -> u32 {
        self.header().type_id
    }

    /// # Safety
    /// The object is a live array.
    #[inline]
    pub unsafe fn length(self) -> usize {
        self.raw_length()
    }

    /// An array's items: `u8` for bytes, `u32` for text, `u64` for words.
    ///
    /// # Safety
    /// The object is a live array of `T`, and the slice is not used after a collection or a store.
    #[inline]
    pub unsafe fn items<'a, T>(self) -> &'a [T] {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts(self.at(ITEMS_OFFSET), self.length()) }
    }

    /// # Safety
    /// As for [`Ref::items`], and no other slice of the array is in use. There is no write barrier.
    #[inline]
    pub unsafe fn items_mut<'a, T>(self) -> &'a mut [T] {
        // SAFETY: the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(self.at(ITEMS_OFFSET), self.length()) }
    }

    #[inline]
    pub(crate) fn read<T: Copy>(self, offset: usize) -> T {
        // SAFETY: see the module's comment.
        unsafe { self.at::<T>(offset).read() }
    }

    #[inline]
    pub(crate) fn write<T: Copy>(self, offset: usize, value: T) {
        // SAFETY: see the module's comment.
        unsafe { self.at::<T>(offset).write(value) }
    }

    #[inline]
    pub(crate) fn prefetch(self) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: a prefetch never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(self.at(0)) }
    }

    #[inline]
    pub(crate) fn header(self) -> Header {
        self.read(0)
    }

    #[inline]
    pub(crate) fn set_header(self, type_id: u32, flags: u32) {
        self.write(0, u64::from(type_id) | u64::from(flags) << 32);
    }

    #[inline]
    pub(crate) fn has(self, flags: u32) -> bool {
        self.header().flags & flags != 0
    }

    #[inline]
    pub(crate) fn change_flags(self, change: impl FnOnce(u32) -> u32) {
        self.write(keelback_abi::object::FLAGS_OFFSET, change(self.header().flags));
    }

    #[inline]
    pub(crate) fn raw_length(self) -> usize {
        self.read(LENGTH_OFFSET)
    }

    /// The second word: a weak reference's target, a moved object's copy, a free cell's successor.
    #[inline]
    pub(crate) fn link(self) -> Ref {
        self.read(HEADER_SIZE)
    }

    #[inline]
    pub(crate) fn set_link(self, link: Ref) {
        self.write(HEADER_SIZE, link);
    }

    /// Where a young object was copied to, if it was.
    #[inline]
    pub(crate) fn forwarded(self) -> Option<Ref> {
        (self.header().type_id == 0).then(|| self.link())
    }

    #[inline]
    pub(crate) fn forward_to(self, copy: Ref) {
        self.set_header(0, 0);
        self.set_link(copy);
    }
}
