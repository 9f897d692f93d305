"""Strings as the original lays them out. `llstr` gives a string itself, and its address is that of
a copy in this layout."""

from __future__ import absolute_import

from rpython._c import memory
from rpython._c.scalars import word_of
from rpython._prelude.intrinsics import generic
from rpython.rtyper.lltypesystem import lltype

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

STR = lltype.Struct("rpy_string", ("hash", lltype.Signed), ("chars", lltype.Array(lltype.Char)))
_LASTING_COPIES = 16
_copies = []  # type: list[Any]


def laid_out(string):
    # type: (bytes) -> Any
    """A copy that lasts until some more are made, as a real address does until a collection."""
    if len(_copies) == _LASTING_COPIES:
        lltype.free(_copies.pop(0), flavor="raw")
    copy = lltype.malloc(STR, len(string) + 1, flavor="raw", zero=True)
    memory.write_bytes(word_of(lltype.direct_arrayitems(copy.chars)), string)
    _copies.append(copy)
    return copy


@generic
def copy_string_to_raw(string, target, start, length):
    # type: (Any, Any, int, int) -> None
    memory.write_bytes(word_of(target), memory.encoded(string)[start : start + length])
