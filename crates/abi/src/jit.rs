//! How a program built with a JIT is joined to it.
//!
//! The `jit_run` and `jit_notify` operations store their operands as 64-bit words in a buffer on
//! the stack, and pass its address to [`RUN_SYMBOL`] or [`NOTIFY_SYMBOL`]. What the words mean is
//! between `jitgen` and the JIT.

/// `fn(words: *const u64) -> { result: u64, exception }`, a pair whatever the operation's result.
/// A float comes back as its bits. The callee looks after the references among the words.
pub const RUN_SYMBOL: &str = "kb_jit_run";
/// `fn(words: *const u64)`
pub const NOTIFY_SYMBOL: &str = "kb_jit_notify";
/// The blob: its length in bytes as a word, then the bytes. It is word-aligned.
pub const BLOB_SYMBOL: &str = "kb_jit_blob";
/// An array with an [`Export`] for each of the module's exports.
pub const EXPORTS_SYMBOL: &str = "kb_jit_exports";

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Export {
    pub address: usize,
    /// For a function, [`CAN_RAISE`] and [`CAN_COLLECT`] as it was compiled in the end.
    pub flags: usize,
}

/// The function returns an exception beside its result.
pub const CAN_RAISE: usize = 1;
pub const CAN_COLLECT: usize = 2;

/// A header flag: compiled traces have folded a quasi-immutable field of this object. The JIT sets
/// it, in old and prebuilt objects alone, and the collector leaves it as it is.
pub const WATCHED: u32 = 1 << 31;
