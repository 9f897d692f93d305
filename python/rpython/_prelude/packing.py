"""The `struct` module. A format is turned into functions when the program is built."""

import re
import struct
import sys

from rpython._prelude.characters import EMPTY_BYTES, alike
from rpython._prelude.intrinsics import PY3, generic, generic_on, is_kind, memo, per_site, reject
from rpython.rlib.rarithmetic import intmask, r_uint
from rpython.rlib.rstruct.ieee import float_pack, float_unpack, word_from_bytes, word_to_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


_HALF_MASK = 0x7FFFFFFFFFFFFFFF
_MASK = 0xFFFFFFFFFFFFFFFF


def _complaint(format, value):
    # type: (str, int) -> str
    """What this very Python says of a value that is out of range."""
    try:
        struct.pack(format, value)
    except (struct.error, OverflowError) as error:
        return str(error)
    return "argument out of range"


class _Field(object):
    def __init__(self, order, code, offset, size):
        # type: (str, str, int, int) -> None
        big_endian = order in (">", "!") or (order != "<" and sys.byteorder == "big")
        self.too_small = _complaint(order + code, -(1 << min(8 * size, 62)))
        self.too_large = _complaint(order + code, 1 << min(8 * size, 63))
        self.code = code
        self.offset = offset
        self.size = size
        self.big_endian = big_endian
        self.is_string = code in "cs"
        self.is_float = code in "efd"
        self.is_signed = code in "bhilqn"
        self.spare_bits = max(64 - 8 * size, 0)

    def _freeze_(self):
        # type: () -> bool
        return True

    @generic_on(0)
    def read(self, data, start):
        # type: (bytes, int) -> Any
        at = start + self.offset
        if self.is_string:
            return data[at : at + self.size]
        word = word_from_bytes(data, at, self.size, self.big_endian)
        if self.is_float:
            return float_unpack(word, self.size)
        if self.code == "?":
            return word != 0
        if self.is_signed:
            return intmask(word << self.spare_bits) >> self.spare_bits
        if self.size < 8:
            return word
        # In Python 3 a mask makes it an `int` that needs all 64 bits.
        return ((word >> 1 & _HALF_MASK) & _MASK) << 1 | word & 1 if PY3 else r_uint(word)

    @generic_on(0)
    def written(self, value):
        # type: (Any) -> bytes
        if self.is_string:
            if self.code == "c" and len(value) != 1:
                raise struct.error("char format requires a bytes object of length 1")
            return alike(EMPTY_BYTES, value)[: self.size].ljust(self.size, b"\0")
        if self.is_float:
            word = intmask(float_pack(float(value), self.size))
        elif self.code == "?":
            word = 1 if value else 0
        else:
            word = intmask(value)
            excess = (
                word >> (8 * self.size - 1) if self.is_signed else word >> (8 * self.size - 1) >> 1
            )
            if is_kind(value, "uint") and word < 0:
                fits = self.size == 8 and not self.is_signed
            else:
                fits = excess == 0 or (self.is_signed and excess == -1)
            if not fits:
                raise struct.error(self.too_small if value < 0 else self.too_large)
        return word_to_bytes(word, self.size, self.big_endian)


@memo
def _fields_of(format):
    # type: (str) -> tuple[_Field, ...]
    order = format[0] if format[:1] in tuple("@=<>!") else ""
    fields = []
    for item in re.finditer(r"(\d*)([^\d\s@=<>!])", format):
        count, code = int(item.group(1) or 1), item.group(2)
        if code == "p":
            raise ValueError("Pascal strings are not supported")
        size = struct.calcsize(order + code)
        start = struct.calcsize(format[: item.end()]) - count * size
        if code == "s":
            fields.append(_Field(order, code, start, count))
        elif code != "x":
            fields += [_Field(order, code, start + at * size, size) for at in range(count)]
    return tuple(fields)


@memo
def size_of(format):
    # type: (str) -> int
    return struct.calcsize(format)


def _reader(fields):
    # type: (tuple[_Field, ...]) -> Callable[[bytes, int], tuple[Any, ...]]
    if len(fields) == 1:
        field = fields[0]
        return lambda data, start: (field.read(data, start),)
    if not fields:
        return lambda data, start: ()
    front, back = _reader(fields[: len(fields) // 2]), _reader(fields[len(fields) // 2 :])
    return lambda data, start: front(data, start) + back(data, start)


_READERS = {}  # type: dict[str, Callable[[bytes, int], tuple[Any, ...]]]


@memo
def reader_of(format):
    # type: (str) -> Callable[[bytes, int], tuple[Any, ...]]
    if format not in _READERS:
        _READERS[format] = _reader(_fields_of(format))
    return _READERS[format]


call_calcsize = size_of


@generic_on(0)
def call_unpack(format, buffer):
    # type: (str, Any) -> tuple[Any, ...]
    if len(buffer) != size_of(format):
        raise struct.error("unpack requires a buffer of %d bytes" % size_of(format))
    return reader_of(format)(alike(EMPTY_BYTES, buffer), 0)


@generic_on(0)
def call_unpack_from(format, buffer, offset=0):
    # type: (str, Any, int) -> tuple[Any, ...]
    start = offset + len(buffer) if offset < 0 else offset
    if not 0 <= start <= len(buffer) - size_of(format):
        raise struct.error("unpack_from requires a larger buffer")
    return call_unpack(format, buffer[start : start + size_of(format)])


@memo
def _field_at(format, index):
    # type: (str, int) -> _Field | None
    fields = _fields_of(format)
    return fields[index] if index < len(fields) else None


@generic_on(0, 1)
def _packed(format, index, done, values):
    # type: (str, int, bytes, tuple[Any, ...]) -> bytes
    field = _field_at(format, index)
    if (field is None) != (len(values) == 0):
        reject("the format and the values differ in number")
    if field is None:
        return done.ljust(size_of(format), b"\0")
    longer = done.ljust(field.offset, b"\0") + field.written(values[0])
    return _packed(format, index + 1, longer, values[1:])


@generic_on(0)
def call_pack(format, *values):
    # type: (str, *Any) -> bytes
    if is_kind(values, "long_tuple"):
        count = len(_fields_of(format))
        if len(values) != count:
            raise struct.error("pack expected %d items for packing (got %d)" % (count, len(values)))
        return _packed(format, 0, EMPTY_BYTES, _one_for_each(_fields_of(format), values))
    return _packed(format, 0, EMPTY_BYTES, values)


@generic
def _one_for_each(fields, values):
    # type: (tuple[_Field, ...], Any) -> tuple[Any, ...]
    """The last values, in a tuple of fixed length."""
    if len(fields) == 0:
        return ()
    return (values[len(values) - len(fields)],) + _one_for_each(fields[1:], values)


@generic_on(0)
def call_iter_unpack(format, buffer):
    # type: (str, Any) -> Any
    size = size_of(format)
    if len(buffer) % size:
        raise struct.error("iterative unpacking requires a buffer of a multiple of %d bytes" % size)
    return iter([call_unpack_from(format, buffer, at) for at in range(0, len(buffer), size)])


@per_site
def call_Struct(format):
    # type: (str) -> Any
    from rpython._prelude.structs import new

    return new(format)


@generic_on(0)
def call_pack_into(format, buffer, offset, *values):
    # type: (str, bytearray, int, *Any) -> None
    start = offset + len(buffer) if offset < 0 else offset
    if not 0 <= start <= len(buffer) - size_of(format):
        raise struct.error("pack_into requires a larger buffer")
    buffer[start : start + size_of(format)] = call_pack(format, *values)
