"""The compiler's `Value`: a number or string as itself, and any other object by a handle.

On the wire a handle is `(number,)` and a sized integer is `(value, bits, signed)`.
"""

from __future__ import absolute_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Sample(object):
    def method(self):
        # type: () -> None
        pass


FunctionType = type(lambda: None)  # type: Any
MethodType = type(_Sample().method)  # type: Any
Text = type(b"".decode())
Long = type(1 << 64)
_MIN, _MAX = -(1 << 63), (1 << 63) - 1
_PLAIN = frozenset([type(None), bool, float, bytes, Text])
# `Stack[int]` stands for `Stack`.
_ALIASES = frozenset(["GenericAlias", "_GenericAlias", "_SpecialGenericAlias"])

# Indexed by handle. Holding each object keeps its `id` its own.
objects = []  # type: list[Any]
_handles = {}  # type: dict[object, int]


def handle_of(value, key=None):
    # type: (object, object) -> int
    count = len(objects)
    handle = _handles.setdefault(key or id(value), count)
    if handle == count:
        objects.append(value)
    return handle


def encode(value):
    # type: (Any) -> object
    kind = type(value)
    if kind in _PLAIN or (kind is int and _MIN <= value <= _MAX):
        return value
    if kind is MethodType:
        if value.__self__ is None:
            return encode(value.__func__)
        return (handle_of(value, (id(value.__func__), id(value.__self__))),)
    # A member of an enum is an object, whatever else it extends.
    if issubclass(kind, (int, Long, float, bytes, Text)) and not hasattr(kind, "_member_map_"):
        return _encode_subclass(value, kind)
    if kind.__name__ in _ALIASES and isinstance(value.__origin__, type):
        return (handle_of(value.__origin__),)
    if kind.__name__ == "_TypedDictMeta":
        return (handle_of(dict),)
    return (handle_of(value),)


def _encode_subclass(value, kind):
    # type: (Any, type) -> object
    if issubclass(kind, float):
        return float.__float__(value)
    if issubclass(kind, (bytes, Text)):
        empty = b"" if issubclass(kind, bytes) else Text()  # type: Any
        return empty.join([empty, value])
    number = (int if issubclass(kind, int) else Long).__add__(value, 0)
    bits, signed = getattr(kind, "_keelback_int_", (None, None))
    if bits is not None and bits <= 64:
        return (number - (1 << 64) if number > _MAX else number, bits, bool(signed))
    return number if _MIN <= number <= _MAX else (handle_of(value, (kind, number)),)


def decode(value):
    # type: (Any) -> Any
    if type(value) is not tuple:
        # Python 2 reads a wide integer as a `long`.
        return int(value) if type(value) is Long else value
    if len(value) == 1:
        return objects[value[0]]
    from rpython.rlib.rarithmetic import build_int

    number, bits, signed = value
    return build_int(None, signed, bits)(number)
