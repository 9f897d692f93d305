"""The `math` module."""

from rpython._prelude.intrinsics import PY3, generic, inline, is_kind, native, out_of_line, scalar
from rpython._prelude.numbers import INFINITY, is_finite, to_float, truncate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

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
call_log1p = _unary("log1p")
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
call_hypot = _binary("hypot", can_overflow=True)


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
    @inline
    @generic
    def apply(number):
        # type: (Any) -> Any
        if PY3 and not is_kind(number, "float"):
            return int(number)
        rounded = native(name, to_float(number))
        return truncate(rounded) if PY3 else rounded

    return apply


call_floor = _rounding("math_floor")
call_ceil = _rounding("math_ceil")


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


def call_gcd(left, right):
    # type: (int, int) -> int
    while right != 0:
        left, right = right, left % right
    return abs(left)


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
