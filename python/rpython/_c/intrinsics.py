"""The compiler's primitives for C, and what each does untranslated."""

from __future__ import absolute_import

from rpython._prelude.intrinsics import (
    generic,
    generic_on,
    inline,
    intrinsic,
    is_kind,
    reject,
    we_are_translated,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

class Pointer(object):
    """A raw pointer in an untranslated program. Its type does for it what `_prelude.pointers` asks
    of the type in a built one."""

    __slots__ = ["_TYPE", "_address"]

    def __init__(self, pointer_type, address):
        # type: (Any, int) -> None
        object.__setattr__(self, "_TYPE", pointer_type)
        object.__setattr__(self, "_address", address)

    def _keelback_record_(self):
        # type: () -> tuple[str, dict[str, object]]
        from rpython._c import statics

        return "pointers", statics.describe(self._TYPE, self._address)

    def _checked(self):
        # type: () -> Pointer
        if not self._address:
            raise RuntimeError("a null pointer is followed")
        return self

    def __getattr__(self, name):
        # type: (str) -> Any
        if name.startswith("__") or not self._TYPE.has_field(name):
            raise AttributeError("%s has no field %s" % (self._TYPE, name))
        return self._TYPE.get_field(self._checked(), name)

    def __setattr__(self, name, value):
        # type: (str, Any) -> None
        self._TYPE.set_field(self._checked(), name, value)

    def __getitem__(self, index):
        # type: (int) -> Any
        return self._TYPE.get_item(self._checked(), index)

    def __setitem__(self, index, value):
        # type: (int, Any) -> None
        self._TYPE.set_item(self._checked(), index, value)

    def __len__(self):
        # type: () -> int
        return self._TYPE.length(self._checked())

    def __call__(self, *args):
        # type: (*Any) -> Any
        return self._TYPE.TO.caller(self._checked(), *args)

    def __add__(self, offset):
        # type: (int) -> Any
        return self._TYPE.add(self, offset)

    def __sub__(self, other):
        # type: (Any) -> Any
        return self._TYPE.subtract(self, other)

    def __bool__(self):
        # type: () -> bool
        return self._address != 0

    __nonzero__ = __bool__

    def __eq__(self, other):
        # type: (object) -> bool
        return isinstance(other, Pointer) and self._address == other._address

    def __ne__(self, other):
        # type: (object) -> bool
        return not self == other

    def __lt__(self, other):
        # type: (Pointer) -> bool
        return self._address < other._address

    def __le__(self, other):
        # type: (Pointer) -> bool
        return self._address <= other._address

    def __hash__(self):
        # type: () -> int
        return hash(self._address)

    def __repr__(self):
        # type: () -> str
        return "<%s %#x>" % (self._TYPE, self._address)


@intrinsic
def make_pointer(pointer_type, address):
    # type: (Any, int) -> Any
    """Pointers can meet if their types are one object, whose `spelling` diagnostics show."""
    return Pointer(pointer_type, address)


@intrinsic
def pointer_type(pointer):
    # type: (Any) -> Any
    return pointer._TYPE


@intrinsic
def address_in(pointer):
    # type: (Any) -> int
    return pointer._address


@intrinsic
def call_c(function, *args):
    # type: (Any, *Any) -> Any
    """Calls a `glue.CFunction` with integers and floats."""
    from rpython._c import loader

    return loader.load(function)(*args)


def _cell(address, bits, signed):
    # type: (int, int, bool) -> Any
    import ctypes

    name = "c_%sint%d" % ("" if signed else "u", bits) if bits else "c_double"
    return getattr(ctypes, name).from_address(address)


@intrinsic
def raw_load(address, offset, bits, signed):
    # type: (int, int, int, bool) -> Any
    """Zero `bits` mean a double."""
    return _cell(int(address + offset), bits, signed).value


@intrinsic
def raw_store(address, offset, bits, value):
    # type: (int, int, int, Any) -> None
    _cell(int(address + offset), bits, True).value = value


@inline
@generic
def is_pointer(value):
    # type: (Any) -> bool
    return is_kind(value, "pointers") if we_are_translated() else isinstance(value, Pointer)


@inline
@generic
def is_string(value):
    # type: (Any) -> bool
    if we_are_translated():
        return is_kind(value, "byte", "bytes", "char", "text")
    return isinstance(value, (bytes, type(u"")))


@generic_on(0)
def misuse(message):
    # type: (str) -> Any
    """A build error, or untranslated a `TypeError`."""
    if we_are_translated():
        reject(message)
    raise TypeError(message)
