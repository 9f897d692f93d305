"""RPython's values as low-level code sees them. Strings and references stay as they are."""

from rpython._c.calls import llhelper as llhelper
from rpython._prelude.intrinsics import generic, inline
from rpython.rlib import rgc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@inline
@generic
def llstr(string):
    # type: (Any) -> Any
    return string


hlstr = llunicode = hlunicode = llstr
cast_instance_to_gcref = cast_instance_to_base_ptr = rgc.cast_instance_to_gcref
cast_gcref_to_instance = cast_base_ptr_to_instance = rgc.try_cast_gcref_to_instance
