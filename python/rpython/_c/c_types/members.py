"""The methods and properties that stand for those which `ctypes` has in C."""

from __future__ import absolute_import

import ctypes

from rpython._c import memory
from rpython._c.c_types import kinds
from rpython._c.c_types.owners import STATIC, fill, view
from rpython._c.intrinsics import address_in, misuse, raw_load
from rpython._prelude.intrinsics import generic, inline, is_kind, keep_alive, memo
from rpython._prelude.slices import bound
from rpython.rlib.rarithmetic import intmask
from rpython.rlib.unroll import unrolling_iterable
from rpython.rtyper.lltypesystem.llmemory import NULL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@memo
def positions(count):
    # type: (int) -> Any
    return unrolling_iterable(range(count))


@memo
def pointer_class(cls):
    # type: (Any) -> Any
    return ctypes.POINTER(cls)


def _generic_property(get, put):
    # type: (Any, Any) -> property
    return property(inline(get), inline(generic(put)))


def _common(kind, is_lazy):
    # type: (Any, bool) -> dict[str, Any]
    """An instance of a class with its own `__init__` gets its memory when it first needs it."""

    @inline
    def at(self):
        # type: (Any) -> int
        if is_lazy and not self._c_address:
            fill(self, self._c_size_())
        return address_in(self._c_address)

    def to_bytes(self):
        # type: (Any) -> bytes
        data = memory.read_bytes(self._c_at_(), self._c_size_())
        keep_alive(self._c_owner)
        return data

    return {
        "_c_kind_": kind,
        "_c_address": NULL,
        "_c_owner": STATIC,
        "_c_at_": at,
        "_c_size_": lambda self: kind.size,
        "_c_pointer_": lambda self: pointer_class(kind.cls)(self),
        "__bytes__": to_bytes,
    }


@inline
@generic
def _start(value):
    # type: (Any) -> int
    if not value._c_address:
        fill(value, value._c_size_())
    return address_in(value._c_address)


@inline
@generic
def _target(pointer):
    # type: (Any) -> int
    return intmask(raw_load(pointer._c_at_(), 0, 64, True))


def _simple(kind):
    # type: (Any) -> dict[str, Any]
    @generic
    def init(self, *value):
        # type: (Any, *Any) -> None
        address = _start(self)
        if len(value):
            kind.set(address, self._c_owner, *value)

    members = {
        "__init__": init,
        "__bool__": lambda self: self.__bytes__() != b"\0" * kind.size,
        "value": _generic_property(
            lambda self: kind.load(self._c_at_(), self._c_owner),
            lambda self, value: kind.set(self._c_at_(), self._c_owner, value),
        ),
    }
    if isinstance(kind, kinds.Addressing):
        members["_c_target_"] = lambda self: _target(self)
    else:
        members["__repr__"] = lambda self: kind.name + "(" + repr(self.value) + ")"
    return members


def _field(offset, kind):
    # type: (int, Any) -> property
    return _generic_property(
        lambda self: kind.get(intmask(self._c_at_() + offset), self._c_owner),
        lambda self, value: kind.set(intmask(self._c_at_() + offset), self._c_owner, value),
    )


def field_setter(cls, missing):
    # type: (Any, object) -> tuple[list[str], Any]
    """A structure's field names, and an initialiser that takes a value or `missing` for each."""
    names = [name for name, _, _ in kinds.kind_of_class(cls).fields()]
    numbered = unrolling_iterable(enumerate(names))

    @generic
    def set_fields(self, *values):
        # type: (Any, *Any) -> None
        _start(self)
        for at, name in numbered:
            if not (is_kind(values[at], "constant") and values[at] is missing):
                setattr(self, name, values[at])

    return names, set_fields


def _structure(kind):
    # type: (Any) -> dict[str, Any]
    members = {}
    for name, offset, field in kind.fields():
        members[name] = _field(offset, field)
        if name in getattr(kind.cls, "_anonymous_", ()):
            members.update({it: _field(offset + at, inner) for it, at, inner in field.fields()})
    return members


def _items(item):
    # type: (Any) -> dict[str, Any]
    """For a class with `_c_item_(index)`, the address of an item, and `_c_span_` for a slice."""

    @generic
    def get_slice(self, start, stop):
        # type: (Any, Any, Any) -> Any
        first, last = self._c_span_(start, stop)
        items = [self[at] for at in range(first, last)]
        return b"".join(items) if item.cls is ctypes.c_char else items

    @generic
    def set_slice(self, start, stop, values):
        # type: (Any, Any, Any, Any) -> None
        first, last = self._c_span_(start, stop)
        if len(values) != max(last - first, 0):
            raise ValueError("Can only assign sequence of same size")
        for at, value in enumerate(values):
            self[first + at] = value

    return {
        "__getitem__": inline(generic(lambda self, at: item.get(self._c_item_(at), self._c_owner))),
        "__setitem__": inline(
            generic(lambda self, at, value: item.set(self._c_item_(at), self._c_owner, value))
        ),
        "_keelback_slice_": get_slice,
        "_keelback_set_slice_": set_slice,
    }


def _array(item):
    # type: (Any) -> dict[str, Any]
    """For a class with `__len__`."""

    @generic
    def init(self, *values):
        # type: (Any, *Any) -> None
        _start(self)
        for at in positions(len(values)):
            self[at] = values[at]

    @inline
    def item_address(self, index):
        # type: (Any, int) -> int
        if index < 0:
            index += len(self)
        if not 0 <= index < len(self):
            raise IndexError("invalid index")
        return intmask(self._c_at_() + index * item.size)

    @generic
    def span(self, start, stop):
        # type: (Any, Any, Any) -> tuple[int, int]
        return bound(start, len(self), 0), bound(stop, len(self), len(self))

    def iterate(self):
        # type: (Any) -> Any
        for at in range(len(self)):
            yield self[at]

    members = dict(
        _items(item),
        __init__=init,
        __iter__=iterate,
        _c_item_=item_address,
        _c_span_=span,
        _c_target_=lambda self: self._c_at_(),
    )
    if item.cls is ctypes.c_char:
        members["raw"] = property(lambda self: self.__bytes__())
        members["value"] = _generic_property(
            lambda self: kinds.read_string(self._c_at_(), self._c_owner, len(self)),
            lambda self, data: kinds.write_string(self._c_at_(), self._c_owner, len(self), data),
        )
    return members


def _pointer(kind):
    # type: (Any) -> dict[str, Any]
    item = kind.target

    @generic
    def init(self, *target):
        # type: (Any, *Any) -> None
        _start(self)
        if len(target):
            self.contents = target[0]

    @inline
    def item_address(self, index):
        # type: (Any, int) -> int
        target = _target(self)
        if not target:
            raise ValueError("NULL pointer access")
        return intmask(target + index * item.size)

    def point(self, value):
        # type: (Any, Any) -> None
        if not isinstance(value, item.cls):
            raise TypeError("expected " + item.name + " instance")
        kind.passed.store(self._c_at_(), 0, kind.passed.convert(value._c_at_()))
        self._c_owner.keep(self._c_at_(), value._c_owner)

    return dict(
        _items(item),
        __init__=init,
        __bool__=lambda self: _target(self) != 0,
        _c_item_=item_address,
        _c_span_=generic(lambda self, start, stop: (0 if start is None else start, stop)),
        _c_target_=lambda self: _target(self),
        contents=_generic_property(
            lambda self: view(item.cls, self._c_item_(0), self._c_owner), point
        ),
    )


def refusal(cls):
    # type: (Any) -> Any
    message = "the ctypes class `%s` cannot be compiled" % cls.__name__
    return lambda *args: misuse(message)


def members_of(cls, is_lazy):
    # type: (Any, bool) -> dict[str, Any]
    """All but the `__init__` of a structure, which needs a parameter for each field."""
    kind = kinds.kind_of_class(cls)
    members = _common(kind, is_lazy)
    if isinstance(kind, kinds.Structure):
        members.update(_structure(kind))
    elif isinstance(kind, kinds.Array):
        members.update(_array(kind.item), __len__=lambda self: kind.length)
        members.update(_keelback_array_type_=True)
    else:
        members.update(_pointer(kind) if isinstance(kind, kinds.Pointer) else _simple(kind))
    return members


_array_types = {}  # type: dict[type, type]


@memo
def array_type_class(cls):
    # type: (Any) -> Any
    """An instance of the result is `cls * length`, where the length is known only at run time."""
    item = kinds.kind_of_class(cls)
    members = dict(_common(kinds.kind_of_class(ctypes.c_void_p), False), **_array(item))
    set_items = members["__init__"]

    @generic
    def init(self, length, *values):
        # type: (Any, int, *Any) -> None
        self._c_length = length
        set_items(self, *values)

    members.update(
        __init__=init,
        __len__=lambda self: self._c_length,
        _c_size_=lambda self: self._c_length * item.size,
    )
    del members["_c_pointer_"]
    array_class = type(cls.__name__ + "_Array", (object,), members)

    class ArrayType(object):
        _keelback_array_type_ = True

        def __init__(self, length):
            # type: (int) -> None
            if length < 0:
                raise ValueError("Array length must be >= 0, not " + str(length))
            self.length = length

        @generic
        def __call__(self, *values):
            # type: (*Any) -> Any
            return array_class(self.length, *values)

    return _array_types.setdefault(cls, ArrayType)
