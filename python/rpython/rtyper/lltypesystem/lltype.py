"""C's numbers, and arrays of them in raw memory.

A pointer is an object that holds an address, and the null pointer is None. Nothing checks an index.
"""

from rpython._prelude.intrinsics import (
    PY3,
    cast_int,
    check,
    generic,
    generic_on,
    inline,
    is_kind,
    native,
    raw_load,
    raw_store,
    reject,
    to_byte,
    to_char,
    we_are_translated,
)
from rpython.rlib.rarithmetic import build_int, intmask, r_uint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class LowLevelType(object):
    def _freeze_(self):
        # type: () -> bool
        return True


class Primitive(LowLevelType):
    """`kind` is void, int, bool, char or float."""

    def __init__(self, name, kind, bits, signed=False):
        # type: (str, str, int, bool) -> None
        self.name = name
        self.kind = kind
        self.bits = bits
        self.signed = signed
        self.size = bits // 8
        self.integer_class = build_int(None, signed, bits)

    def __repr__(self):
        # type: () -> str
        return "<%s>" % self.name

    @inline
    @generic_on(0)
    def convert(self, value):
        # type: (Any) -> Any
        """The value, as a cast in C would make it."""
        if self.kind == "float":
            return value if isinstance(value, float) else float(_number(value))
        if self.kind == "bool":
            return _number(value) != 0
        if self.kind == "char":
            code = intmask(_number(value)) & 0xFF
            if we_are_translated():
                return to_char(code) if PY3 else to_byte(code)
            return chr(code)
        if we_are_translated():
            return cast_int(_number(value), self.bits, self.signed)
        sized = self.integer_class(_number(value))
        return intmask(sized) if self.signed and self.bits == 64 else sized

    @inline
    @generic_on(0)
    def load(self, address, offset):
        # type: (int, int) -> Any
        if not we_are_translated():
            return self.convert(self._in_host(address + offset).value)
        bits = 0 if self.kind == "float" else self.bits
        return self.convert(raw_load(address, offset, bits, self.signed))

    @inline
    @generic_on(0)
    def store(self, address, offset, value):
        # type: (int, int, Any) -> None
        stored = float(value) if self.kind == "float" else intmask(_number(value))
        if we_are_translated():
            raw_store(address, offset, 0 if self.kind == "float" else self.bits, stored)
        else:
            self._in_host(address + offset).value = stored

    def _in_host(self, address):
        # type: (int) -> Any
        import ctypes

        name = "c_double" if self.kind == "float" else "c_int%d" % self.bits
        return getattr(ctypes, name).from_address(address)


@inline
@generic
def _number(value):
    # type: (Any) -> Any
    """The integer in a number, a character or a pointer."""
    if value is None:
        return 0
    if isinstance(value, float):
        return int(value)
    if is_kind(value, "instance") if we_are_translated() else hasattr(value, "address"):
        return value.address
    if is_kind(value, "byte", "char") if we_are_translated() else hasattr(value, "__len__"):
        return ord(value)
    return value


Void = Primitive("Void", "void", 8)
Bool = Primitive("Bool", "bool", 8)
Char = Primitive("Char", "char", 8)
Float = Primitive("Float", "float", 64)
Signed = SignedLongLong = Primitive("Signed", "int", 64, True)
Unsigned = UnsignedLongLong = Primitive("Unsigned", "int", 64)


def _pointer_class(item):
    # type: (Primitive) -> Any
    class Pointer(object):
        _immutable_fields_ = ["address"]

        def __init__(self, address):
            # type: (int) -> None
            self.address = address

        @inline
        def __getitem__(self, index):
            # type: (int) -> Any
            return item.load(self.address, intmask(index * item.size))

        @inline
        @generic
        def __setitem__(self, index, value):
            # type: (int, Any) -> None
            item.store(self.address, intmask(index * item.size), value)

        @inline
        def advanced(self, count):
            # type: (int) -> Any
            return Pointer(intmask(self.address + count * item.size))

        def __eq__(self, other):
            # type: (Any) -> bool
            return other is not None and self.address == other.address

        def __ne__(self, other):
            # type: (Any) -> bool
            return not self == other

        _keelback_equal_ = __eq__

    return Pointer


_POINTER_CLASSES = {}  # type: dict[Primitive, Any]


class Array(LowLevelType):
    def __init__(self, item, hints=None):
        # type: (Primitive, dict[str, object] | None) -> None
        if not isinstance(item, Primitive):
            raise TypeError("the items of a raw array must be numbers or characters")
        if item not in _POINTER_CLASSES:
            _POINTER_CLASSES[item] = _pointer_class(item)
        self.OF = item
        self.pointer_class = _POINTER_CLASSES[item]


class Ptr(LowLevelType):
    size = 8

    def __init__(self, target):
        # type: (Array) -> None
        self.TO = target

    @inline
    @generic_on(0)
    def convert(self, value):
        # type: (Any) -> Any
        address = intmask(r_uint(_number(value)))
        return None if address == 0 else self.TO.pointer_class(address)


def _libc():
    # type: () -> Any
    import ctypes

    libc = ctypes.CDLL(None)
    libc.calloc.restype = ctypes.c_ssize_t
    libc.calloc.argtypes = [ctypes.c_size_t, ctypes.c_size_t]
    libc.free.argtypes = [ctypes.c_ssize_t]
    return libc


@inline
@generic_on(0, 2)
def malloc(
    array,
    n,
    flavor="gc",
    zero=False,
    immortal=False,
    track_allocation=True,
    add_memory_pressure=False,
):
    # type: (Array, int, str, bool, bool, bool, bool) -> Any
    if flavor != "raw":
        reject("lltype.malloc needs flavor='raw'")
    if not we_are_translated():
        address = _libc().calloc(n or 1, array.OF.size)
        if address == 0:
            raise MemoryError
        return array.pointer_class(address)
    check(0 <= n < 1 << 56, "memory")
    address = native("raw_malloc", n * array.OF.size, zero)
    check(address != 0, "memory")
    if add_memory_pressure:
        native("gc_add_memory_pressure", n * array.OF.size)
    return array.pointer_class(address)


@inline
@generic
def free(pointer, flavor, track_allocation=True):
    # type: (Any, str, bool) -> None
    if we_are_translated():
        native("raw_free", _number(pointer))
    else:
        _libc().free(_number(pointer))


@generic_on(0)
def nullptr(target):
    # type: (Array) -> Any
    return None
