"""Blocks of raw memory, and strings in them."""

from __future__ import absolute_import

from rpython._c import statics
from rpython._c.intrinsics import raw_load, raw_store
from rpython._prelude.codecs import from_system, to_system
from rpython._prelude.intrinsics import PY3, check, generic, inline, native, we_are_translated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
_LARGEST_BLOCK = 1 << 56
NO_LIMIT = 0x7FFFFFFFFFFFFFFF


def _libc(name, result, count, _found={}):
    # type: (str, bool, int, dict[str, Any]) -> Any
    import ctypes

    if name not in _found:
        prototype = ctypes.CFUNCTYPE(ctypes.c_long if result else None, *[ctypes.c_long] * count)
        _found[name] = prototype((name, ctypes.CDLL(None)))
    return _found[name]


@inline
def allocate(size, zero):
    # type: (int, bool) -> int
    if we_are_translated():
        check(0 <= size < _LARGEST_BLOCK, "memory")
        address = native("raw_malloc", size, zero)
        check(address != 0, "memory")
        return address
    # What a build copies into the executable must not depend on what the memory held before.
    address = 0 <= size < _LARGEST_BLOCK and int(_libc("calloc", True, 2)(size or 1, 1))
    if not address:
        raise MemoryError
    statics.add_block(address, size)
    return address


@inline
def release(address):
    # type: (int) -> None
    if we_are_translated():
        native("raw_free", address)
    else:
        statics.remove_block(address)
        _libc("free", False, 1)(address)


def read_bytes(address, count):
    # type: (int, int) -> bytes
    if we_are_translated():
        return native("raw_to_bytes", address, count)
    import ctypes

    return ctypes.string_at(address, count) if count > 0 else b""


def write_bytes(address, data):
    # type: (int, bytes) -> None
    if we_are_translated():
        native("bytes_to_raw", data, address)
    else:
        import ctypes

        ctypes.memmove(address, data, len(data))


def string_length(address, limit):
    # type: (int, int) -> int
    if we_are_translated():
        return native("raw_string_length", address, limit)
    return int(_libc("strnlen", True, 2)(address, max(limit, 0)))


def new_string(data):
    # type: (bytes) -> int
    address = allocate(len(data) + 1, False)
    write_bytes(address, data)
    raw_store(address, len(data), 8, 0)
    return address


def new_wide_string(text):
    # type: (Any) -> int
    address = allocate(4 * len(text) + 4, True)
    for at in range(len(text)):
        raw_store(address, 4 * at, 32, ord(text[at]))
    return address


def wide_length(address, limit):
    # type: (int, int) -> int
    length = 0
    while length < limit and raw_load(address, 4 * length, 32, False):
        length += 1
    return length


def copy(target, source, count):
    # type: (int, int, int) -> None
    """The two may overlap."""
    write_bytes(target, read_bytes(source, count))


@generic
def encoded(string):
    # type: (Any) -> bytes
    """Text reaches C as it reaches the operating system."""
    if we_are_translated():
        return to_system(string)
    if isinstance(string, bytes):
        return string
    return string.encode("utf-8", "surrogateescape" if PY3 else "strict")


def decoded(data):
    # type: (bytes) -> Any
    if we_are_translated():
        return from_system(data)
    return data.decode("utf-8", "surrogateescape") if PY3 else data
