//! How a program is joined to its C code, which `rpython/_c/glue.py` writes.
//!
//! Compiled code calls only generated C functions, which take and give 64-bit words and doubles.
//! C calls back with the address of a buffer of words, which holds the arguments and then the
//! result.

/// An array with the address of each callback.
pub const CALLBACKS_SYMBOL: &str = "kb_callbacks";

/// The symbol of a C function is this, then its number.
pub const FUNCTION_PREFIX: &str = "kb_c_";
