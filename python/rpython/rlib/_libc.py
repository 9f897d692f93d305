"""Calling the C library with numbers and bytes. Layouts and constants here are Linux's."""

import os
import struct

from rpython._c.calls import get_saved_errno
from rpython._c.intrinsics import is_string
from rpython._c.memory import encoded
from rpython._prelude.intrinsics import generic
from rpython.rlib.rarithmetic import intmask
from rpython.rtyper.lltypesystem import lltype, rffi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# `i` is C's int, `l` a word, `p` a pointer to bytes and `v` nothing.
_TYPES = {"i": rffi.INT, "l": rffi.LONG, "p": rffi.CCHARP, "v": lltype.Void}


def function(name, parameters, result="i", **options):
    # type: (str, str, str, **Any) -> Callable[..., Any]
    types = [_TYPES[letter] for letter in parameters]
    return rffi.llexternal(name, types, _TYPES[result], save_err=rffi.RFFI_SAVE_ERRNO, **options)


@generic
def checked(result):
    # type: (int) -> int
    if intmask(result) == -1:
        raise OSError(get_saved_errno(), os.strerror(get_saved_errno()))
    return intmask(result)


@generic
def argument(value):
    # type: (Any) -> Any
    """A number as it is, and a path or a name as bytes."""
    if not is_string(value):
        return value
    data = encoded(value)
    if b"\0" in data:
        raise ValueError("embedded null byte")
    return data


@generic
def _arguments(values):
    # type: (tuple[Any, ...]) -> tuple[Any, ...]
    return () if len(values) == 0 else (argument(values[0]),) + _arguments(values[1:])


def query(name, parameters, result="i"):
    # type: (str, str, str) -> Callable[..., int]
    """A function of numbers and strings, which raises OSError where C gives -1."""
    in_c = function(name, parameters, result)

    @generic
    def call(*values):
        # type: (*Any) -> int
        return checked(in_c(*_arguments(values)))

    return call


def procedure(name, parameters):
    # type: (str, str) -> Callable[..., None]
    """Likewise, with no result."""
    ask = query(name, parameters)

    @generic
    def call(*values):
        # type: (*Any) -> None
        ask(*values)

    return call


def scratch(size):
    # type: (int) -> Any
    """For a `with`: zeroed raw bytes."""
    return lltype.scoped_alloc(rffi.CCHARP.TO, size + 1, zero=True)


def copied(data):
    # type: (bytes) -> Any
    """For a `with`: the bytes in raw memory, where C may change them."""
    pointer = lltype.malloc(rffi.CCHARP.TO, len(data) + 1, flavor="raw", zero=True)
    write(pointer, data)
    return lltype.freed_after(pointer)


_memcpy = function("memcpy", "ppl", "v", random_effects_on_gcobjs=False)


def write(pointer, data):
    # type: (Any, bytes) -> None
    _memcpy(pointer, data, len(data))


def read(pointer, size):
    # type: (Any, int) -> bytes
    return rffi.charpsize2bytes(pointer, size)


def read_int(pointer, offset=0):
    # type: (Any, int) -> int
    return struct.unpack("i", read(rffi.ptradd(pointer, offset), 4))[0]


def read_word(pointer, offset=0):
    # type: (Any, int) -> int
    return struct.unpack("q", read(rffi.ptradd(pointer, offset), 8))[0]


def read_pointer(pointer, offset=0):
    # type: (Any, int) -> Any
    return rffi.cast(rffi.CCHARP, read_word(pointer, offset))
