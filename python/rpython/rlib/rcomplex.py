"""Complex numbers, each a pair of floats. The transcendental functions are the C library's."""

import math

from rpython.rlib.rfloat import isfinite
from rpython.rtyper.lltypesystem import lltype, rffi
from rpython.translator.tool.cbuild import ExternalCompilationInfo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Callable

    Complex = tuple[float, float]

_FUNCTIONS = "acos acosh asin asinh atan atanh cos cosh exp log sin sinh sqrt tan tanh".split()
_IN_PLACE = "#define IN_PLACE_%s(parts) (*(double complex *)parts = c%s(*(double complex *)parts))"
_LIBM = ExternalCompilationInfo(
    includes=["complex.h"],
    libraries=["m"],
    post_include_bits=[_IN_PLACE % (_name, _name) for _name in _FUNCTIONS],
)


def c_add(x, y):
    # type: (Complex, Complex) -> Complex
    return x[0] + y[0], x[1] + y[1]


def c_sub(x, y):
    # type: (Complex, Complex) -> Complex
    return x[0] - y[0], x[1] - y[1]


def c_mul(x, y):
    # type: (Complex, Complex) -> Complex
    return x[0] * y[0] - x[1] * y[1], x[0] * y[1] + x[1] * y[0]


def c_neg(real, imag):
    # type: (float, float) -> Complex
    return -real, -imag


def c_div(x, y):
    # type: (Complex, Complex) -> Complex
    """Smith's method, which scales by the larger part of the divisor so as not to overflow."""
    if y[0] == 0.0 and y[1] == 0.0:
        raise ZeroDivisionError("complex division by zero")
    if abs(y[0]) < abs(y[1]):
        x, y = (x[1], -x[0]), (y[1], -y[0])
    slope = y[1] / y[0] if y[0] != 0.0 else y[1]
    scale = y[0] + y[1] * slope
    return (x[0] + x[1] * slope) / scale, (x[1] - x[0] * slope) / scale


def c_pow(x, y):
    # type: (Complex, Complex) -> Complex
    if y[0] == 0.0 and y[1] == 0.0:
        return 1.0, 0.0
    if x[0] == 0.0 and x[1] == 0.0:
        if y[0] < 0.0 or y[1] != 0.0:
            raise ZeroDivisionError("0.0 to a negative or complex power")
        return 0.0, 0.0
    length, angle = c_polar(x[0], x[1])
    return c_rect(
        math.pow(length, y[0]) / math.exp(angle * y[1]), angle * y[0] + math.log(length) * y[1]
    )


def c_abs(real, imag):
    # type: (float, float) -> float
    return math.hypot(real, imag)


def c_phase(real, imag):
    # type: (float, float) -> float
    return math.atan2(imag, real)


def c_polar(real, imag):
    # type: (float, float) -> Complex
    return c_abs(real, imag), c_phase(real, imag)


def c_rect(length, angle):
    # type: (float, float) -> Complex
    return length * math.cos(angle), length * math.sin(angle) if angle != 0.0 else angle


def c_isinf(real, imag):
    # type: (float, float) -> bool
    return math.isinf(real) or math.isinf(imag)


def c_isnan(real, imag):
    # type: (float, float) -> bool
    return math.isnan(real) or math.isnan(imag)


def c_isfinite(real, imag):
    # type: (float, float) -> bool
    return isfinite(real) and isfinite(imag)


def _from_libm(name):
    # type: (str) -> Callable[[float, float], Complex]
    has_poles = name in ("atan", "atanh", "log")
    in_place = rffi.llexternal(
        "IN_PLACE_" + name,
        [rffi.DOUBLEP],
        lltype.Void,
        compilation_info=_LIBM,
        macro=True,
        random_effects_on_gcobjs=False,
    )

    def apply(real, imag):
        # type: (float, float) -> Complex
        with lltype.scoped_alloc(rffi.DOUBLEP.TO, 2) as parts:
            parts[0], parts[1] = real, imag
            in_place(parts)
            x, y = parts[0], parts[1]
        if c_isfinite(real, imag) and not c_isfinite(x, y):
            if has_poles:
                raise ValueError("math domain error")
            raise OverflowError("math range error")
        if c_isnan(x, y) and not c_isnan(real, imag):
            raise ValueError("math domain error")
        return x, y

    return apply


for _name in _FUNCTIONS:
    globals()["c_" + _name] = _from_libm(_name)
_log = globals()["c_log"]


def c_log10(real, imag):
    # type: (float, float) -> Complex
    x, y = _log(real, imag)
    return x / math.log(10.0), y / math.log(10.0)
