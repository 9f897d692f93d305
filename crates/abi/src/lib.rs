//! Every layout and convention that the compiler and the runtime share.
//!
//! # Calls
//! Compiled functions use the platform's C convention and keep frame pointers. A function that can
//! raise returns what the C struct `{ result; exception; }` would (just the exception if it has no
//! result). The exception is null on a normal return, and the result is zero otherwise.
//!
//! # Roots
//! Any call that can collect may move objects. A caller keeps the references that it needs
//! afterwards on the shadow stack; a callee looks after its own arguments.
#![no_std]

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
compile_error!("keelback runs only on x86-64 Linux");

pub mod c;
pub mod extension;
pub mod failure;
pub mod heap;
pub mod jit;
pub mod natives;
pub mod object;
pub mod program;
pub mod state;
