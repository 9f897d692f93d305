//! What can be tuned, and its defaults.

/// Sizes are in bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub nursery_size: usize,
    /// The old space is not collected while it is smaller.
    pub min_heap: usize,
    /// The program stops if its live objects need more.
    pub max_heap: usize,
    /// The old space is collected when it is this many times what survived the last time.
    pub major_collect: f64,
    /// That threshold grows by at most this factor from one collection to the next.
    pub growth: f64,
    /// That threshold is at most this far above what survived.
    pub max_delta: usize,
    /// How much one step marks, besides as much as was promoted since the last.
    pub increment_step: usize,
    pub shadow_stack_size: usize,
    /// Collect at every Nth allocation.
    pub stress_interval: Option<u64>,
    /// Check the whole heap round each collection.
    pub verify: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            nursery_size: default_nursery_size(),
            min_heap: 16 << 20,
            max_heap: usize::MAX,
            major_collect: 1.82,
            growth: 2.0,
            max_delta: 2 << 30,
            increment_step: 1 << 20,
            shadow_stack_size: 16 << 20,
            stress_interval: None,
            verify: false,
        }
    }
}

/// A share of the last-level cache, but small enough that copying all of it is a short pause.
fn default_nursery_size() -> usize {
    // SAFETY: `sysconf` only reads.
    let cache = unsafe { libc::sysconf(libc::_SC_LEVEL3_CACHE_SIZE) };
    (usize::try_from(cache).unwrap_or(0) / 2).clamp(2 << 20, 4 << 20)
}
