"""What the compiler does not lower of integers and floats."""

from rpython._prelude.intrinsics import (
    PY3,
    cast_int,
    check,
    generic,
    inline,
    is_kind,
    native,
    out_of_line,
    per_site,
    scalar,
)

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
    if isinstance(number, float):
        return number
    if is_kind(number, "instance"):
        return number.__float__()
    if is_kind(number, "uint"):
        return native("uint_to_float", number)
    return scalar("int_to_float", cast_int(number, 64, True))


def truncate(x):
    # type: (float) -> int
    if PY3 and not -INT_LIMIT <= x < INT_LIMIT:
        if x != x:
            raise ValueError("cannot convert float NaN to integer")
        if not is_finite(x):
            raise OverflowError("cannot convert float infinity to integer")
        check(False, "overflow")
    return scalar("float_to_int", x)


def truncate_to_word(x):
    # type: (float) -> int
    """Right for a float that fits either a signed or an unsigned word."""
    return scalar("float_to_int", x - 2.0 * INT_LIMIT if x >= INT_LIMIT else x)


@generic
def op_eq(number, other):
    # type: (int, Any) -> bool
    """The compiler has compared the two itself if the other is a number."""
    return False


@inline
def _is_exact_as_float(number):
    # type: (int) -> bool
    return scalar("uint_le", scalar("int_add", number, 1 << 53), 1 << 54)


@inline
@generic
def divide_ints(left, right):
    # type: (int, int) -> float
    if _is_exact_as_float(left) and _is_exact_as_float(right) or left == 0 or right == 0:
        check(right != 0, "zero_division")
        return scalar("float_div", left, right)
    return _divide_exactly(left, right)


@out_of_line
@generic
def _divide_exactly(left, right):
    # type: (int, int) -> float
    """Takes more bits of the quotient than a float holds, so that it is rounded only once."""
    divisor = _magnitude(right)
    quotient, rest, scale = _magnitude(left) // divisor, _magnitude(left) % divisor, 1.0
    while quotient >> 56 == 0:
        is_one = rest >= divisor - rest
        rest = rest - (divisor - rest) if is_one else rest * 2
        quotient, scale = quotient * 2 + is_one, scale / 2.0
    size = to_float(quotient | (rest != 0)) * scale
    return size if (left < 0) == (right < 0) else -size


@inline
@generic
def as_float_beside(number, other):
    # type: (int, float) -> float
    """A float that compares with the other as the int does."""
    rounded = to_float(number)
    if rounded != other or _is_exact_as_float(number):
        return rounded
    if other == INT_LIMIT or number < scalar("float_to_int", other):
        return -INFINITY
    return INFINITY if number > scalar("float_to_int", other) else other


def lost_in_sum(x, y):
    # type: (float, float) -> float
    """What rounding takes from `x + y`."""
    return (x - (x + y)) + y if abs(x) >= abs(y) else (y - (x + y)) + x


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
def op_truediv(left, right):
    # type: (int, int) -> float
    """Python 3 rounds the quotient of two ints once, so their floats serve only if exact."""
    dividend, divisor = _magnitude(left), _magnitude(right)
    if (dividend | divisor) >> 53 == 0 or dividend == 0 or divisor == 0:
        return to_float(left) / to_float(right)
    return _divide_exactly(left, right)


@generic
def op_floordiv(left, right):
    # type: (Any, Any) -> float
    return float_divmod(to_float(left), to_float(right))[0]


@generic
def op_mod(left, right):
    # type: (Any, Any) -> float
    return float_divmod(to_float(left), to_float(right))[1]


@per_site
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
        raise OverflowError("(34, 'Numerical result out of range')")
    return result


def _inverse(number, modulus):
    # type: (int, int) -> int
    remainder, following, factor, next_factor = number % modulus, modulus, 1, 0
    while following:
        quotient = remainder // following
        remainder, following = following, remainder - quotient * following
        factor, next_factor = next_factor, factor - quotient * next_factor
    if remainder != 1:
        raise ValueError("base is not invertible for the given modulus")
    return factor % modulus


def modular_power(number, exponent, modulus):
    # type: (int, int, int) -> int
    if modulus == 0:
        raise ValueError("pow() 3rd argument cannot be 0")
    if exponent < 0:
        number, exponent = _inverse(number, abs(modulus)), -exponent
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


def _is_big_endian(byteorder):
    # type: (str) -> bool
    if byteorder != "big" and byteorder != "little":
        raise ValueError("byteorder must be either 'little' or 'big'")
    return byteorder == "big"


@generic
def method_to_bytes(number, length=1, byteorder="big", signed=False):
    # type: (int, int, str, bool) -> bytes
    if length < 0:
        raise ValueError("length argument must be non-negative")
    if number < 0 and not signed:
        raise OverflowError("can't convert negative int to unsigned")
    bits = (-1 - number if number < 0 else number).bit_length()
    # CPython lets -1, like 0, fit in no bytes.
    if bits != 0 and bits + signed > 8 * length:
        raise OverflowError("int too big to convert")
    data = bytes([number >> min(8 * at, 63) >> (at > 7) & 255 for at in range(length)])
    return data[::-1] if _is_big_endian(byteorder) else data


@generic
def from_bytes(data, byteorder="big", signed=False):
    # type: (Any, str, bool) -> int
    ordered = bytes(data) if _is_big_endian(byteorder) else bytes(data)[::-1]
    number = -1 if signed and ordered and ordered[0] > 127 else 0
    for byte in ordered:
        number = number * 256 + byte
    return number


@generic
def method_as_integer_ratio(number):
    # type: (Any) -> tuple[int, int]
    if number != number:
        raise ValueError("cannot convert NaN to integer ratio")
    if not is_finite(to_float(number)):
        raise OverflowError("cannot convert Infinity to integer ratio")
    denominator = 1
    while not method_is_integer(number):
        number, denominator = number * 2, denominator * 2
    return int(number), denominator
