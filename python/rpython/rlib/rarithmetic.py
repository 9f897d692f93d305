"""Machine integers: wrapping, overflow checks and sized types."""

import operator

from rpython._prelude.intrinsics import (
    PY3,
    cast_int,
    check,
    foldable,
    generic,
    inline,
    intrinsic,
    is_kind,
    memo,
    native,
    scalar,
    we_are_translated,
    wrapping,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

LONG_BIT = LONGLONG_BIT = 64
LONG_BIT_SHIFT = 6
LONG_MASK = LONGLONG_MASK = (1 << 64) - 1
LONG_TEST = LONGLONG_TEST = 1 << 63
maxint = longlongmax = 0x7FFFFFFFFFFFFFFF
SHRT_MIN, SHRT_MAX, USHRT_MAX = -0x8000, 0x7FFF, 0xFFFF
INT_MIN, INT_MAX, UINT_MAX = -0x80000000, 0x7FFFFFFF, 0xFFFFFFFF
# A decimal number with fewer digits than this cannot overflow.
OVF_DIGITS = 19
is_emulated_long = False

_MIN = -maxint - 1
_long = type(LONG_MASK)  # type: Any


def _wrap(number, bits, signed):
    # type: (Any, int, bool) -> int
    low = _long(number) & ((1 << bits) - 1)
    return int(low - (1 << bits) if signed and low >> (bits - 1) else low)


@foldable
@wrapping
@inline
@generic
def intmask(number):
    # type: (int) -> int
    """The low 64 bits, as a signed integer."""
    if we_are_translated():
        return cast_int(number, 64, True)
    return number if type(number) is int and _MIN <= number <= maxint else _wrap(number, 64, True)


longlongmask = intmask


@intrinsic
def ovfcheck(number):
    # type: (int) -> int
    """Around one operation on signed integers: raises OverflowError if its result does not fit."""
    if not _MIN <= number <= maxint:
        raise OverflowError("signed integer expression did overflow")
    return int(number)


def ovfcheck_float_to_int(x):
    # type: (float) -> int
    if not -(2.0**63) <= x < 2.0**63:
        raise OverflowError
    return int(x)


ovfcheck_float_to_longlong = ovfcheck_float_to_int


class base_int(_long):  # type: ignore[misc]
    """An integer of `BITS` bits, whose arithmetic wraps."""

    BITS = 64
    SIGNED = True
    MASK = LONG_MASK

    def __new__(cls, value=0):
        # type: (Any) -> Any
        return _long.__new__(cls, _wrap(value, cls.BITS, cls.SIGNED))

    def __repr__(self):
        # type: () -> str
        return str(_long(self))

    __str__ = __repr__

    def __neg__(self):
        # type: () -> Any
        return type(self)(-_long(self))

    def __invert__(self):
        # type: () -> Any
        return type(self)(~_long(self))

    def __abs__(self):
        # type: () -> Any
        return type(self)(abs(_long(self)))

    def __pos__(self):
        # type: () -> Any
        return self

    def __lshift__(self, count):
        # type: (int) -> Any
        return type(self)(_long(self) << min(_long(count), self.BITS))

    def __rshift__(self, count):
        # type: (int) -> Any
        return type(self)(_long(self) >> _long(count))

    def __divmod__(self, other):
        # type: (Any) -> tuple[Any, Any]
        return self // other, self % other

    def __pow__(self, exponent, modulus=None):
        # type: (int, Any) -> Any
        return type(self)(pow(_long(self), _long(exponent), _long(modulus or 1 << self.BITS)))


class signed_int(base_int):
    SIGNED = True


class unsigned_int(base_int):
    SIGNED = False


def compute_restype(left, right):
    # type: (Any, Any) -> Any
    """The type of the result of arithmetic on two types."""
    if left is float or right is float:
        return float
    if not issubclass(right, base_int):
        return left if issubclass(left, base_int) else int
    if not issubclass(left, base_int):
        return right
    return max(left, right, key=lambda cls: (cls.BITS, not cls.SIGNED))


def _define_operator(name, apply):
    # type: (str, Callable[[int, int], int]) -> None
    def forward(left, right):
        # type: (Any, Any) -> Any
        if not (isinstance(left, (int, _long)) and isinstance(right, (int, _long))):
            return NotImplemented
        result = compute_restype(type(left), type(right))
        return result(apply(_long(result(left)), _long(result(right))))

    setattr(base_int, "__%s__" % name, forward)
    setattr(base_int, "__r%s__" % name, lambda right, left: forward(left, right))


for _name in ("add", "sub", "mul", "floordiv", "mod", "and", "or", "xor"):
    _define_operator(_name, getattr(operator, "__%s__" % _name))
if not PY3:
    _define_operator("div", operator.floordiv)

_SIZED = {}  # type: dict[tuple[int, bool], Any]


def build_int(name, sign, bits, force_creation=False):
    # type: (str | None, bool, int, bool) -> Any
    """The one class of the integers of this size and sign."""
    key = (bits, bool(sign))
    if key not in _SIZED:
        if bits not in (8, 16, 32, 64):
            raise ValueError("integers have 8, 16, 32 or 64 bits")
        name = name or "r_%sint%d" % ("" if sign else "u", bits)
        members = {"BITS": bits, "MASK": (1 << bits) - 1, "_keelback_int_": key}
        _SIZED[key] = type(name, (signed_int if sign else unsigned_int,), members)
    return _SIZED[key]


r_int = r_longlong = r_int64 = build_int("r_int", True, 64)
r_uint = r_ulonglong = r_uint64 = build_int("r_uint", False, 64)
r_int32 = build_int("r_int32", True, 32)
r_uint32 = build_int("r_uint32", False, 32)


class r_singlefloat(object):
    """A 32-bit float, which can only be stored and given to `float`."""

    _immutable_fields_ = ["bits"]

    def __init__(self, value):
        # type: (float) -> None
        if we_are_translated():
            self.bits = native("float_to_single", value)
        else:
            import ctypes

            self.bits = ctypes.c_uint32.from_buffer(ctypes.c_float(value)).value

    def __float__(self):
        # type: () -> float
        if we_are_translated():
            return native("single_to_float", self.bits)
        import ctypes

        return ctypes.c_float.from_buffer(ctypes.c_uint32(self.bits)).value

    def __eq__(self, other):
        # type: (object) -> bool
        return isinstance(other, r_singlefloat) and self.bits == other.bits

    def __ne__(self, other):
        # type: (object) -> bool
        return not self == other

    def __hash__(self):
        # type: () -> int
        return self.bits


@inline
@generic
def widen(number):
    # type: (int) -> int
    """An integer narrower than a word as a plain one."""
    if we_are_translated():
        return intmask(number) if is_kind(number, "bool", "int") else number
    is_narrow = isinstance(number, bool) or getattr(number, "BITS", 64) < 64
    return intmask(number) if is_narrow else number


@generic
def is_valid_int(value):
    # type: (Any) -> bool
    if we_are_translated():
        return is_kind(value, "bool", "int")
    return isinstance(value, (int, _long)) and _MIN <= value <= maxint


def _sized(cls):
    # type: (Any) -> Any
    """The class of an integer type, or of one of `lltype`'s."""
    cls = getattr(cls, "integer_class", cls)
    return cls if issubclass(cls, base_int) else r_int


@memo
def is_signed_integer_type(cls):
    # type: (Any) -> bool
    return bool(_sized(cls).SIGNED)


@memo
def most_neg_value_of(cls):
    # type: (Any) -> Any
    sized = _sized(cls)
    return sized(1 << (sized.BITS - 1) if sized.SIGNED else 0)


@memo
def most_pos_value_of(cls):
    # type: (Any) -> Any
    return ~most_neg_value_of(cls)


@generic
def most_neg_value_of_same_type(number):
    # type: (Any) -> Any
    from rpython.rtyper.lltypesystem import lltype

    return most_neg_value_of(lltype.typeOf(number))


@generic
def most_pos_value_of_same_type(number):
    # type: (Any) -> Any
    from rpython.rtyper.lltypesystem import lltype

    return most_pos_value_of(lltype.typeOf(number))


@generic
def byteswap(number):
    # type: (Any) -> Any
    """An integer or a float with its bytes in the other order."""
    from rpython.rlib.longlong2float import float2longlong, longlong2float, uint2singlefloat
    from rpython.rtyper.lltypesystem import lltype, rffi

    if isinstance(number, float):
        return longlong2float(byteswap(float2longlong(number)))
    if isinstance(number, r_singlefloat):
        return uint2singlefloat(byteswap(r_uint32(number.bits)))
    of_type = lltype.typeOf(number)
    word, swapped = intmask(number), 0
    for _ in range(rffi.sizeof(of_type)):
        swapped = intmask(swapped << 8 | word & 0xFF)
        word >>= 8
    return rffi.cast(of_type, swapped)


def ovfcheck_int32_add(left, right):
    # type: (int, int) -> int
    return _fitting_int32(intmask(left) + intmask(right))


def ovfcheck_int32_sub(left, right):
    # type: (int, int) -> int
    return _fitting_int32(intmask(left) - intmask(right))


def ovfcheck_int32_mul(left, right):
    # type: (int, int) -> int
    return _fitting_int32(intmask(left) * intmask(right))


def _fitting_int32(number):
    # type: (int) -> int
    if not INT_MIN <= number <= INT_MAX:
        raise OverflowError
    return number


@foldable
def highest_bit(number):
    # type: (int) -> int
    position = -1
    while number > 0:
        number >>= 1
        position += 1
    return position


@inline
def int_between(low, number, high):
    # type: (int, int, int) -> bool
    """`low <= number < high` in one comparison. `low` is at most `high`."""
    if we_are_translated():
        return scalar("uint_lt", scalar("int_sub", number, low), scalar("int_sub", high, low))
    return low <= number < high


@inline
def int_force_ge_zero(number):
    # type: (int) -> int
    return 0 if number < 0 else number


@inline
def int_c_div(dividend, divisor):
    # type: (int, int) -> int
    """The quotient, rounded towards zero."""
    if we_are_translated():
        check(divisor != 0, "zero_division")
        return scalar("int_truncdiv", dividend, divisor)
    return intmask((dividend - int_c_mod(dividend, divisor)) // divisor)


@inline
def int_c_mod(dividend, divisor):
    # type: (int, int) -> int
    """The remainder, with the sign of the dividend."""
    if we_are_translated():
        check(divisor != 0, "zero_division")
        return scalar("int_rem", dividend, divisor)
    return int(dividend % (abs(divisor) if dividend >= 0 else -abs(divisor)))


@inline
def uint_mul_high(left, right):
    # type: (int, int) -> int
    if we_are_translated():
        return r_uint(scalar("uint_mul_high", intmask(left), intmask(right)))
    return r_uint(_long(r_uint(left)) * _long(r_uint(right)) >> 64)


def mulmod(left, right, modulus):
    # type: (int, int, int) -> int
    """`left * right % modulus`, with no overflow on the way."""
    if we_are_translated():
        check(modulus != 0, "zero_division")
        return native("int_mul_mod", left, right, modulus)
    return int(left * right % modulus)


def string_to_int(
    string, base=10, allow_underscores=False, no_implicit_octal=False, max_str_digits=0
):
    # type: (str, int, bool, bool, int) -> int
    """Raises `ParseStringError`, or `ParseStringOverflowError` if the number does not fit."""
    from rpython.rlib.rstring import NumberStringParser, ParseStringOverflowError

    parser = NumberStringParser(
        string,
        string,
        base,
        "int",
        allow_underscores,
        no_implicit_octal,
        max_str_digits=max_str_digits,
    )
    number = 0
    digit = parser.next_digit()
    while digit >= 0:
        try:
            number = ovfcheck(number * parser.base)
            number = ovfcheck(number + digit) if parser.sign > 0 else ovfcheck(number - digit)
        except OverflowError:
            raise ParseStringOverflowError(parser)
        digit = parser.next_digit()
    return number
