"""Floats as their bits, and small integers hidden in NaNs."""

from rpython._prelude.intrinsics import foldable, inline, scalar, we_are_translated
from rpython.rlib.rarithmetic import intmask, r_int32, r_singlefloat, r_uint32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _reinterpret(value, source, target):
    # type: (Any, str, str) -> Any
    import struct

    return struct.unpack(target, struct.pack(source, value))[0]


@inline
def longlong2float(word):
    # type: (int) -> float
    if we_are_translated():
        return scalar("bits_to_float", word)
    return _reinterpret(intmask(word), "q", "d")


@foldable
@inline
def float2longlong(x):
    # type: (float) -> int
    if we_are_translated():
        return intmask(scalar("float_to_bits", float(x)))
    return _reinterpret(x, "d", "q")


def uint2singlefloat(bits):
    # type: (int) -> r_singlefloat
    single = r_singlefloat(0.0)
    single.bits = intmask(r_uint32(bits))
    return single


def singlefloat2uint(single):
    # type: (r_singlefloat) -> int
    return r_uint32(single.bits)


# The upper half of the NaNs that hold an integer, which arithmetic never produces.
nan_high_word_int32 = -2
nan_encoded_zero = nan_high_word_int32 << 32
CAN_ALWAYS_ENCODE_INT32 = False


def can_encode_int32(number):
    # type: (int) -> bool
    return number == intmask(r_int32(number))


def can_encode_float(x):
    # type: (float) -> bool
    return not is_int32_from_longlong_nan(float2longlong(x))


def encode_int32_into_longlong_nan(number):
    # type: (int) -> int
    return nan_encoded_zero | number & 0xFFFFFFFF


def decode_int32_from_longlong_nan(word):
    # type: (int) -> int
    return intmask(r_int32(word))


def is_int32_from_longlong_nan(word):
    # type: (int) -> bool
    return word >> 32 == nan_high_word_int32


def maybe_decode_longlong_as_float(word):
    # type: (int) -> float
    if is_int32_from_longlong_nan(word):
        return float(decode_int32_from_longlong_nan(word))
    return longlong2float(word)
