//! The leaf functions of the runtime that the prelude calls.
//!
//! A native function never raises, never calls compiled code (but for finalizers, when it
//! collects), and never changes an object that it is given. Its symbol is `kb_` and its name.

/// The type of a parameter or result. References are never null unless they are `Object`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NativeType {
    Void,
    /// A 64-bit word that holds 0 or 1.
    Bool,
    Int,
    Uint,
    Float,
    Bytes,
    Text,
    /// `Bytes` or `Text`, the same throughout one call.
    Str,
    Words,
    /// Any reference, or null.
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NativeEffect {
    /// Equal arguments give equal results, and nothing else happens.
    Pure,
    /// Like `Pure`, but it allocates its result.
    PureAllocates,
    /// Reads or changes something outside the heap's fields and items. It cannot collect.
    Impure,
    /// Like `Impure`, and it can collect.
    Collects,
}

impl NativeEffect {
    pub fn can_collect(self) -> bool {
        matches!(self, NativeEffect::PureAllocates | NativeEffect::Collects)
    }

    pub fn is_pure(self) -> bool {
        matches!(self, NativeEffect::Pure | NativeEffect::PureAllocates)
    }
}

#[derive(Debug)]
pub struct NativeInfo {
    pub name: &'static str,
    pub symbol: &'static str,
    pub params: &'static [NativeType],
    pub result: NativeType,
    pub effect: NativeEffect,
}

/// Passes the table of native functions to the macro `$consumer`.
#[macro_export]
macro_rules! with_natives {
    ($consumer:ident) => {
        $consumer! {
            // The collector.
            gc_collect() -> Void, Collects;
            gc_collect_young() -> Void, Collects;
            gc_set_enabled(Bool) -> Void, Impure;
            gc_is_enabled() -> Bool, Impure;
            gc_can_move(Object) -> Bool, Impure;
            gc_add_memory_pressure(Int) -> Void, Impure;
            gc_set_max_heap_size(Int) -> Void, Impure;
            unique_id(Object) -> Int, Impure;
            identity_hash(Object) -> Int, Impure;
            weak_ref_new(Object) -> Object, Collects;
            weak_ref_get(Object) -> Object, Impure;

            // Strings.
            str_eq(Str, Str) -> Bool, Pure;

            // Standard output, which is buffered.
            stdout_write(Bytes) -> Int, Impure;
            int_to_bytes(Int) -> Bytes, PureAllocates;
        }
    };
}

macro_rules! declare {
    ($($name:ident($($param:ident),*) -> $result:ident, $effect:ident;)*) => {
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Native { $($name),* }

        impl Native {
            pub const ALL: &[Native] = &[$(Native::$name),*];
        }

        const INFO: &[NativeInfo] = &[$(NativeInfo {
            name: stringify!($name),
            symbol: concat!("kb_", stringify!($name)),
            params: &[$(NativeType::$param),*],
            result: NativeType::$result,
            effect: NativeEffect::$effect,
        }),*];
    };
}

with_natives!(declare);

impl Native {
    pub fn info(self) -> &'static NativeInfo {
        &INFO[self as usize]
    }

    pub fn named(name: &str) -> Option<Native> {
        Native::ALL.iter().copied().find(|native| native.info().name == name)
    }
}
