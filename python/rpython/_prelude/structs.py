"""`struct.Struct`: a record whose `_layout` is a frozen object that knows the format."""

from rpython._prelude import packing
from rpython._prelude.intrinsics import generic, memo, new_record, per_site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Layout(object):
    def __init__(self, format):
        # type: (str) -> None
        self.format = format

    def _freeze_(self):
        # type: () -> bool
        return True


_LAYOUTS = {}  # type: dict[str, _Layout]


@memo
def _layout_of(format):
    # type: (str) -> _Layout
    return _LAYOUTS.setdefault(format, _Layout(format))


def prebuilt(compiled):
    # type: (Any) -> dict[str, object]
    return {"_layout": _layout_of(compiled.format)}


@per_site
def new(format):
    # type: (str) -> Any
    compiled = new_record("structs")
    compiled._layout = _layout_of(format)
    return compiled


def _method(function):
    # type: (Any) -> Any
    return generic(lambda it, *given, **named: function(it._layout.format, *given, **named))


attribute_format = generic(lambda it: it._layout.format)
attribute_size = _method(packing.call_calcsize)
method_pack = _method(packing.call_pack)
method_pack_into = _method(packing.call_pack_into)
method_unpack = _method(packing.call_unpack)
method_unpack_from = _method(packing.call_unpack_from)
method_iter_unpack = _method(packing.call_iter_unpack)
