//! What can be tuned, and its defaults.

/// Sizes are in bytes.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub nursery_size: usize,
    /// The nursery is this small while few objects survive.
    pub least_nursery_size: usize,
    /// The old space is not collected while it is smaller.
    pub min_heap: usize,
    /// The same, for an old space that holds little but new large objects.
    pub min_large_heap: usize,
    /// The program stops if its live objects need more.
    pub max_heap: usize,
    /// The old space is collected when it is this many times what survived the last time.
    pub major_collect: f64,
    /// That threshold grows by at most this factor from one collection to the next.
    pub growth: f64,
    /// That threshold is at most this far above what survived.
    pub max_delta: usize,
    /// How much one step marks, besides twice what was promoted since the last.
    pub increment_step: usize,
    /// Room for the roots that Rust code pushes.
    pub root_stack_size: usize,
    /// Collect at every Nth allocation.
    pub stress_interval: Option<u64>,
    /// Check the whole heap round each collection.
    pub verify: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            // Copying all of it is still a short pause.
            nursery_size: 4 << 20,
            least_nursery_size: share_of_cache(),
            min_heap: 16 << 20,
            min_large_heap: 2 << 20,
            max_heap: usize::MAX,
            major_collect: 1.82,
            growth: 2.0,
            max_delta: 2 << 30,
            increment_step: 1 << 20,
            root_stack_size: 16 << 20,
            stress_interval: None,
            verify: false,
        }
    }
}

fn share_of_cache() -> usize {
    // SAFETY: `sysconf` only reads.
    let cache = unsafe { libc::sysconf(libc::_SC_LEVEL2_CACHE_SIZE) };
    (usize::try_from(cache).unwrap_or(0) / 2).max(512 << 10)
}
