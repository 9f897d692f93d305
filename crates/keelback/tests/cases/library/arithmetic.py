"""Conversions, powers, rounding and the math module, with their errors."""

import math
import sys

from rpython.rlib import rfloat
from rpython.rlib.longlong2float import float2longlong, longlong2float
from rpython.rlib.objectmodel import compute_hash, specialize
from rpython.rlib.rarithmetic import int_c_div, int_c_mod, intmask, r_uint, string_to_int
from rpython.rlib.rrandom import Random
from rpython.rlib.rstring import ParseStringError, ParseStringOverflowError
from rpython.rlib.unroll import unrolling_iterable
from rpython.rtyper.lltypesystem import lltype, rffi
from rpython.rtyper.lltypesystem.lloperation import llop

REALS = [0.0, -0.0, 0.5, -1.0, 2.5, -7.25, 1000.0, float("inf")]
NAMES = "sqrt exp log log10 log1p sin cos tan asin acos atan sinh tanh fabs"
UNARY = unrolling_iterable([getattr(math, name) for name in NAMES.split()])
BINARY = unrolling_iterable([math.pow, math.fmod, math.atan2, math.hypot, math.copysign])
LITERALS = ["0", " 12 ", "-7", "+3", "", "-", "1x", "0x1f", "1.5", "1e3", ".5", "nan", "-inf"]


@specialize.arg(0)
def attempt(function, *arguments):
    try:
        return "%.6g" % function(*arguments)
    except ValueError:
        return "domain"
    except OverflowError:
        return "range"


def functions(one):
    for function in UNARY:
        print(" ".join([attempt(function, x * one) for x in REALS if x != -1.0]))
    for function in BINARY:
        for y in [0.0, -2.0, 400.5]:
            print(" ".join([attempt(function, x * one, y) for x in REALS]))
    for x in REALS[:-1]:
        fraction, exponent = math.frexp(x)
        print("%g %d %g %g %g" % (fraction, exponent, math.ldexp(x, 3), math.modf(x)[0], x**2))
        print(
            "%d %d %d %g %g" % (int(math.floor(x)), int(math.ceil(x)), int(x), x // 2.0, x % -2.0)
        )


def parsing(one):
    for literal in LITERALS:
        text = literal * one
        row = [attempt(int, text), attempt(float, text)]
        try:
            row.append(str(string_to_int(text, 0)))
        except ParseStringError as error:
            row.append(error.msg)
        print(" ".join(row))
    print(
        "%d %d %d" % (int("z" * one, 36), int("0x1F" * one, 16), int("-9223372036854775808" * one))
    )
    for text in ["9223372036854775807", "-9223372036854775808", "9223372036854775808"]:
        try:
            print(string_to_int(text))
        except ParseStringOverflowError:
            print("too large")


def integers(one):
    for a, b in [(7, 2), (-7, 2), (7, -2), (-7, -2)]:
        a *= one
        print("%s %d %d %d" % (divmod(a, b), int_c_div(a, b), int_c_mod(a, b), a**3))
        print(
            "%d %d %d"
            % (pow(a, 77, b * 1000003), a.bit_length(), llop.int_mod(lltype.Signed, a, b))
        )
    word = 0x1234FEDCBA98 * one
    print(intmask(rffi.cast(rffi.INT, word)))
    print(
        "%d %d"
        % (rffi.cast(lltype.Signed, rffi.cast(rffi.UINT, word)), rffi.cast(rffi.SHORT, word))
    )
    print("%d %x %f" % (r_uint(-one), r_uint(-word), float(r_uint(-one))))
    pointer = rffi.str2charp("raw text" * one)
    print(rffi.charp2str(rffi.ptradd(pointer, 4)))
    rffi.free_charp(pointer)


def floats(one):
    for x in [0.1 * one, -100.0, 1e12, 123456789012.0, 1e-5, 2.675, 0.125, rfloat.NAN]:
        row = [rfloat.formatd(x, "r", 0), rfloat.formatd(x, "e", 2, rfloat.DTSF_SIGN)]
        row.append(rfloat.formatd(x, "g", 12, rfloat.DTSF_ADD_DOT_0 | rfloat.DTSF_CUT_EXP_0))
        row += ["%g" % rfloat.round_double(x, 2), "%g" % rfloat.round_double(x, -2, True)]
        print("%s %d" % (" ".join(row), compute_hash(x)))
    print("%x %f" % (float2longlong(1.5 * one), longlong2float(0x4004000000000000 * one)))
    print("%d %d" % (compute_hash("text" * one), compute_hash((one, "a", (2.5, None)))))
    generator = Random(r_uint(5489 * one))
    print("%d %d" % (generator.genrand32(), generator.genrand32()))
    generator.init_by_array([r_uint(42)])
    print("%.12f" % generator.random())


def entry_point(argv):
    one = len(argv)
    functions(one)
    parsing(one)
    integers(one)
    floats(one)
    return 0


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
