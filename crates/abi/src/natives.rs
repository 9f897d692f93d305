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

/// Passes to `$consumer` the given rows, then those of the functions that any program can call.
#[macro_export]
macro_rules! with_natives {
    ($consumer:ident $($rows:tt)*) => {
        $crate::with_leaf_natives! {
            $consumer
            $($rows)*

            // The collector's.
            gc_collect() -> Void, Collects;
            gc_collect_young() -> Void, Collects;
            gc_set_enabled(Bool) -> Void, Impure;
            gc_is_enabled() -> Bool, Impure;
            gc_can_move(Object) -> Bool, Impure;
            gc_add_memory_pressure(Int) -> Void, Impure;
            gc_set_max_heap_size(Int) -> Void, Impure;
            gc_guard(Object) -> Void, Impure;
            gc_time() -> Int, Impure;
            gc_nursery_size() -> Int, Impure;
            gc_old_size(Bool) -> Int, Impure;
            gc_size_of(Object) -> Int, Impure;
            gc_untyped(Object) -> Object, Impure;
            gc_list_roots() -> Int, Collects;
            gc_list_referents(Object) -> Int, Collects;
            gc_next_listed() -> Object, Impure;
            unique_id(Object) -> Int, Impure;
            identity_hash(Object) -> Int, Impure;
            weak_ref_new(Object) -> Object, Collects;
            weak_ref_get(Object) -> Object, Impure;
        }
    };
}

/// Passes to `$consumer` the given rows, then those of the functions in `keelback-natives`. A `Str`
/// parameter or result needs the first parameter to be one.
#[macro_export]
macro_rules! with_leaf_natives {
    ($consumer:ident $($rows:tt)*) => {
        $consumer! {
            $($rows)*

            // Comparing and searching strings. The last two numbers of a search bound it.
            str_eq(Str, Str) -> Bool, Pure;
            str_compare(Str, Str) -> Int, Pure;
            str_hash(Str) -> Int, Pure;
            str_stable_hash(Str) -> Int, Pure;
            str_has_at(Str, Str, Int) -> Bool, Pure;
            str_find(Str, Str, Int, Int) -> Int, Pure;
            str_rfind(Str, Str, Int, Int) -> Int, Pure;
            str_count(Str, Str, Int, Int) -> Int, Pure;
            str_find_char(Str, Int, Int, Int) -> Int, Pure;
            str_rfind_char(Str, Int, Int, Int) -> Int, Pure;
            str_count_char(Str, Int, Int, Int) -> Int, Pure;
            str_line_end(Str, Int) -> Int, Pure;
            str_replace(Str, Str, Str, Int) -> Str, PureAllocates;
            bytes_word(Bytes, Int) -> Int, Pure;

            // Classes of characters, case and encodings.
            str_isalnum(Str) -> Bool, Pure;
            str_isalpha(Str) -> Bool, Pure;
            str_isascii(Str) -> Bool, Pure;
            str_isdecimal(Str) -> Bool, Pure;
            str_isdigit(Str) -> Bool, Pure;
            str_islower(Str) -> Bool, Pure;
            str_isspace(Str) -> Bool, Pure;
            str_istitle(Str) -> Bool, Pure;
            str_isupper(Str) -> Bool, Pure;
            text_isidentifier(Text) -> Bool, Pure;
            char_category(Int) -> Int, Pure;
            str_lower(Str) -> Str, PureAllocates;
            str_upper(Str) -> Str, PureAllocates;
            str_swapcase(Str) -> Str, PureAllocates;
            str_capitalize(Str) -> Str, PureAllocates;
            str_title(Str) -> Str, PureAllocates;
            str_repr(Str, Bool) -> Str, PureAllocates;
            text_escape(Text) -> Text, PureAllocates;
            can_encode(Text, Int, Bytes) -> Bool, Pure;
            encode(Text, Int, Bytes) -> Bytes, PureAllocates;
            can_decode(Bytes, Int, Bytes) -> Bool, Pure;
            decode(Bytes, Int, Bytes) -> Text, PureAllocates;

            // Numbers to and from strings.
            int_to_bytes(Int) -> Bytes, PureAllocates;
            int_to_text(Int) -> Text, PureAllocates;
            int_in_base(Int, Bool, Int) -> Bytes, PureAllocates;
            float_format(Float, Int, Int, Int) -> Bytes, PureAllocates;
            float_round(Float, Int, Bool) -> Float, Pure;
            spec_suits_int(Text) -> Bool, Pure;
            spec_suits_float(Text) -> Bool, Pure;
            spec_suits_text(Text) -> Bool, Pure;
            format_int(Int, Bool, Text) -> Text, PureAllocates;
            format_float(Float, Text) -> Text, PureAllocates;
            format_text(Text, Text) -> Text, PureAllocates;
            str_to_int(Str, Int, Bool) -> Int, Pure;
            str_is_int(Str, Int, Bool) -> Bool, Pure;
            str_int_fits(Str, Int) -> Bool, Pure;
            str_to_float(Str, Bool) -> Float, Pure;
            str_is_float(Str, Bool) -> Bool, Pure;

            // Arithmetic.
            uint_bit_length(Uint) -> Int, Pure;
            uint_bit_count(Uint) -> Int, Pure;
            uint_to_float(Uint) -> Float, Pure;
            int_mul_mod(Int, Int, Int) -> Int, Pure;
            float_exponent(Float) -> Int, Pure;
            float_to_single(Float) -> Int, Pure;
            single_to_float(Int) -> Float, Pure;
            math_ldexp(Float, Int) -> Float, Pure;
            math_acos(Float) -> Float, Pure;
            math_acosh(Float) -> Float, Pure;
            math_asin(Float) -> Float, Pure;
            math_asinh(Float) -> Float, Pure;
            math_atan(Float) -> Float, Pure;
            math_atanh(Float) -> Float, Pure;
            math_cbrt(Float) -> Float, Pure;
            math_ceil(Float) -> Float, Pure;
            math_cos(Float) -> Float, Pure;
            math_cosh(Float) -> Float, Pure;
            math_erf(Float) -> Float, Pure;
            math_erfc(Float) -> Float, Pure;
            math_exp(Float) -> Float, Pure;
            math_exp2(Float) -> Float, Pure;
            math_expm1(Float) -> Float, Pure;
            math_floor(Float) -> Float, Pure;
            math_lgamma(Float) -> Float, Pure;
            math_log(Float) -> Float, Pure;
            math_log10(Float) -> Float, Pure;
            math_log1p(Float) -> Float, Pure;
            math_log2(Float) -> Float, Pure;
            math_sin(Float) -> Float, Pure;
            math_sinh(Float) -> Float, Pure;
            math_tan(Float) -> Float, Pure;
            math_tanh(Float) -> Float, Pure;
            math_tgamma(Float) -> Float, Pure;
            math_trunc(Float) -> Float, Pure;
            math_atan2(Float, Float) -> Float, Pure;
            math_copysign(Float, Float) -> Float, Pure;
            math_fmod(Float, Float) -> Float, Pure;
            math_hypot(Float, Float) -> Float, Pure;
            math_nextafter(Float, Float) -> Float, Pure;
            math_pow(Float, Float) -> Float, Pure;

            // Big integers: the words of the magnitude, lowest first, and one more byte if
            // negative.
            big_from_int(Int, Bool) -> Bytes, PureAllocates;
            big_from_float(Float) -> Bytes, PureAllocates;
            big_from_digits(Bytes, Int) -> Bytes, PureAllocates;
            big_to_digits(Bytes, Int) -> Bytes, PureAllocates;
            big_to_float(Bytes) -> Float, Pure;
            big_ratio(Bytes, Bytes) -> Float, Pure;
            big_compare(Bytes, Bytes) -> Int, Pure;
            big_neg(Bytes) -> Bytes, PureAllocates;
            big_isqrt(Bytes) -> Bytes, PureAllocates;
            big_add(Bytes, Bytes) -> Bytes, PureAllocates;
            big_sub(Bytes, Bytes) -> Bytes, PureAllocates;
            big_mul(Bytes, Bytes) -> Bytes, PureAllocates;
            big_floordiv(Bytes, Bytes) -> Bytes, PureAllocates;
            big_mod(Bytes, Bytes) -> Bytes, PureAllocates;
            big_divmod(Bytes, Bytes) -> Bytes, PureAllocates;
            big_and(Bytes, Bytes) -> Bytes, PureAllocates;
            big_or(Bytes, Bytes) -> Bytes, PureAllocates;
            big_xor(Bytes, Bytes) -> Bytes, PureAllocates;
            big_gcd(Bytes, Bytes) -> Bytes, PureAllocates;
            big_add_int(Bytes, Int) -> Bytes, PureAllocates;
            big_sub_int(Bytes, Int) -> Bytes, PureAllocates;
            big_mul_int(Bytes, Int) -> Bytes, PureAllocates;
            big_lshift(Bytes, Int) -> Bytes, PureAllocates;
            big_rshift(Bytes, Int) -> Bytes, PureAllocates;
            big_pow(Bytes, Int) -> Bytes, PureAllocates;
            big_pow_mod(Bytes, Bytes, Bytes) -> Bytes, PureAllocates;

            // The process, its output and its clocks.
            argument_count() -> Int, Impure;
            argument(Int) -> Bytes, Collects;
            stdout_write(Bytes) -> Int, Impure;
            stderr_write(Bytes) -> Int, Impure;
            stdout_flush() -> Int, Impure;
            explain_exception(Bytes) -> Void, Impure;
            clock_wall() -> Int, Impure;
            clock_monotonic() -> Int, Impure;
            clock_process() -> Int, Impure;
            sleep(Float) -> Void, Impure;
            log_start(Bytes) -> Void, Impure;
            log_stop(Bytes) -> Void, Impure;
            log_print(Bytes) -> Void, Impure;
            log_is_printing() -> Bool, Impure;
            log_wants(Bytes) -> Bool, Impure;
            raw_malloc(Int, Bool) -> Int, Impure;
            raw_free(Int) -> Void, Impure;
            raw_string_length(Int, Int) -> Int, Impure;
            raw_to_bytes(Int, Int) -> Bytes, Collects;
            bytes_to_raw(Bytes, Int) -> Void, Impure;

            // System calls. One that fails gives -1 or no bytes; `os_errno` is zero if it did not.
            os_errno() -> Int, Impure;
            os_pipe() -> Int, Impure;
            os_fork() -> Int, Impure;
            os_getpid() -> Int, Impure;
            os_getppid() -> Int, Impure;
            os_getuid() -> Int, Impure;
            os_geteuid() -> Int, Impure;
            os_getgid() -> Int, Impure;
            os_getegid() -> Int, Impure;
            os_close(Int) -> Int, Impure;
            os_fsync(Int) -> Int, Impure;
            os_dup(Int) -> Int, Impure;
            os_umask(Int) -> Int, Impure;
            os_ftruncate(Int, Int) -> Int, Impure;
            os_dup2(Int, Int) -> Int, Impure;
            os_waitpid(Int, Int) -> Int, Impure;
            os_kill(Int, Int) -> Int, Impure;
            os_lseek(Int, Int, Int) -> Int, Impure;
            os_isatty(Int) -> Bool, Impure;
            os_exit(Int) -> Void, Impure;
            os_open(Bytes, Int, Int) -> Int, Impure;
            os_read(Int, Int) -> Bytes, Collects;
            os_write(Int, Bytes) -> Int, Impure;
            os_unlink(Bytes) -> Int, Impure;
            os_rmdir(Bytes) -> Int, Impure;
            os_chdir(Bytes) -> Int, Impure;
            os_unsetenv(Bytes) -> Int, Impure;
            os_system(Bytes) -> Int, Impure;
            os_access(Bytes, Int) -> Int, Impure;
            os_chmod(Bytes, Int) -> Int, Impure;
            os_mkdir(Bytes, Int) -> Int, Impure;
            os_rename(Bytes, Bytes) -> Int, Impure;
            os_link(Bytes, Bytes) -> Int, Impure;
            os_symlink(Bytes, Bytes) -> Int, Impure;
            os_setenv(Bytes, Bytes) -> Int, Impure;
            os_execv(Bytes, Bytes) -> Int, Impure;
            os_getcwd() -> Bytes, Collects;
            os_environ() -> Bytes, Collects;
            os_strerror(Int) -> Bytes, Collects;
            os_fstat(Int) -> Bytes, Collects;
            os_urandom(Int) -> Bytes, Collects;
            os_stat(Bytes) -> Bytes, Collects;
            os_lstat(Bytes) -> Bytes, Collects;
            os_readlink(Bytes) -> Bytes, Collects;
            os_listdir(Bytes) -> Bytes, Collects;
            os_getenv(Bytes) -> Bytes, Collects;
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

with_natives! {
    declare

    // Those of `keelback-extension`, which work only inside CPython. An `Int` may be its object.
    py_call() -> Int, Impure;
    py_class(Int) -> Int, Impure;
    py_raise(Int, Int) -> Void, Impure;
    py_keep(Int) -> Void, Impure;
    py_share(Int) -> Int, Impure;
    py_is(Int, Int) -> Bool, Impure;
    py_type_name(Int) -> Text, Collects;
    py_overflowed() -> Bool, Impure;
    py_to_bool(Int) -> Bool, Impure;
    py_to_int(Int) -> Int, Impure;
    py_to_float(Int) -> Float, Impure;
    py_to_bytes(Int) -> Bytes, Collects;
    py_to_text(Int) -> Text, Collects;
    py_list_length(Int) -> Int, Impure;
    py_list_item(Int, Int) -> Int, Impure;
    py_tuple_length(Int) -> Int, Impure;
    py_tuple_item(Int, Int) -> Int, Impure;
    py_dict_next(Int, Int) -> Int, Impure;
    py_entry() -> Int, Impure;
    py_none() -> Int, Impure;
    py_from_bool(Bool) -> Int, Impure;
    py_from_int(Int) -> Int, Impure;
    py_from_float(Float) -> Int, Impure;
    py_from_bytes(Bytes) -> Int, Impure;
    py_from_text(Text) -> Int, Impure;
    py_new_list(Int) -> Int, Impure;
    py_new_tuple(Int) -> Int, Impure;
    py_new_dict() -> Int, Impure;
    py_set_list_item(Int, Int, Int) -> Void, Impure;
    py_set_tuple_item(Int, Int, Int) -> Void, Impure;
    py_set_dict_item(Int, Int, Int) -> Void, Impure;
    py_replace(Int, Int) -> Void, Impure;
    py_handle_slot(Int, Int) -> Int, Impure;
    py_find_handle(Int) -> Int, Impure;
    py_new_handle(Int, Int, Int) -> Int, Impure;
    py_take_released() -> Int, Impure;
}

impl Native {
    pub fn info(self) -> &'static NativeInfo {
        &INFO[self as usize]
    }

    /// Whether the program asks it to follow references, so that all of them must be in place.
    pub fn walks_the_heap(self) -> bool {
        use Native::*;
        matches!(self, gc_collect | gc_collect_young | gc_list_roots | gc_list_referents)
    }

    pub fn named(name: &str) -> Option<Native> {
        Native::ALL.iter().copied().find(|native| native.info().name == name)
    }
}
