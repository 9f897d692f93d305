//! Arithmetic that is not an instruction. Floats go to the C library, as Python's do.

macro_rules! from_libm {
    ($($native:ident = $name:ident($($arg:ident),*);)*) => {$(
        pub fn $native($($arg: f64),*) -> f64 {
            unsafe extern "C" {
                safe fn $name($($arg: f64),*) -> f64;
            }
            $name($($arg),*)
        }
    )*};
}

from_libm! {
    math_acos = acos(x);
    math_acosh = acosh(x);
    math_asin = asin(x);
    math_asinh = asinh(x);
    math_atan = atan(x);
    math_atan2 = atan2(y, x);
    math_atanh = atanh(x);
    // By its usual name the linker finds Rust's own, which rounds differently.
    math_cbrt = cbrtf64(x);
    math_ceil = ceil(x);
    math_copysign = copysign(x, y);
    math_cos = cos(x);
    math_cosh = cosh(x);
    math_erf = erf(x);
    math_erfc = erfc(x);
    math_exp = exp(x);
    math_exp2 = exp2(x);
    math_expm1 = expm1(x);
    math_floor = floor(x);
    math_fmod = fmod(x, y);
    math_hypot = hypot(x, y);
    math_lgamma = lgamma(x);
    math_log = log(x);
    math_log10 = log10(x);
    math_log1p = log1p(x);
    math_log2 = log2(x);
    math_nextafter = nextafter(x, y);
    math_pow = pow(x, y);
    math_sin = sin(x);
    math_sinh = sinh(x);
    math_tan = tan(x);
    math_tanh = tanh(x);
    math_tgamma = tgamma(x);
    math_trunc = trunc(x);
}

unsafe extern "C" {
    safe fn ldexp(x: f64, exponent: i32) -> f64;
    safe fn frexp(x: f64, exponent: &mut i32) -> f64;
}

pub fn math_ldexp(value: f64, exponent: i64) -> f64 {
    ldexp(value, exponent.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
}

/// The exponent that `frexp` gives.
pub fn float_exponent(value: f64) -> i64 {
    let mut exponent = 0;
    frexp(value, &mut exponent);
    if value.is_finite() { exponent.into() } else { 0 }
}

/// The bits of the nearest 32-bit float.
pub fn float_to_single(value: f64) -> i64 {
    (value as f32).to_bits().into()
}

pub fn single_to_float(bits: i64) -> f64 {
    f32::from_bits(bits as u32).into()
}

pub fn uint_to_float(word: u64) -> f64 {
    word as f64
}

pub fn uint_bit_length(word: u64) -> i64 {
    (u64::BITS - word.leading_zeros()).into()
}

pub fn uint_bit_count(word: u64) -> i64 {
    word.count_ones().into()
}

/// The remainder has the sign of the modulus, which is not zero.
pub fn int_mul_mod(left: i64, right: i64, modulus: i64) -> i64 {
    let remainder = (i128::from(left) * i128::from(right)).rem_euclid(modulus.into()) as i64;
    if modulus < 0 && remainder != 0 { remainder + modulus } else { remainder }
}
