"""Floats: their limits, parsing, formatting and rounding."""

import math
import sys

from rpython._prelude.intrinsics import native, we_are_translated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

INFINITY = float("inf")
NAN = abs(float("nan"))

DBL_MAX = sys.float_info.max
DBL_MIN = sys.float_info.min
DBL_EPSILON = sys.float_info.epsilon
DBL_MAX_EXP = sys.float_info.max_exp
DBL_MIN_EXP = sys.float_info.min_exp
DBL_MAX_10_EXP = sys.float_info.max_10_exp
DBL_MIN_10_EXP = sys.float_info.min_10_exp
DBL_DIG = sys.float_info.dig
DBL_MANT_DIG = sys.float_info.mant_dig
FLT_RADIX = sys.float_info.radix
FLT_ROUNDS = sys.float_info.rounds

# The precision of Python 2's `str`.
DTSF_STR_PRECISION = 12
# The flags of `formatd`.
DTSF_SIGN = 1
DTSF_ADD_DOT_0 = 2
DTSF_ALT = 4
DTSF_CUT_EXP_0 = 8
DTSF_NO_NEG_0 = 16

DIST_FINITE = 1
DIST_NAN = 2
DIST_INFINITY = 3

isinf = math.isinf
isnan = math.isnan
copysign = math.copysign
erf = math.erf
erfc = math.erfc
gamma = math.gamma
lgamma = math.lgamma


def isfinite(x):
    # type: (float) -> bool
    return x - x == 0.0


def _from_c(name, *arguments):
    # type: (str, *float) -> float
    """Calls a function of the C library that the host's `math` may lack."""
    import ctypes

    function = getattr(ctypes.CDLL("libm.so.6"), name)
    function.restype = ctypes.c_double
    return function(*map(ctypes.c_double, arguments))


def nextafter(x, y):
    # type: (float, float) -> float
    return native("math_nextafter", x, y) if we_are_translated() else _from_c("nextafter", x, y)


def cbrt(x):
    # type: (float) -> float
    return native("math_cbrt", x) if we_are_translated() else _from_c("cbrt", x)


def exp2(x):
    # type: (float) -> float
    result = native("math_exp2", x) if we_are_translated() else _from_c("exp2", x)
    if isinf(result) and isfinite(x):
        raise OverflowError("math range error")
    return result


def log2(x):
    # type: (float) -> float
    if x <= 0.0:
        raise ValueError("math domain error")
    return native("math_log2", x) if we_are_translated() else _from_c("log2", x)


def rstring_to_float(string):
    # type: (str) -> float
    if "_" in string:
        raise ValueError("could not convert string to float")
    return float(string)


def string_to_float(string):
    # type: (str) -> float
    from rpython.rlib.rstring import ParseStringError

    try:
        return rstring_to_float(string)
    except ValueError:
        raise ParseStringError("could not convert string to float")


def formatd(x, code, precision, flags=0):
    # type: (float, str, int, int) -> str
    """The code is one of the letters `efgEFG`, or `r` for the shortest form that reads back."""
    if we_are_translated():
        from rpython._prelude.characters import recast

        return recast("", native("float_format", float(x), ord(code[0]), precision, flags))
    text = _format_in_host(abs(float(x)), code.lower(), precision, flags)
    is_zero = not text.partition("e")[0].strip("0.")
    if copysign(1.0, x) < 0.0 and not isnan(x) and not (flags & DTSF_NO_NEG_0 and is_zero):
        text = "-" + text
    elif flags & DTSF_SIGN:
        text = "+" + text
    return text.upper() if code.isupper() else text


def _format_in_host(x, code, precision, flags):
    # type: (float, str, int, int) -> str
    if code == "r":
        text = repr(x)
        if text.endswith(".0"):
            text = text[: -1 if flags & DTSF_ALT else -2]
        elif flags & DTSF_ALT and "." not in text:
            text = text.replace("e", ".e")
    else:
        text = ("%#.*" + code if flags & DTSF_ALT else "%.*" + code) % (precision, x)
    if code == "g" and "0e" in text and not flags & DTSF_ALT:
        # Python leaves a zero there after some ties.
        mantissa, _, exponent = text.partition("e")
        text = mantissa.rstrip("0").rstrip(".") + "e" + exponent
    if flags & DTSF_ADD_DOT_0 and text.rstrip(".").isdigit():
        text = text.rstrip(".")
        if code == "g" and len(text) >= max(precision, 1):
            mantissa, _, exponent = ("%#.*e" % (len(text) - 1, x)).partition("e")
            text = (
                (mantissa if flags & DTSF_ALT else mantissa.rstrip("0").rstrip("."))
                + "e"
                + exponent
            )
        else:
            text += ".0"
    if flags & DTSF_CUT_EXP_0:
        text = text.replace("e+0", "e+").replace("e-0", "e-")
    return text


def double_to_string(x, code, precision, flags):
    # type: (float, str, int, int) -> tuple[str, int]
    category = DIST_FINITE if isfinite(x) else DIST_NAN if isnan(x) else DIST_INFINITY
    return formatd(x, code, precision, flags), category


def round_double(x, ndigits, half_even=False):
    # type: (float, int, bool) -> float
    """Rounds to that many decimals. A tie goes away from zero, unless `half_even`."""
    if we_are_translated():
        return native("float_round", x, ndigits, half_even)
    if not isfinite(x) or ndigits > 1100:
        return x
    import decimal

    context = decimal.Context(2000, decimal.ROUND_HALF_EVEN if half_even else decimal.ROUND_HALF_UP)
    unit = decimal.Decimal("1e%d" % -max(ndigits, -400))
    return float(context.quantize(decimal.Decimal(x), unit))


def round_away(x):
    # type: (float) -> float
    return round_double(x, 0)


def round_half_even(x):
    # type: (float) -> float
    return round_double(x, 0, True)


def float_as_rbigint_ratio(x):
    # type: (float) -> tuple[Any, Any]
    from rpython.rlib.rbigint import ONERBIGINT, rbigint

    if isinf(x):
        raise OverflowError("cannot convert Infinity to integer ratio")
    if isnan(x):
        raise ValueError("cannot convert NaN to integer ratio")
    doublings = 0
    while x != math.modf(x)[1]:
        x *= 2.0
        doublings += 1
    return rbigint.fromfloat(x), ONERBIGINT.lshift(doublings)
