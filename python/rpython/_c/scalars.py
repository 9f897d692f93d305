"""C's numbers and characters, and what all of its types have in common.

A type is frozen and its methods are specialised on it, so a built program holds no trace of it.
"""

from __future__ import absolute_import

from rpython._c.intrinsics import address_in, is_pointer, is_string, misuse, raw_load, raw_store
from rpython._prelude.intrinsics import (
    PY3,
    cast_int,
    generic,
    generic_on,
    inline,
    to_byte,
    to_char,
    we_are_translated,
)
from rpython.rlib.longlong2float import singlefloat2uint, uint2singlefloat
from rpython.rlib.rarithmetic import build_int, intmask, r_singlefloat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

class LowLevelType(object):
    """Each has a `size` and an `alignment`, and those that a register can hold have a `c_name`."""

    # What it crosses to and from C as: "word", "float" or "nothing".
    passed_as = "word"
    spelling = ""

    def _freeze_(self):
        # type: () -> bool
        return True

    def key(self, depth):
        # type: (int) -> object
        """Equal for equal types. Beyond `depth` pointers, a struct is known by its name alone."""
        return self.spelling

    def pointer_offsets(self, size):
        # type: (int) -> list[int]
        """Where the pointers lie in a value that takes `size` bytes."""
        return []

    def __eq__(self, other):
        # type: (object) -> bool
        return self is other or isinstance(other, LowLevelType) and self.key(1) == other.key(1)

    def __ne__(self, other):
        # type: (object) -> bool
        return not self == other

    def __hash__(self):
        # type: () -> int
        return hash(self.key(0))

    def __repr__(self):
        # type: () -> str
        return self.spelling


@inline
@generic
def word_of(value):
    # type: (Any) -> int
    """The bits of an integer, a character or a pointer."""
    if is_pointer(value):
        return address_in(value)
    if is_string(value):
        return ord(value)
    if value is None:
        return 0
    return intmask(value)


class Primitive(LowLevelType):
    """An integer, unless a subclass says otherwise."""

    def __init__(self, name, c_name, bits, signed):
        # type: (str, str, int, bool) -> None
        self.spelling = self._name = name
        self.c_name = c_name
        self.bits = bits
        self.signed = signed
        self.size = self.alignment = bits // 8

    def _defl(self):
        # type: () -> Any
        return self.convert(0)

    def convert(self, value):
        # type: (Any) -> Any
        """The value, as a cast in C would make it."""
        raise NotImplementedError

    @inline
    @generic_on(0)
    def to_word(self, value):
        # type: (Any) -> Any
        return word_of(self.convert(value))

    @inline
    @generic_on(0)
    def load(self, address, offset):
        # type: (int, int) -> Any
        return self.convert(raw_load(address, offset, self.bits, self.signed))

    @inline
    @generic_on(0)
    def store(self, address, offset, value):
        # type: (int, int, Any) -> None
        raw_store(address, offset, self.bits, self.to_word(value))


@inline
@generic
def _is_fraction(value):
    # type: (Any) -> bool
    return isinstance(value, float) or isinstance(value, r_singlefloat)


class Number(Primitive):
    def __init__(self, name, c_name, bits, signed):
        # type: (str, str, int, bool) -> None
        Primitive.__init__(self, name, c_name, bits, signed)
        self.integer_class = self._type = build_int(None, signed, bits)

    @inline
    @generic_on(0)
    def convert(self, value):
        # type: (Any) -> Any
        word = _truncated(float(value)) if _is_fraction(value) else word_of(value)
        if we_are_translated():
            return cast_int(word, self.bits, self.signed)
        return word if self.signed and self.bits == 64 else self.integer_class(word)


def _truncated(x):
    # type: (float) -> int
    """Right for both signs of integer. C leaves it undefined where it fits neither."""
    if 2.0**63 <= x < 2.0**64:
        x -= 2.0**64
    if not -(2.0**63) <= x < 2.0**63:
        return -0x7FFFFFFFFFFFFFFF - 1
    return cast_int(x, 64, True) if we_are_translated() else int(x)


class _Bool(Primitive):
    @inline
    @generic_on(0)
    def convert(self, value):
        # type: (Any) -> bool
        return float(value) != 0.0 if _is_fraction(value) else word_of(value) != 0


class _Char(Primitive):
    @inline
    @generic_on(0)
    def convert(self, value):
        # type: (Any) -> Any
        code = word_of(value) & (0xFF if self.bits == 8 else 0xFFFFFFFF)
        is_text = PY3 or self.bits != 8
        if we_are_translated():
            return to_char(code) if is_text else to_byte(code)
        return (b"\\U%08x" % code).decode("unicode_escape") if is_text else chr(code)


class _Float(Primitive):
    passed_as = "float"

    @inline
    @generic_on(0)
    def to_word(self, value):
        # type: (Any) -> Any
        return float(ord(value)) if is_string(value) else float(value)

    convert = to_word

    @inline
    @generic_on(0)
    def load(self, address, offset):
        # type: (int, int) -> Any
        return raw_load(address, offset, 0, True)

    @inline
    @generic_on(0)
    def store(self, address, offset, value):
        # type: (int, int, Any) -> None
        raw_store(address, offset, 0, self.to_word(value))


class _SingleFloat(_Float):
    @inline
    @generic_on(0)
    def convert(self, value):
        # type: (Any) -> Any
        return value if isinstance(value, r_singlefloat) else r_singlefloat(self.to_word(value))

    @inline
    @generic_on(0)
    def load(self, address, offset):
        # type: (int, int) -> Any
        return uint2singlefloat(raw_load(address, offset, 32, False))

    @inline
    @generic_on(0)
    def store(self, address, offset, value):
        # type: (int, int, Any) -> None
        raw_store(address, offset, 32, intmask(singlefloat2uint(self.convert(value))))


class _LongFloat(_Float):
    """It crosses to and from C as a double."""

    @generic_on(0)
    def load(self, address, offset):
        # type: (int, int) -> Any
        return misuse("a long double in memory can be read only by C")

    @generic_on(0)
    def store(self, address, offset, value):
        # type: (int, int, Any) -> None
        misuse("a long double in memory can be written only by C")


class _Void(Primitive):
    passed_as = "nothing"

    @generic_on(0)
    def convert(self, value):
        # type: (Any) -> None
        return None


Void = _Void("Void", "void", 8, False)
Bool = _Bool("Bool", "_Bool", 8, False)
Char = _Char("Char", "char", 8, False)
UniChar = _Char("UniChar", "int", 32, False)
Float = _Float("Float", "double", 64, True)
SingleFloat = _SingleFloat("SingleFloat", "float", 32, True)
LongFloat = _LongFloat("LongFloat", "long double", 128, True)

# By size in bytes and whether it is signed.
INTEGERS = {
    (number.size, number.signed): number
    for number in [
        Number("SIGNEDCHAR", "signed char", 8, True),
        Number("UCHAR", "unsigned char", 8, False),
        Number("SHORT", "short", 16, True),
        Number("USHORT", "unsigned short", 16, False),
        Number("INT", "int", 32, True),
        Number("UINT", "unsigned int", 32, False),
        Number("Signed", "long", 64, True),
        Number("Unsigned", "unsigned long", 64, False),
    ]
}
Signed, Unsigned = INTEGERS[8, True], INTEGERS[8, False]
