//! How a program that is built as an extension module is joined to CPython.
//!
//! Each call from Python runs the program's entry point once. That is glue which
//! `rpython/_extension` writes: it asks which function is wanted, and converts the arguments and
//! the result with the native functions whose names start with `py_`.

/// The function that the linker renames `PyInit_` and the module's name.
pub const INIT_SYMBOL: &str = "kb_extension_init";

/// The request for the Python source that fills the module. All others count functions from zero.
pub const SETUP_REQUEST: i64 = -1;
