"""Integers of any size. The methods named `int_*` take a machine integer for their operand."""

import math

from rpython._prelude.intrinsics import PY3, generic, inline, mark
from rpython.rlib._bigint_representation import (
    BASE8,
    BASE10,
    BASE16,
    BASE36,
    MASK,
    SHIFT,
    MaxIntError,
    Representation,
    call_native,
    finite,
    int_in_valid_range,
    intsign,
)
from rpython.rlib.rarithmetic import intmask, ovfcheck, r_uint
from rpython.rlib.rfloat import log2

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

UDIGIT_TYPE = _load_unsigned_digit = r_uint
NULLDIGIT, ONEDIGIT = 0, 1
MAX_DIGITS_THAT_CAN_FIT_IN_INT = 2
# No result may have more bits.
_MOST_BITS = 1 << 36


class InvalidEndiannessError(Exception):
    pass


class InvalidSignednessError(Exception):
    pass


def _to_bytes(string):
    # type: (Any) -> bytes
    return string.encode("ascii") if PY3 else string


def bit_length_int(number):
    # type: (int) -> int
    return number.bit_length()


def _from_data(data):
    # type: (bytes) -> rbigint
    """The number that a native function has given."""
    if len(data) < 16:
        is_negative = len(data) & 1 == 1
        magnitude = call_native("bytes_word", data, 0)
        number = intmask(-magnitude) if is_negative else magnitude
        if (number < 0) == is_negative:
            return rbigint(small=number)
    return rbigint(large=data)


def _arithmetic(name, on_words):
    # type: (str, Callable[[int, int], int]) -> tuple[Any, Any]
    """The method for a big operand, and the one for a machine integer. `on_words` works on two
    machine integers, and may raise OverflowError."""
    has_int_native = name in ("big_add", "big_sub", "big_mul")
    commutes = name in ("big_add", "big_mul")

    def of_int(self, iother):
        # type: (rbigint, int) -> rbigint
        other = intmask(iother)
        if self._large is None:
            try:
                return rbigint(small=on_words(self._small, other))
            except OverflowError:
                pass
        if has_int_native:
            return _from_data(call_native(name + "_int", self._data, other))
        return _from_data(call_native(name, self._data, call_native("big_from_int", other, False)))

    def of_big(self, other):
        # type: (rbigint, rbigint) -> rbigint
        if other._large is None:
            return of_int(self, other._small)
        if commutes and self._large is None:
            return of_int(other, self._small)
        return _from_data(call_native(name, self._data, other._large))

    return of_big, of_int


def _comparison(holds):
    # type: (Callable[[int, int], bool]) -> tuple[Any, Any]
    """Likewise, for a comparison."""

    def of_int(self, iother):
        # type: (rbigint, int) -> bool
        if self._large is None:
            return holds(self._small, intmask(iother))
        return holds(self.get_sign(), 0)

    def of_big(self, other):
        # type: (rbigint, rbigint) -> bool
        if other._large is None:
            return of_int(self, other._small)
        if self._large is None:
            return holds(0, other.get_sign())
        return holds(call_native("big_compare", self._large, other._large), 0)

    return of_big, of_int


def _division(name, on_words):
    # type: (str, Callable[[int, int], int]) -> Any
    """A method of `_arithmetic` that first refuses zero."""
    divide = _arithmetic(name, on_words)[0]

    def of_big(self, other):
        # type: (rbigint, rbigint) -> rbigint
        return divide(self, other._as_divisor())

    return of_big


class rbigint(Representation):
    """What makes a number is here, and what only reads one is in the base."""

    @inline
    @generic
    def __init__(self, digits=None, sign=0, size=0, small=0, large=None):
        # type: (list[int] | None, int, int, int, bytes | None) -> None
        """A program may give digits of `SHIFT` bits, lowest first, and a sign."""
        if digits is not None:
            number = _from_digits(digits[: size or len(digits)], sign)
            small, large = number._small, number._large
        self._small = small
        self._large = large

    @staticmethod
    def fromint(number):
        # type: (int) -> rbigint
        return rbigint(small=intmask(number))

    @staticmethod
    def frombool(flag):
        # type: (bool) -> rbigint
        return ONERBIGINT if flag else NULLRBIGINT

    @staticmethod
    @generic
    def fromrarith_int(number):
        # type: (int) -> rbigint
        if number > 0 and intmask(number) < 0:
            return rbigint(large=call_native("big_from_int", intmask(number), True))
        return rbigint(small=intmask(number))

    @staticmethod
    @mark(_not_rpython_=True)
    def fromlong(number):
        # type: (int) -> rbigint
        from rpython.rlib._bigint_host import encode

        return _from_data(encode(type(1 << 64)(number)))

    @staticmethod
    def fromfloat(x):
        # type: (float) -> rbigint
        if math.isinf(x):
            raise OverflowError("cannot convert float infinity to integer")
        if math.isnan(x):
            raise ValueError("cannot convert float NaN to integer")
        return _from_data(call_native("big_from_float", x))

    @staticmethod
    def fromdecimalstr(string):
        # type: (str) -> rbigint
        return rbigint.fromstr(string, 10)

    @staticmethod
    def fromstr(string, base=0, allow_underscores=False):
        # type: (str, int, bool) -> rbigint
        from rpython.rlib.rstring import NumberStringParser, strip_spaces

        text = strip_spaces(string)
        # In the higher bases an L is a digit.
        if base < 22 and (text.endswith("l") or text.endswith("L")):
            text = text[:-1]
        return parse_digit_string(NumberStringParser(text, string, base, "long", allow_underscores))

    @staticmethod
    def _from_numberstring_parser(parser):
        # type: (Any) -> rbigint
        return parse_digit_string(parser)

    @staticmethod
    @generic
    def frombytes(data, byteorder, signed):
        # type: (Any, str, bool) -> rbigint
        if isinstance(data, list):
            return rbigint.frombytes(b"".join(data), byteorder, signed)
        ordered = data if _is_little(byteorder) else data[::-1]
        magnitude = ordered.rstrip(b"\0")
        number = _from_data(magnitude + b"\0" * (-len(magnitude) % 8))
        if signed and number.bit_length() == 8 * len(data) > 0:
            return number.sub(ONERBIGINT.lshift(8 * len(data)))
        return number

    def tobytes(self, nbytes, byteorder, signed):
        # type: (int, str, bool) -> bytes
        is_little = _is_little(byteorder)
        number = self
        if self._is_negative():
            if not signed:
                raise InvalidSignednessError
            number = self.add(ONERBIGINT.lshift(8 * nbytes))
        significant = self.invert() if self._is_negative() else self
        if self.tobool() and significant.bit_length() + int(signed) > 8 * nbytes:
            raise OverflowError("int too big to convert")
        data = number._data[:nbytes].ljust(nbytes, b"\0")
        return data if is_little else data[::-1]

    def _set_sign(self, sign):
        # type: (int) -> None
        """Only for a number that has just been made."""
        signed = self.abs().int_mul(sign)
        self._small, self._large = signed._small, signed._large

    eq, int_eq = _comparison(lambda left, right: left == right)
    ne, int_ne = _comparison(lambda left, right: left != right)
    lt, int_lt = _comparison(lambda left, right: left < right)
    le, int_le = _comparison(lambda left, right: left <= right)
    gt, int_gt = _comparison(lambda left, right: left > right)
    ge, int_ge = _comparison(lambda left, right: left >= right)

    add, int_add = _arithmetic("big_add", lambda left, right: ovfcheck(left + right))
    sub, int_sub = _arithmetic("big_sub", lambda left, right: ovfcheck(left - right))
    mul, int_mul = _arithmetic("big_mul", lambda left, right: ovfcheck(left * right))
    and_, int_and_ = _arithmetic("big_and", lambda left, right: left & right)
    or_, int_or_ = _arithmetic("big_or", lambda left, right: left | right)
    xor, int_xor = _arithmetic("big_xor", lambda left, right: left ^ right)
    floordiv = _division("big_floordiv", lambda left, right: ovfcheck(left // right))
    mod = _division("big_mod", lambda left, right: left % right)

    def gcd(self, other):
        # type: (rbigint) -> rbigint
        return _from_data(call_native("big_gcd", self._data, other._data))

    @staticmethod
    def mul_int_int_bigint_result(left, right):
        # type: (int, int) -> rbigint
        return rbigint.fromint(left).int_mul(right)

    def _as_divisor(self):
        # type: () -> rbigint
        if not self.tobool():
            raise ZeroDivisionError("long division or modulo by zero")
        return self

    def truediv(self, other):
        # type: (rbigint) -> float
        return finite(call_native("big_ratio", self._data, other._as_divisor()._data))

    def divmod(self, other):
        # type: (rbigint) -> tuple[rbigint, rbigint]
        if self._large is None and other._large is None:
            return self.floordiv(other), self.mod(other)
        both = call_native("big_divmod", self._data, other._as_divisor()._data)
        middle = 8 + call_native("bytes_word", both, 0)
        return _from_data(both[8:middle]), _from_data(both[middle:])

    def int_floordiv(self, iother):
        # type: (int) -> rbigint
        return self.floordiv(rbigint.fromint(iother))

    def int_mod(self, iother):
        # type: (int) -> rbigint
        return self.mod(rbigint.fromint(iother))

    def int_mod_int_result(self, iother):
        # type: (int) -> int
        return intmask(self.int_mod(iother).uintmask())

    def int_divmod(self, iother):
        # type: (int) -> tuple[rbigint, rbigint]
        return self.divmod(rbigint.fromint(iother))

    div = floordiv
    int_div = int_floordiv

    def pow(self, other, modulus=None):
        # type: (rbigint, rbigint | None) -> rbigint
        if other._is_negative():
            if modulus is not None:
                raise TypeError("pow() with a modulus takes no negative exponent")
            raise ValueError("the exponent of a big integer must not be negative")
        if modulus is not None:
            if not modulus.tobool():
                raise ValueError("pow() 3rd argument cannot be 0")
            return _from_data(call_native("big_pow_mod", self._data, other._data, modulus._data))
        if self.bit_length() <= 1:
            # Of the powers of 0, 1 and -1 only the exponent's parity matters.
            return self if other._word(0) & 1 else self.abs() if other.tobool() else ONERBIGINT
        if other.int_gt(_MOST_BITS // self.bit_length()):
            raise MemoryError
        return _from_data(call_native("big_pow", self._data, other._word(0)))

    def int_pow(self, iother, modulus=None):
        # type: (int, rbigint | None) -> rbigint
        return self.pow(rbigint.fromint(iother), modulus)

    def isqrt(self):
        # type: () -> rbigint
        if self._is_negative():
            raise ValueError("isqrt() argument must be nonnegative")
        return _from_data(call_native("big_isqrt", self._data))

    def log(self, base):
        # type: (float) -> float
        """The logarithm. Base 0.0 stands for e."""
        dropped = max(self.bit_length() - 1000, 0)
        leading = self.rshift(dropped).tofloat()
        if base == 10.0:
            return math.log10(leading) + dropped * math.log10(2.0)
        if base == 2.0:
            return log2(leading) + dropped
        natural = math.log(leading) + dropped * math.log(2.0)
        return natural if base == 0.0 else natural / math.log(base)

    def neg(self):
        # type: () -> rbigint
        if self._large is None:
            return NULLRBIGINT.int_sub(self._small)
        return _from_data(call_native("big_neg", self._large))

    def abs(self):
        # type: () -> rbigint
        return self.neg() if self._is_negative() else self

    def invert(self):
        # type: () -> rbigint
        return ONENEGATIVERBIGINT.sub(self)

    def lshift(self, shift):
        # type: (int) -> rbigint
        if shift < 0:
            raise ValueError("negative shift count")
        if not self.tobool():
            return self
        if self._large is None and shift < SHIFT:
            return self.int_mul(1 << shift)
        if shift > _MOST_BITS:
            raise MemoryError
        return _from_data(call_native("big_lshift", self._data, shift))

    def rshift(self, shift, dont_invert=False):
        # type: (int, bool) -> rbigint
        """Rounds down, or with `dont_invert` towards zero."""
        if shift < 0:
            raise ValueError("negative shift count")
        if dont_invert and self._is_negative():
            return self.neg().rshift(shift).neg()
        if self._large is None:
            return rbigint(small=self._small >> min(shift, SHIFT))
        return _from_data(call_native("big_rshift", self._large, shift))

    lqshift = lshift

    def rqshift(self, shift):
        # type: (int) -> rbigint
        return self.rshift(shift, True)

    def __eq__(self, other):
        # type: (object) -> bool
        return isinstance(other, rbigint) and self.eq(other)

    def __ne__(self, other):
        # type: (object) -> bool
        return not self == other

    __hash__ = Representation.hash

    def __repr__(self):
        # type: () -> Any
        return "<rbigint %s>" % self.str()


NULLRBIGINT = rbigint()
ONERBIGINT = rbigint(small=1)
ONENEGATIVERBIGINT = rbigint(small=-1)


def _from_digits(digits, sign):
    # type: (list[int], int) -> rbigint
    number = NULLRBIGINT
    for digit in reversed(digits):
        number = number.lshift(SHIFT).int_add(digit)
    return number.int_mul(sign)


def _is_little(byteorder):
    # type: (str) -> bool
    if byteorder != "little" and byteorder != "big":
        raise InvalidEndiannessError
    return byteorder == "little"


def parse_digit_string(parser):
    # type: (Any) -> rbigint
    """The number that a `NumberStringParser` has yet to give."""
    digits = []
    digit = parser.next_digit()
    while digit >= 0:
        digits.append(BASE36[digit])
        digit = parser.next_digit()
    number = _from_data(call_native("big_from_digits", _to_bytes("".join(digits)), parser.base))
    return number.neg() if parser.sign < 0 else number


def _divrem(dividend, divisor):
    # type: (rbigint, rbigint) -> tuple[rbigint, rbigint]
    """The quotient rounded towards zero, and the remainder with the sign of the dividend."""
    quotient, remainder = dividend.abs().divmod(divisor.abs())
    if dividend._is_negative() != divisor._is_negative():
        quotient = quotient.neg()
    return quotient, remainder.neg() if dividend._is_negative() else remainder


def _divrem1(dividend, divisor):
    # type: (rbigint, int) -> tuple[rbigint, int]
    """Of the magnitude, by a positive machine integer."""
    quotient, remainder = dividend.abs().int_divmod(divisor)
    return quotient, remainder.toint()
