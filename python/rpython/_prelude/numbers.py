"""What the compiler does not lower of integers and floats."""

from rpython._prelude.intrinsics import PY3, cast_int, check, generic, is_kind, native, scalar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

INFINITY = float("inf")
# Every float from minus this up to it, exclusive, fits in an int once truncated.
INT_LIMIT = 2.0**63


def is_finite(x):
    # type: (float) -> bool
    return x - x == 0.0


@generic
def to_float(number):
    # type: (Any) -> float
    if is_kind(number, "float"):
        return number
    if is_kind(number, "uint"):
        return native("uint_to_float", number)
    return scalar("int_to_float", cast_int(number, 64, True))


def truncate(x):
    # type: (float) -> int
    if PY3 and not -INT_LIMIT <= x < INT_LIMIT:
        if x != x:
            raise ValueError("cannot convert float NaN to integer")
        check(False, "overflow")
    return scalar("float_to_int", x)


@generic
def op_eq(number, other):
    # type: (int, Any) -> bool
    """The compiler has compared the two itself if the other is a number."""
    return False


def float_divmod(x, y):
    # type: (float, float) -> tuple[float, float]
    if PY3:
        check(y != 0.0, "zero_division")
    remainder = native("math_fmod", x, y)
    quotient = scalar("float_div", x - remainder, y)
    if remainder == 0.0:
        remainder = native("math_copysign", 0.0, y)
    elif (remainder < 0.0) != (y < 0.0):
        remainder += y
        quotient -= 1.0
    if quotient == 0.0:
        return native("math_copysign", 0.0, scalar("float_div", x, y)), remainder
    # The division was exact but for rounding.
    floor = native("math_floor", quotient)
    return (floor + 1.0 if quotient - floor > 0.5 else floor), remainder


@generic
def op_floordiv(left, right):
    # type: (Any, Any) -> float
    return float_divmod(to_float(left), to_float(right))[0]


@generic
def op_mod(left, right):
    # type: (Any, Any) -> float
    return float_divmod(to_float(left), to_float(right))[1]


@generic
def op_pow(left, right):
    # type: (Any, Any) -> Any
    if is_kind(left, "float") or is_kind(right, "float"):
        return _float_power(to_float(left), to_float(right))
    # Python's result would be a float.
    check(right >= 0, "value")
    result = cast_int(1, 64, False) if is_kind(left, "uint") else 1
    while right > 0:
        if right & 1:
            result *= left
        right >>= 1
        if right > 0:
            left *= left
    return result


def _float_power(x, y):
    # type: (float, float) -> float
    result = native("math_pow", x, y)
    if not is_finite(result) and is_finite(x) and is_finite(y):
        check(x != 0.0, "zero_division")
        if result != result:
            raise ValueError("a negative number cannot be raised to a fractional power")
        raise OverflowError("numerical result out of range")
    return result


def modular_power(number, exponent, modulus):
    # type: (int, int, int) -> int
    if modulus == 0 or exponent < 0:
        raise ValueError("pow() needs a modulus other than 0 and an exponent of at least 0")
    result = 1 % modulus
    while exponent > 0:
        if exponent & 1:
            result = native("int_mul_mod", result, number, modulus)
        number = native("int_mul_mod", number, number, modulus)
        exponent >>= 1
    return result


@generic
def _magnitude(number):
    # type: (int) -> Any
    word = cast_int(number, 64, True)
    return cast_int(scalar("int_sub", 0, word) if number < 0 else word, 64, False)


@generic
def method_bit_length(number):
    # type: (int) -> int
    return native("uint_bit_length", _magnitude(number))


@generic
def method_bit_count(number):
    # type: (int) -> int
    return native("uint_bit_count", _magnitude(number))


@generic
def method_is_integer(number):
    # type: (Any) -> bool
    return not is_kind(number, "float") or (
        is_finite(number) and native("math_floor", number) == number
    )
