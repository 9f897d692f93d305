//! How compiled portals count and call the JIT.
//!
//! They share a block of memory with it: a table of counters, then a few words. At a counted merge
//! point a portal hashes its greens to a counter and adds a step to it. Once that reaches [`HOT`]
//! it does `jit_run(driver, offset of the step, variables...)`. Afterwards the word at
//! [`CONTINUATION`] is zero if the portal is finished, and otherwise the address of the variables
//! with which to go on.

pub const COUNTER_BITS: u32 = 14;
/// Each is an `i32`.
pub const COUNTERS: usize = 1 << COUNTER_BITS;
pub const HOT: i32 = 1 << 24;

/// Offsets in the shared block, in bytes.
pub const CONTINUATION: usize = 4 * COUNTERS;

/// What a turn of a loop adds to its counter.
pub const fn loop_step(driver: usize) -> usize {
    CONTINUATION + 8 + 24 * driver
}

/// What a call of the portal adds to its counter.
pub const fn function_step(driver: usize) -> usize {
    loop_step(driver) + 8
}

/// Set by a `can_enter_jit` outside the portal, and cleared by the next merge point.
pub const fn loop_header_flag(driver: usize) -> usize {
    loop_step(driver) + 16
}

pub const fn shared_size(drivers: usize) -> usize {
    loop_step(drivers)
}

/// The first operand of `jit_notify`. `(address of the shared block, number of drivers)`
pub const START: i64 = 0;
/// `(object, field)`: a quasi-immutable field of a watched object is changing.
pub const INVALIDATE: i64 = 1;
/// `(driver or -1, name, value)`, where the last two are strings.
pub const SET_PARAM: i64 = 2;

pub const HASH_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

pub const fn hash_seed(driver: usize) -> u64 {
    (driver as u64 + 1).wrapping_mul(0xd6e8_feb8_6659_fd93)
}

/// The top [`COUNTER_BITS`] of this choose the counter. A reference is hashed by its address: an
/// object that moves loses its count, and the greens of compiled loops never move.
///
/// A string is hashed by a *sample*, which equal strings share: zero for null, and otherwise its
/// length plus the eight bytes that start half its length past the start of its length.
#[inline]
pub fn hash(driver: usize, greens: impl IntoIterator<Item = u64>) -> u64 {
    let mix = |hash: u64, green: u64| (hash ^ green).wrapping_mul(HASH_MULTIPLIER);
    greens.into_iter().fold(hash_seed(driver), mix)
}
