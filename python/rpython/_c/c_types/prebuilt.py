"""The `ctypes` objects that were made at import."""

from __future__ import absolute_import

import ctypes

from rpython._c import statics
from rpython._c.c_types import kinds
from rpython._c.c_types.owners import STATIC
from rpython.rtyper.lltypesystem.llmemory import Address

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
_seen = {}  # type: dict[int, object]


def _add_memory(root):
    # type: (object) -> None
    """Tells `statics` of the memory of an object, and of all that `ctypes` keeps alive for it."""
    pending = [root]  # type: list[Any]
    while pending:
        value = pending.pop()
        if id(value) in _seen:
            continue
        _seen[id(value)] = value
        if isinstance(value, (dict, tuple)):
            pending.extend(value.values() if isinstance(value, dict) else value)
        elif isinstance(value, bytes):
            start = ctypes.cast(value, ctypes.c_void_p).value  # type: ignore[arg-type]
            statics.add_block(start or 0, len(value) + 1)
        elif isinstance(value, kinds.SimpleCData.__base__):
            pending += [value._objects, value._b_base_]
            if value._b_needsfree_:
                statics.add_block(ctypes.addressof(value), ctypes.sizeof(value))
                statics.set_layout(ctypes.addressof(value), kinds.kind_of_class(type(value)))


def attributes_of(value):
    # type: (Any) -> dict[str, object]
    _add_memory(value)
    return {"_c_address": Address.convert(ctypes.addressof(value)), "_c_owner": STATIC}
