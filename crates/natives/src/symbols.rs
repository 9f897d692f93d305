//! The symbols that compiled code calls, generated from the table of native functions.
//!
//! # Safety
//! Each string argument is a live object of the type that the table gives.

#![allow(clippy::missing_safety_doc, unused_unsafe)]

use keelback_abi::object::type_ids;
use keelback_gc::Ref;

use crate::Buffer;

mod implementation {
    pub use crate::{
        big::*, classes::*, codecs::*, floats::*, math::*, parsing::*, process::*, search::*,
        spec::*, system::*,
    };
}

// What each of the table's types is in a register.
pub type Void = ();
pub type Int = i64;
pub type Uint = u64;
pub type Float = f64;
#[repr(transparent)]
pub struct Bool(u64);
#[repr(transparent)]
pub struct Bytes(Ref);
#[repr(transparent)]
pub struct Text(Ref);
#[repr(transparent)]
pub struct Str(Ref);

/// A register's content as an argument.
trait Lend<T> {
    /// # Safety
    /// An object is a live one of the expected type, and nothing collects while it is borrowed.
    unsafe fn lend(self) -> T;
}

/// A result, which borrows nothing from the heap, as a register's content.
trait Take<T> {
    fn take(result: T) -> Self;
}

macro_rules! unchanged {
    ($($type:ty),*) => {$(
        impl Lend<$type> for $type {
            #[inline]
            unsafe fn lend(self) -> $type { self }
        }

        impl Take<$type> for $type {
            #[inline]
            fn take(result: $type) -> $type { result }
        }
    )*};
}

unchanged!(Void, Int, Uint, Float);

impl Lend<bool> for Bool {
    #[inline]
    unsafe fn lend(self) -> bool {
        self.0 != 0
    }
}

impl Take<bool> for Bool {
    #[inline]
    fn take(result: bool) -> Bool {
        Bool(result.into())
    }
}

macro_rules! strings {
    ($($type:ident of $unit:ty, $new:ident;)*) => {$(
        impl<'a> Lend<&'a [$unit]> for $type {
            #[inline]
            unsafe fn lend(self) -> &'a [$unit] {
                // SAFETY: the caller's promise.
                unsafe { self.0.items() }
            }
        }

        impl Take<Buffer<$unit>> for $type {
            #[inline]
            fn take(result: Buffer<$unit>) -> $type { $type(keelback_gc::$new(&result)) }
        }

        impl Take<Vec<$unit>> for $type {
            #[inline]
            fn take(result: Vec<$unit>) -> $type { $type(keelback_gc::$new(&result)) }
        }
    )*};
}

strings! {
    Bytes of u8, new_bytes;
    Text of u32, new_text;
    Str of u8, new_bytes;
    Str of u32, new_text;
}

impl Take<crate::big::Number> for Bytes {
    #[inline]
    fn take(result: crate::big::Number) -> Bytes {
        Bytes(keelback_gc::new_bytes(&result))
    }
}

macro_rules! define {
    ($name:ident($first:ident: Str $(, $arg:ident: $type:ident)*) -> $result:ident) => {
        #[unsafe(export_name = concat!("kb_", stringify!($name)))]
        pub unsafe extern "C" fn $name($first: Str $(, $arg: $type)*) -> $result {
            // SAFETY: all the strings have the type of the first, and only `take` can collect.
            unsafe {
                if $first.0.type_id() == type_ids::TEXT {
                    Take::take(implementation::$name::<u32>($first.lend() $(, $arg.lend())*))
                } else {
                    Take::take(implementation::$name::<u8>($first.lend() $(, $arg.lend())*))
                }
            }
        }
    };
    ($name:ident($($arg:ident: $type:ident),*) -> $result:ident) => {
        #[unsafe(export_name = concat!("kb_", stringify!($name)))]
        pub unsafe extern "C" fn $name($($arg: $type),*) -> $result {
            // SAFETY: the arguments have the table's types, and only `take` can collect.
            Take::take(unsafe { implementation::$name($($arg.lend()),*) })
        }
    };
}

/// Gives names to a row's parameters.
macro_rules! name_parameters {
    ($name:ident [$($arg:ident: $type:ident)*] [$($spare:ident)*] [] $result:ident) => {
        define!($name($($arg: $type),*) -> $result);
    };
    ($name:ident [$($done:tt)*] [$arg:ident $($spare:ident)*] [$type:ident $($rest:ident)*] $result:ident) => {
        name_parameters!($name [$($done)* $arg: $type] [$($spare)*] [$($rest)*] $result);
    };
}

macro_rules! export {
    ($($name:ident($($type:ident),*) -> $result:ident, $effect:ident;)*) => {
        $(name_parameters!($name [] [a b c d] [$($type)*] $result);)*

        /// The function behind a row of the table, unless it is one of the collector's.
        pub fn address(native: keelback_abi::natives::Native) -> Option<usize> {
            match native {
                $(keelback_abi::natives::Native::$name => Some($name as *const () as usize),)*
                _ => None,
            }
        }
    };
}

keelback_abi::with_leaf_natives!(export);
