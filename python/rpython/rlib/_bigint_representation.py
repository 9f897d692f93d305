"""How a big integer is stored, and the methods that only read it. `rbigint` makes them public."""

import math

from rpython._prelude.intrinsics import PY3, generic_on, inline, mark, native, we_are_translated
from rpython.rlib.rarithmetic import intmask, r_uint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# `digit` and `numdigits` show a number as the original stores it.
SHIFT = 63
MASK = (1 << SHIFT) - 1

BASE8 = "01234567"
BASE10 = "0123456789"
BASE16 = "0123456789abcdef"
BASE36 = "0123456789abcdefghijklmnopqrstuvwxyz"


class MaxIntError(Exception):
    pass


@inline
@generic_on(0)
def call_native(name, *arguments):
    # type: (str, *Any) -> Any
    if we_are_translated():
        return native(name, *arguments)
    from rpython.rlib._bigint_host import call

    return call(name, *arguments)


def _to_str(data):
    # type: (Any) -> str
    return data.decode("ascii") if PY3 else data


def intsign(number):
    # type: (int) -> int
    return -1 if number < 0 else 1 if number > 0 else 0


def int_in_valid_range(number):
    # type: (int) -> bool
    """Whether its magnitude is one digit."""
    return number >= -MASK


def finite(x):
    # type: (float) -> float
    if math.isinf(x):
        raise OverflowError("integer too large for a float")
    return x


class Representation(object):
    """A number that fits a machine integer is always `_small`. Any other is `_large`: the words of
    its magnitude, lowest first, then one more byte if it is negative."""

    _immutable_fields_ = ["_small", "_large"]

    if TYPE_CHECKING:
        _small = 0
        _large = None  # type: bytes | None

    @property
    def _data(self):
        # type: () -> bytes
        """The form that native functions take."""
        large = self._large
        return call_native("big_from_int", self._small, False) if large is None else large

    def _is_negative(self):
        # type: () -> bool
        return self._small < 0 if self._large is None else len(self._large) & 1 == 1

    def _word_count(self):
        # type: () -> int
        return int(self._small != 0) if self._large is None else len(self._large) // 8

    def _word(self, index):
        # type: (int) -> int
        """Of the magnitude."""
        if self._large is not None:
            return call_native("bytes_word", self._large, index)
        return 0 if index != 0 else intmask(-self._small) if self._small < 0 else self._small

    def get_sign(self):
        # type: () -> int
        if self._large is None:
            return intsign(self._small)
        return -1 if self._is_negative() else 1

    sign = property(get_sign)
    _digits = property(lambda self: [self.digit(at) for at in range(self.numdigits())])
    _size = property(lambda self: self.get_sign() * self.numdigits())

    def tobool(self):
        # type: () -> bool
        return self._small != 0 or self._large is not None

    def fits_int(self):
        # type: () -> bool
        return self._large is None

    def toint(self):
        # type: () -> int
        if self._large is not None:
            raise OverflowError("int too large to convert")
        return self._small

    def touint(self):
        # type: () -> int
        if self._is_negative():
            raise ValueError("cannot convert a negative integer to an unsigned one")
        if self._word_count() > 1:
            raise OverflowError("int too large to convert")
        return self.uintmask()

    def uintmask(self):
        # type: () -> int
        """The low 64 bits."""
        if self._large is None:
            return r_uint(self._small)
        word = r_uint(self._word(0))
        return r_uint(0) - word if self._is_negative() else word

    tolonglong = toint
    toulonglong = touint
    ulonglongmask = uintmask

    @mark(_not_rpython_=True)
    def tolong(self):
        # type: () -> int
        from rpython.rlib._bigint_host import decode

        return decode(self._data)

    def tofloat(self):
        # type: () -> float
        if self._large is None:
            return float(self._small)
        return finite(call_native("big_to_float", self._large))

    def hash(self):
        # type: () -> int
        """Python 2's hash of a `long`, which equals the number if that fits in a word."""
        total = r_uint(0)
        for index in range(self._word_count()):
            word = r_uint(self._word(index))
            total += word
            total += r_uint(total < word)
        return intmask(r_uint(0) - total if self._is_negative() else total)

    def abs_rshift_and_mask(self, shift, mask):
        # type: (int, int) -> int
        index, bits = intmask(shift) >> 6, intmask(shift) & 63
        low = r_uint(self._word(index)) >> bits
        high = r_uint(self._word(index + 1)) << (63 - bits) << 1
        return intmask(low | high) & mask

    def bit_length(self):
        # type: () -> int
        top = self._word_count() - 1
        if top < 0:
            return 0
        return 64 * top + (64 if self._word(top) < 0 else self._word(top).bit_length())

    def bit_count(self):
        # type: () -> int
        count = 0
        for index in range(self._word_count()):
            word = self._word(index)
            while word != 0:
                word &= intmask(word - 1)
                count += 1
        return count

    def numdigits(self):
        # type: () -> int
        if self._large is None and int_in_valid_range(self._small):
            return 1
        return (self.bit_length() + SHIFT - 1) // SHIFT

    def digit(self, index):
        # type: (int) -> int
        return self.abs_rshift_and_mask(index * SHIFT, MASK)

    def udigit(self, index):
        # type: (int) -> int
        return r_uint(self.digit(index))

    def format(self, digits, prefix="", suffix="", max_str_digits=0):
        # type: (str, str, str, int) -> str
        """The number in the base that has these digits. The prefix follows its sign."""
        base = len(digits)
        if not 2 <= base <= len(BASE36):
            raise ValueError("the base must be from 2 to 36")
        text = _to_str(call_native("big_to_digits", self._data, base)).lstrip("-")
        if 0 < max_str_digits < len(text) and base & (base - 1):
            raise MaxIntError
        if not BASE36.startswith(digits):
            text = "".join([digits[BASE36.find(digit)] for digit in text])
        return "%s%s%s%s" % ("-" if self._is_negative() else "", prefix, text, suffix)

    def repr(self):
        # type: () -> str
        return self.format(BASE10, "", "L")

    def oct(self):
        # type: () -> str
        return self.format(BASE8, "0" if self.tobool() else "", "L")

    def hex(self):
        # type: () -> str
        return self.format(BASE16, "0x", "L")

    def str(self, max_str_digits=0):
        # type: (int) -> Any
        if max_str_digits > 0:
            return self.format(BASE10, "", "", max_str_digits)
        if self._large is None:
            return "%d" % self._small
        return _to_str(call_native("big_to_digits", self._large, 10))
