"""Strings to and from raw memory. `rffi` offers all of these.

On Python 3 a `str` is stored as UTF-8, and `bytes` are accepted wherever a `str` is.
"""

from __future__ import absolute_import

from rpython._c import memory
from rpython._c.scalars import word_of
from rpython._prelude.intrinsics import generic
from rpython.rlib.rarithmetic import intmask
from rpython.rtyper.lltypesystem import lltype

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

def _pointer_to(item):
    # type: (Any) -> Any
    return lltype.Ptr(lltype.Array(item, hints={"nolength": True}))


CCHARP, CWCHARP = _pointer_to(lltype.Char), _pointer_to(lltype.UniChar)
CCHARPP, CWCHARPP = _pointer_to(CCHARP), _pointer_to(CWCHARP)


@generic
def str2charp(string, track_allocation=True):
    # type: (Any, bool) -> Any
    return CCHARP.convert(memory.new_string(memory.encoded(string)))


@generic
def free_charp(pointer, track_allocation=True):
    # type: (Any, bool) -> None
    memory.release(word_of(pointer))


@generic
def charpsize2bytes(pointer, size):
    # type: (Any, int) -> bytes
    return memory.read_bytes(word_of(pointer), intmask(size))


@generic
def charp2bytes(pointer, limit=memory.NO_LIMIT):
    # type: (Any, int) -> bytes
    return charpsize2bytes(pointer, memory.string_length(word_of(pointer), intmask(limit)))


@generic
def charpsize2str(pointer, size):
    # type: (Any, int) -> str
    return memory.decoded(charpsize2bytes(pointer, size))


@generic
def charp2str(pointer, limit=memory.NO_LIMIT):
    # type: (Any, int) -> str
    return memory.decoded(charp2bytes(pointer, limit))


str2constcharp, free_wcharp = str2charp, free_charp
charp2strn = constcharp2str = charp2str
constcharpsize2str = charpsize2str


@generic
def str2chararray(string, array, limit):
    # type: (Any, Any, int) -> int
    """Copies at most `limit` bytes, with no zero after them, and gives their number."""
    data = memory.encoded(string)[: max(limit, 0)]
    memory.write_bytes(word_of(array), data)
    return len(data)


@generic
def str2rawmem(string, array, start, length):
    # type: (Any, Any, int, int) -> None
    memory.write_bytes(word_of(array), memory.encoded(string)[start : start + length])


@generic
def scoped_str2charp(string):
    # type: (Any) -> Any
    return lltype.freed_after(CCHARP._defl() if string is None else str2charp(string))


# The collector may move any string, so C always gets a copy.
scoped_nonmovingbuffer = scoped_view_charp = scoped_str2charp


@generic
def get_nonmovingbuffer(string):
    # type: (Any) -> tuple[Any, str]
    return str2charp(string), "\x06"


@generic
def free_nonmovingbuffer(string, pointer, flag):
    # type: (Any, Any, str) -> None
    free_charp(pointer)


@generic
def get_nonmovingbuffer_ll(string):
    # type: (Any) -> tuple[Any, Any, str]
    return str2charp(string), string, "\x06"


@generic
def free_nonmovingbuffer_ll(pointer, string, flag):
    # type: (Any, Any, str) -> None
    free_charp(pointer)


get_nonmovingbuffer_final_null = get_nonmovingbuffer
get_nonmovingbuffer_ll_final_null = get_nonmovingbuffer_ll


def alloc_buffer(count):
    # type: (int) -> tuple[Any, None, int]
    return lltype.malloc(CCHARP.TO, count, flavor="raw"), None, 2


def str_from_buffer(pointer, owner, case, allocated, size):
    # type: (Any, None, int, int, int) -> str
    assert size <= allocated
    return charpsize2str(pointer, size)


def keep_buffer_alive_until_here(pointer, owner, case):
    # type: (Any, None, int) -> None
    free_charp(pointer)


class scoped_alloc_buffer(object):
    """Inside a `with`, C may fill `raw`, and `str` gives what it wrote."""

    def __init__(self, size):
        # type: (int) -> None
        self.size = size

    def __enter__(self):
        # type: () -> scoped_alloc_buffer
        self.raw = lltype.malloc(CCHARP.TO, self.size, flavor="raw")
        return self

    def __exit__(self, *error):
        # type: (*Any) -> None
        free_charp(self.raw)

    def str(self, length):
        # type: (int) -> Any
        return str_from_buffer(self.raw, None, 2, self.size, length)


@generic
def liststr2charpp(strings):
    # type: (list[Any]) -> Any
    """Ends in a null pointer."""
    array = lltype.malloc(CCHARPP.TO, len(strings) + 1, flavor="raw", zero=True)
    for at in range(len(strings)):
        array[at] = str2charp(strings[at])
    return array


def _count(array):
    # type: (Any) -> int
    count = 0
    while array[count]:
        count += 1
    return count


def charpp2liststr(array):
    # type: (Any) -> list[str]
    return [charp2str(array[at]) for at in range(_count(array))]


def free_charpp(array):
    # type: (Any) -> None
    for at in range(_count(array)):
        free_charp(array[at])
    free_charp(array)


def unicode2wcharp(text, track_allocation=True):
    # type: (Any, bool) -> Any
    return CWCHARP.convert(memory.new_wide_string(text))


def scoped_unicode2wcharp(text):
    # type: (Any) -> Any
    return lltype.freed_after(CWCHARP._defl() if text is None else unicode2wcharp(text))


def wcharpsize2unicode(pointer, size):
    # type: (Any, int) -> Any
    return u"".join([pointer[at] for at in range(size)])


def wcharp2unicode(pointer, limit=memory.NO_LIMIT):
    # type: (Any, int) -> Any
    return wcharpsize2unicode(pointer, memory.wide_length(word_of(pointer), limit))


wcharp2unicoden = wcharp2unicode
