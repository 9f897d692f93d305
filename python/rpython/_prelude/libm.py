"""The `math` module."""

import sys

from rpython._prelude.intrinsics import (
    PY3,
    generic,
    has_method,
    inline,
    is_kind,
    native,
    out_of_line,
    scalar,
)
from rpython._prelude.numbers import INFINITY, is_finite, lost_in_sum, to_float, truncate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# Later Pythons make an exception for minus infinity.
_ZERO_HAS_NO_NEGATIVE_POWER = sys.version_info < (3, 11)
_DEGREES_PER_RADIAN = 180.0 / 3.141592653589793
_RADIANS_PER_DEGREE = 3.141592653589793 / 180.0


@out_of_line
def _check(result, x, y, can_overflow):
    # type: (float, float, float, bool) -> None
    """Raises if a result that is not finite was no mere consequence of the operands."""
    if result != result:
        if x == x and y == y:
            raise ValueError("math domain error")
    elif is_finite(x) and is_finite(y):
        if can_overflow:
            raise OverflowError("math range error")
        raise ValueError("math domain error")


def _unary(name, can_overflow=False):
    # type: (str, bool) -> Callable[[Any], float]
    native_name = "math_" + name

    @inline
    @generic
    def apply(number):
        # type: (Any) -> float
        x = to_float(number)
        result = native(native_name, x)
        if not is_finite(result):
            _check(result, x, 0.0, can_overflow)
        return result

    return apply


call_acos = _unary("acos")
call_acosh = _unary("acosh")
call_asin = _unary("asin")
call_asinh = _unary("asinh")
call_atan = _unary("atan")
call_atanh = _unary("atanh")
call_cbrt = _unary("cbrt")
call_cos = _unary("cos")
call_cosh = _unary("cosh", can_overflow=True)
call_erf = _unary("erf")
call_erfc = _unary("erfc")
call_exp = _unary("exp", can_overflow=True)
call_exp2 = _unary("exp2", can_overflow=True)
call_expm1 = _unary("expm1", can_overflow=True)
call_log10 = _unary("log10")
# Python 2 takes its pole for an overflow.
call_log1p = _unary("log1p", can_overflow=not PY3)
call_log2 = _unary("log2")
call_sin = _unary("sin")
call_sinh = _unary("sinh", can_overflow=True)
call_tan = _unary("tan")
call_tanh = _unary("tanh")
_log = _unary("log")
_gamma = _unary("tgamma", can_overflow=True)
_lgamma = _unary("lgamma", can_overflow=True)


def _off_the_poles(x):
    # type: (float) -> float
    if x <= 0.0 and is_finite(x) and native("math_floor", x) == x:
        raise ValueError("math domain error")
    return x


def call_gamma(x):
    # type: (float) -> float
    return _gamma(_off_the_poles(to_float(x)))


def call_lgamma(x):
    # type: (float) -> float
    return _lgamma(_off_the_poles(to_float(x)))


@generic
def call_log(x, base=None):
    # type: (float, float | None) -> float
    return _log(x) if base is None else _log(x) / _log(base)


@inline
@generic
def call_sqrt(x):
    # type: (float) -> float
    if x < 0.0:
        raise ValueError("math domain error")
    return scalar("float_sqrt", to_float(x))


@generic
def call_pow(x, y):
    # type: (float, float) -> float
    result = native("math_pow", to_float(x), to_float(y))
    if not is_finite(result):
        if _ZERO_HAS_NO_NEGATIVE_POWER and x == 0.0 and y < 0.0:
            raise ValueError("math domain error")
        _check(result, to_float(x), to_float(y), x != 0.0)
    return result


def _binary(name, can_overflow=False):
    # type: (str, bool) -> Callable[[Any, Any], float]
    native_name = "math_" + name

    @generic
    def apply(x, y):
        # type: (float, float) -> float
        result = native(native_name, to_float(x), to_float(y))
        if not is_finite(result):
            _check(result, to_float(x), to_float(y), can_overflow)
        return result

    return apply


call_fmod = _binary("fmod")
_hypot = _binary("hypot", can_overflow=True)


@generic
def call_hypot(*sides):
    # type: (*float) -> float
    return _norm(sides) if PY3 else _hypot(*sides)


@generic
def call_atan2(y, x):
    # type: (float, float) -> float
    return native("math_atan2", to_float(y), to_float(x))


@generic
def call_copysign(x, y):
    # type: (float, float) -> float
    return native("math_copysign", to_float(x), to_float(y))


@generic
def call_nextafter(x, y):
    # type: (float, float) -> float
    return native("math_nextafter", to_float(x), to_float(y))


@inline
@generic
def call_fabs(x):
    # type: (float) -> float
    return scalar("float_abs", to_float(x))


def _rounding(name):
    # type: (str) -> Callable[[Any], Any]
    method, native_name = "__%s__" % name, "math_" + name

    @inline
    @generic
    def apply(number):
        # type: (Any) -> Any
        if PY3 and has_method(number, method):
            return getattr(number, method)()
        if PY3 and not is_kind(number, "float", "instance"):
            return int(number)
        rounded = native(native_name, to_float(number))
        return truncate(rounded) if PY3 else rounded

    return apply


call_floor = _rounding("floor")
call_ceil = _rounding("ceil")


@generic
def call_trunc(x):
    # type: (float) -> int
    return int(x)


def call_modf(number):
    # type: (float) -> tuple[float, float]
    x = to_float(number)
    whole = native("math_trunc", x)
    return native("math_copysign", 0.0 if call_isinf(x) else x - whole, x), whole


def call_frexp(number):
    # type: (float) -> tuple[float, int]
    x = to_float(number)
    exponent = native("float_exponent", x)
    return native("math_ldexp", x, -exponent), exponent


def call_ldexp(x, exponent):
    # type: (float, int) -> float
    result = native("math_ldexp", to_float(x), exponent)
    if not is_finite(result):
        _check(result, to_float(x), 0.0, True)
    return result


@inline
@generic
def call_isnan(x):
    # type: (float) -> bool
    return x != x


@inline
@generic
def call_isinf(x):
    # type: (float) -> bool
    return call_fabs(x) == INFINITY


@inline
@generic
def call_isfinite(x):
    # type: (float) -> bool
    return is_finite(to_float(x))


def call_degrees(x):
    # type: (float) -> float
    return x * _DEGREES_PER_RADIAN


def call_radians(x):
    # type: (float) -> float
    return x * _RADIANS_PER_DEGREE


def _gcd(left, right):
    # type: (int, int) -> int
    """It has the sign of the right one, if that is not zero."""
    while right != 0:
        left, right = right, left % right
    return left


@generic
def call_gcd(*numbers):
    # type: (*int) -> int
    result = 0
    for number in numbers:
        result = _gcd(result, number)
    return abs(result)


@generic
def call_lcm(*numbers):
    # type: (*int) -> int
    result = 1
    for number in numbers:
        result = result // _gcd(result, number) * number if result and number else 0
    return abs(result)


def _check_counts(n, k):
    # type: (int, int) -> None
    if n < 0 or k < 0:
        raise ValueError(("n" if n < 0 else "k") + " must be a non-negative integer")


def call_comb(n, k):
    # type: (int, int) -> int
    _check_counts(n, k)
    result = 1 if k <= n else 0
    for taken in range(1, min(k, n - k) + 1):
        common = _gcd(result, taken)
        result = result // common * ((n - taken + 1) // (taken // common))
    return result


@generic
def call_perm(n, k=None):
    # type: (int, int | None) -> int
    count = n if k is None else k
    _check_counts(n, count)
    return call_prod(range(n, n - count, -1)) if count <= n else 0


@generic
def call_prod(values, start=1):
    # type: (Any, Any) -> Any
    for value in values:
        start = start * value
    return start


@generic
def call_isclose(a, b, rel_tol=1e-9, abs_tol=0.0):
    # type: (float, float, float, float) -> bool
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    x, y = to_float(a), to_float(b)
    if not is_finite(x) or not is_finite(y):
        return x == y
    return abs(x - y) <= rel_tol * max(abs(x), abs(y)) or abs(x - y) <= abs_tol


@generic
def call_fsum(values):
    # type: (Any) -> float
    return _exact_sum([to_float(value) for value in values])


def _exact_sum(values):
    # type: (list[float]) -> float
    """Keeps the sum as parts that do not overlap, the least first, and rounds it once."""
    parts = []  # type: list[float]
    special = infinite = 0.0
    for total in values:
        if not is_finite(total):
            special += total
            infinite += total if total == total else 0.0
            del parts[:]
            continue
        kept = 0
        for part in parts:
            lost, total = lost_in_sum(total, part), total + part
            if not is_finite(total):
                raise OverflowError("intermediate overflow in fsum")
            if lost:
                parts[kept] = lost
                kept += 1
        del parts[kept:]
        parts.append(total)
    if infinite != infinite:
        raise ValueError("-inf + inf in fsum")
    return special or _rounded_sum(parts)


def _rounded_sum(parts):
    # type: (list[float]) -> float
    total = lost = 0.0
    while parts and not lost:
        part = parts.pop()
        lost, total = lost_in_sum(total, part), total + part
    # What is left decides a tie.
    if parts and (lost < 0.0) == (parts[-1] < 0.0) and (total + 2.0 * lost) - total == 2.0 * lost:
        total += 2.0 * lost
    return total


@generic
def _norm(sides):
    # type: (Any) -> float
    """Python's `hypot`, which rounds differently from C's."""
    largest = 0.0
    for side in sides:
        size = abs(to_float(side))
        if size == INFINITY:
            return size
        largest = size if size > largest or size != size else largest
    if largest == 0.0 or largest != largest:
        return largest
    if not _HYPOT_IS_EXACT:
        total, lost = 1.0, 0.0
        for side in sides:
            square = (side / largest) * (side / largest)
            lost, total = lost + lost_in_sum(total, square), total + square
        return largest * call_sqrt(total - 1.0 + lost)
    scale = 2.0**-600 if largest > 1e100 else 2.0**600 if largest < 1e-100 else 1.0
    total = lost = 0.0
    for side in sides:
        x = side * scale
        lost, total = lost + lost_in_sum(total, x * x) + _lost_in_square(x), total + x * x
    root = call_sqrt(total)
    excess = (total - root * root) + (lost - _lost_in_square(root))
    return (root + excess / (2.0 * root)) / scale


_HYPOT_IS_EXACT = sys.version_info >= (3, 10)


def _lost_in_square(x):
    # type: (float) -> float
    spread = x * 134217729.0
    high = spread - (spread - x)
    low = x - high
    return high * high - x * x + 2.0 * high * low + low * low


@generic
def call_dist(p, q):
    # type: (Any, Any) -> float
    if len(p) != len(q):
        raise ValueError("both points must have the same number of dimensions")
    return _norm([to_float(a) - to_float(b) for a, b in zip(p, q)])


@generic
def call_remainder(x, y):
    # type: (float, float) -> float
    size = abs(to_float(y))
    rest = call_fmod(abs(to_float(x)), 2.0 * size)
    if 2.0 * rest > size:
        rest -= size
        rest -= size if 2.0 * rest >= size else 0.0
    return call_copysign(1.0, x) * rest


def call_isqrt(number):
    # type: (int) -> int
    if number < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    root = int(call_sqrt(number))
    # The float's rounding can only have made it too large.
    return root - 1 if root > 0 and root > number // root else root


def call_factorial(number):
    # type: (int) -> int
    if number < 0:
        raise ValueError("factorial() not defined for negative values")
    product = 1
    for factor in range(2, number + 1):
        product *= factor
    return product
