"""IEEE 754 floats of 2, 4 and 8 bytes."""

import math

from rpython._prelude.intrinsics import generic
from rpython.rlib.longlong2float import float2longlong, longlong2float
from rpython.rlib.rarithmetic import intmask, r_uint
from rpython.rlib.rfloat import isfinite, round_half_even

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DOUBLE_FRACTION = 52


def round_to_nearest(x):
    # type: (float) -> int
    return r_uint(int(round_half_even(x)))


def _narrow_layout(size):
    # type: (int) -> tuple[int, int]
    """The number of bits in the fraction, and the exponent's field for infinity."""
    if size != 2 and size != 4:
        raise ValueError("a float has 2, 4 or 8 bytes")
    return (10, 0x1F) if size == 2 else (23, 0xFF)


def float_pack(x, size):
    # type: (float, int) -> int
    """The bits of the nearest float of that size. Raises OverflowError if there is none."""
    word = float2longlong(x)
    if size == 8:
        return r_uint(word)
    width, top = _narrow_layout(size)
    if not isfinite(x):
        payload = word >> (_DOUBLE_FRACTION - width) & ((1 << width) - 1)
        bits = top << width | (1 << (width - 1) if x != x and payload == 0 else payload)
    else:
        # A carry out of the fraction lands in the exponent, as it should.
        field = max(math.frexp(x)[1] + top // 2 - 1, 1) if x != 0.0 else 1
        scaled = math.ldexp(abs(x), width + top // 2 - field)
        bits = ((field - 1) << width) + int(round_half_even(scaled))
        if bits >= top << width:
            raise OverflowError("float too large to pack in this format")
    return r_uint(bits | int(word < 0) << (8 * size - 1))


@generic
def float_unpack(bits, size):
    # type: (int, int) -> float
    word = intmask(bits)
    if size == 8:
        return longlong2float(word)
    width, top = _narrow_layout(size)
    if word >> (8 * size) != 0:
        raise ValueError("the bits do not fit in the size")
    field, fraction = word >> width & top, word & ((1 << width) - 1)
    if field == top:
        magnitude = longlong2float(
            0x7FF << _DOUBLE_FRACTION | fraction << (_DOUBLE_FRACTION - width)
        )
    else:
        significand = fraction | 1 << width if field > 0 else fraction
        magnitude = math.ldexp(float(significand), max(field, 1) - top // 2 - width)
    return -magnitude if word >> (8 * size - 1) else magnitude


def word_to_bytes(word, size, big_endian):
    # type: (int, int, bool) -> bytes
    array = bytearray([word >> (8 * at) & 0xFF for at in range(size)])
    return bytes(array[::-1] if big_endian else array)


def word_from_bytes(data, start, size, big_endian):
    # type: (Any, int, int, bool) -> int
    word = 0
    for at in range(size):
        unit = data[start + (at if big_endian else size - 1 - at)]
        word = intmask(word << 8 | (unit if isinstance(unit, int) else ord(unit)))
    return word


@generic
def pack_float(buffer, position, x, size, big_endian):
    # type: (Any, int, float, int, bool) -> None
    buffer.setslice(position, word_to_bytes(intmask(float_pack(x, size)), size, big_endian))


def unpack_float(data, big_endian):
    # type: (bytes, bool) -> float
    return float_unpack(word_from_bytes(data, 0, len(data), big_endian), len(data))
