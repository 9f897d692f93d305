"""How the values of each `ctypes` class are read, written and passed to C.

A kind is frozen and its methods are specialised on it. `get` and `set` act as a field of a
structure does. An instance has `_c_at_()`, where it lies; `_c_target_()`, if it can stand for a
pointer; and `_c_owner`.
"""

from __future__ import absolute_import

import ctypes

from rpython._c import memory, scalars
from rpython._c.c_types.owners import Owner, view
from rpython._c.intrinsics import is_string, misuse, raw_store
from rpython._prelude.intrinsics import (
    check,
    generic,
    generic_on,
    has_method,
    inline,
    is_kind,
    keep_alive,
    memo,
    to_byte,
)
from rpython.rlib.rarithmetic import intmask
from rpython.rtyper.lltypesystem import rffi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
SimpleCData = ctypes.c_int.__mro__[1]  # type: Any
CFuncPtr = ctypes.CFUNCTYPE(None).__mro__[1]  # type: Any
PointerBase = ctypes.POINTER(ctypes.c_int).__mro__[1]  # type: Any


class Kind(object):
    """`passed` is the type that the C wrapper has for it."""

    passed = rffi.VOIDP  # type: Any

    def __init__(self, cls):
        # type: (Any) -> None
        self.cls = cls
        self.name = cls.__name__
        self.size = ctypes.sizeof(cls)

    def _freeze_(self):
        # type: () -> bool
        return True

    def declaration(self, name):
        # type: (str) -> str
        """As a member of a C struct."""
        return "%s %s" % (self.passed.c_name, name)

    def pointer_offsets(self, size):
        # type: (int) -> list[int]
        return [0] if self.passed is rffi.VOIDP else []

    @inline
    @generic_on(0)
    def get(self, address, owner):
        # type: (int, Owner) -> Any
        return view(self.cls, address, owner)

    @generic_on(0)
    def set(self, address, owner, value):
        # type: (int, Owner, Any) -> None
        if not isinstance(value, self.cls):
            raise TypeError("expected " + self.name + " instance")
        memory.copy(address, value._c_at_(), self.size)
        if value._c_owner.targets is not None:
            owner.keep(address, value._c_owner)
        keep_alive(value._c_owner)


class Simple(Kind):
    """A subclass converts with `from_c` and `to_c` between a value and what a register holds."""

    def __init__(self, cls, passed):
        # type: (Any, Any) -> None
        Kind.__init__(self, cls)
        self.passed = passed
        # What a program derives from one of these stays an instance where it is read.
        self.is_fundamental = cls.__base__ is SimpleCData

    def from_c(self, word):
        # type: (Any) -> Any
        raise NotImplementedError

    def to_c(self, value):
        # type: (Any) -> Any
        raise NotImplementedError

    @inline
    @generic_on(0)
    def load(self, address, owner):
        # type: (int, Owner) -> Any
        value = self.from_c(self.passed.to_word(self.passed.load(address, 0)))
        keep_alive(owner)
        return value

    @inline
    @generic_on(0)
    def get(self, address, owner):
        # type: (int, Owner) -> Any
        return self.load(address, owner) if self.is_fundamental else view(self.cls, address, owner)

    @inline
    @generic_on(0)
    def argument(self, value):
        # type: (Any) -> Any
        if not is_kind(value, "instance"):
            return self.to_c(value)
        if not isinstance(value, self.cls):
            raise TypeError("expected " + self.name + " instance")
        return self.passed.to_word(self.passed.load(value._c_at_(), 0))

    @inline
    @generic_on(0)
    def set(self, address, owner, value):
        # type: (int, Owner, Any) -> None
        self.passed.store(address, 0, self.argument(value))
        keep_alive(owner)


class Integer(Simple):
    @inline
    @generic_on(0)
    def from_c(self, word):
        # type: (int) -> int
        if self.size == 8 and not self.passed.signed:
            check(word >= 0, "overflow")
        return intmask(word)

    @inline
    @generic_on(0)
    def to_c(self, value):
        # type: (int) -> int
        if not is_kind(value, "bool", "int", "uint"):
            return misuse("an integer is needed for a " + self.name)
        return intmask(value)


class Boolean(Simple):
    @inline
    def from_c(self, word):
        # type: (int) -> bool
        return word != 0

    @inline
    @generic_on(0)
    def to_c(self, value):
        # type: (object) -> int
        return 1 if value else 0


class Floating(Simple):
    @inline
    def from_c(self, word):
        # type: (float) -> float
        return word

    @inline
    @generic_on(0)
    def to_c(self, value):
        # type: (float) -> float
        if not is_kind(value, "bool", "int", "uint", "float"):
            return misuse("a number is needed for a " + self.name)
        return float(value)


class Character(Simple):
    @inline
    @generic_on(0)
    def from_c(self, word):
        # type: (int) -> Any
        return to_byte(word & 0xFF) if self.size == 1 else scalars.UniChar.convert(word)

    @inline
    @generic_on(0)
    def to_c(self, value):
        # type: (Any) -> int
        return ord(value) if is_string(value) else intmask(value)


@inline
@generic
def target_of(value):
    # type: (Any) -> int
    """The address that a value stands for where a pointer is needed. A string is copied."""
    if value is None:
        return 0
    if is_kind(value, "byte", "bytes"):
        return memory.new_string(value)
    if is_kind(value, "char", "text"):
        return memory.new_wide_string(value)
    if is_kind(value, "int", "uint"):
        return intmask(value)
    if is_kind(value, "constant"):
        from rpython._c.c_types.functions import address_of_function

        return scalars.word_of(address_of_function(value))
    if is_kind(value, "instance") and has_method(value, "_c_target_"):
        return value._c_target_()
    return misuse("a pointer is needed here: use `byref` or `pointer`")


class Addressing(Simple):
    """Whatever holds an address."""

    def __init__(self, cls):
        # type: (Any) -> None
        Simple.__init__(self, cls, rffi.VOIDP)

    @inline
    @generic_on(0)
    def argument(self, value):
        # type: (Any) -> int
        return target_of(value)

    @generic_on(0)
    def set(self, address, owner, value):
        # type: (int, Owner, Any) -> None
        target = target_of(value)
        raw_store(address, 0, 64, target)
        if is_kind(value, "instance") and value is not None:
            owner.keep(address, value._c_owner)
        elif is_string(value) and value is not None:
            copy = Owner()
            copy.adopt(target, len(value))
            owner.keep(address, copy)
        keep_alive(owner)


class VoidPointer(Addressing):
    @inline
    def from_c(self, word):
        # type: (int) -> int | None
        return word if word else None


class String(Addressing):
    def from_c(self, word):
        # type: (int) -> bytes | None
        return rffi.charp2bytes(word) if word else None


class WideString(Addressing):
    def from_c(self, word):
        # type: (int) -> Any
        return rffi.wcharp2unicode(rffi.CWCHARP.convert(word)) if word else None


class Pointer(Addressing):
    @property
    def target(self):
        # type: () -> Any
        return kind_of_class(self.cls._type_)

    @inline
    @generic_on(0)
    def argument(self, value):
        # type: (Any) -> int
        if is_kind(value, "instance") and isinstance(value, self.target.cls):
            return value._c_at_()
        if is_kind(value, "int", "uint"):
            return misuse("a " + self.name + " is needed here: use `cast`")
        return target_of(value)


class Array(Kind):
    def __init__(self, cls):
        # type: (Any) -> None
        Kind.__init__(self, cls)
        self.item = kind_of_class(cls._type_)
        self.length = cls._length_

    def declaration(self, name):
        # type: (str) -> str
        return self.item.declaration("%s[%d]" % (name, self.length))

    def pointer_offsets(self, size):
        # type: (int) -> list[int]
        inner = self.item.pointer_offsets(self.item.size)
        return [at * self.item.size + it for at in range(self.length * bool(inner)) for it in inner]

    @inline
    @generic_on(0)
    def argument(self, value):
        # type: (Any) -> int
        return target_of(value)


class Characters(Kind):
    """An array of `c_char` as a field, which reads as bytes."""

    @generic_on(0)
    def get(self, address, owner):
        # type: (int, Owner) -> bytes
        return read_string(address, owner, self.size)

    @generic_on(0)
    def set(self, address, owner, value):
        # type: (int, Owner, bytes) -> None
        write_string(address, owner, self.size, value)


def read_string(address, owner, size):
    # type: (int, Owner, int) -> bytes
    data = rffi.charp2bytes(address, size)
    keep_alive(owner)
    return data


def write_string(address, owner, size, data):
    # type: (int, Owner, int, bytes) -> None
    if len(data) > size:
        raise ValueError("byte string too long")
    memory.write_bytes(address, data)
    if len(data) < size:
        raw_store(address, len(data), 8, 0)
    keep_alive(owner)


class Bits(Kind):
    """A bit field."""

    def __init__(self, cls, shift, width):
        # type: (Any, int, int) -> None
        Kind.__init__(self, cls)
        self.whole = kind_of_class(cls)
        self.shift = shift
        self.mask = (1 << min(width, 63)) - 1
        self.sign = 1 << width - 1 if self.whole.passed.signed and width < 64 else 0

    @generic_on(0)
    def get(self, address, owner):
        # type: (int, Owner) -> Any
        word = intmask(self.whole.passed.load(address, 0))
        keep_alive(owner)
        return self.whole.from_c((word >> self.shift & self.mask ^ self.sign) - self.sign)

    @generic_on(0)
    def set(self, address, owner, value):
        # type: (int, Owner, int) -> None
        word = intmask(self.whole.passed.load(address, 0))
        changed = (word >> self.shift ^ self.whole.to_c(value)) & self.mask
        self.whole.set(address, owner, intmask(word ^ changed << self.shift))


class Structure(Kind):
    """Or a union. C takes it by its address, and the wrapper passes it by value."""

    def declared_fields(self):
        # type: () -> list[tuple[Any, ...]]
        return [it for base in reversed(self.cls.__mro__) for it in vars(base).get("_fields_", ())]

    def fields(self):
        # type: () -> list[tuple[str, int, Kind]]
        """Each with its offset."""
        found = []  # type: list[tuple[str, int, Kind]]
        for declared in self.declared_fields():
            name, cls = declared[:2]
            place, kind = getattr(self.cls, name), kind_of_class(cls)
            if len(declared) == 3:
                kind = Bits(cls, getattr(place, "bit_offset", place.size & 0xFFFF), declared[2])
            elif isinstance(kind, Array) and cls._type_ is ctypes.c_char:
                kind = Characters(cls)
            found.append((name, place.offset, kind))
        return found

    def declaration(self, name):
        # type: (str) -> str
        members = [
            kind_of_class(field[1]).declaration("m%d" % at) + ":%d" * len(field[2:]) % field[2:]
            for at, field in enumerate(self.declared_fields())
        ]
        word = "union" if issubclass(self.cls, ctypes.Union) else "struct"
        word += " __attribute__((packed))" * (getattr(self.cls, "_pack_", 0) == 1)
        return "%s { %s } %s" % (word, "".join(it + "; " for it in members), name)

    def pointer_offsets(self, size):
        # type: (int) -> list[int]
        whole = [it for it in self.fields() if not isinstance(it[2], (Bits, Characters))]
        return [offset + it for _, offset, kind in whole for it in kind.pointer_offsets(kind.size)]

    @generic_on(0)
    def set(self, address, owner, value):
        # type: (int, Owner, Any) -> None
        Kind.set(self, address, owner, self.cls(*value) if is_kind(value, "tuple") else value)

    @inline
    @generic_on(0)
    def argument(self, value):
        # type: (Any) -> int
        if not isinstance(value, self.cls):
            raise TypeError("expected " + self.name + " instance")
        return value._c_at_()


_SIMPLE = {
    "?": (Boolean, scalars.Bool),
    "c": (Character, scalars.Char),
    "u": (Character, scalars.UniChar),
    "f": (Floating, scalars.SingleFloat),
    "d": (Floating, scalars.Float),
    "g": (Floating, scalars.LongFloat),
}
_ADDRESSING = {"P": VoidPointer, "z": String, "Z": WideString}
_kinds = {}  # type: dict[type, Kind]


def _new_kind(cls):
    # type: (Any) -> Kind
    if issubclass(cls, CFuncPtr):
        from rpython._c.c_types.functions import FunctionPointer

        return FunctionPointer(cls)
    if not issubclass(cls, SimpleCData):
        if issubclass(cls, (ctypes.Structure, ctypes.Union)):
            return Structure(cls)
        return Pointer(cls) if issubclass(cls, PointerBase) else Array(cls)
    code = cls._type_
    if code in _ADDRESSING:
        return _ADDRESSING[code](cls)
    if code in _SIMPLE:
        return _SIMPLE[code][0](cls, _SIMPLE[code][1])
    return Integer(cls, scalars.INTEGERS[ctypes.sizeof(cls), code.islower()])


def is_supported(cls):
    # type: (Any) -> bool
    """Not `py_object`, nor a type of the other byte order."""
    is_swapped = hasattr(cls, "_swappedbytes_") or vars(cls).get("__ctype_le__", cls) is not cls
    return not is_swapped and getattr(cls, "_type_", None) != "O"


@memo
def kind_of_class(cls):
    # type: (Any) -> Any
    if cls not in _kinds:
        if not is_supported(cls):
            raise TypeError("the ctypes class %s cannot be compiled" % cls.__name__)
        _kinds[cls] = _new_kind(cls)
    return _kinds[cls]
