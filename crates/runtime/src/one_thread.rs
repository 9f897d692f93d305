//! Statics for the program's own use.

/// A value that only the thread which is running the program touches. Unlike a thread-local, it is
/// the same one when an extension module is next called from another thread.
pub struct OneThread<T>(T);

// SAFETY: see `new`.
unsafe impl<T> Sync for OneThread<T> {}

impl<T> OneThread<T> {
    /// # Safety
    /// Only the thread that is running the program uses the value.
    pub const unsafe fn new(value: T) -> OneThread<T> {
        OneThread(value)
    }
}

impl<T> std::ops::Deref for OneThread<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}
