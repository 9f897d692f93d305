"""Floats to and from decimal."""

from rpython.rlib.rfloat import formatd, rstring_to_float

dtoa_formatd = formatd


def strtod(string):
    # type: (str) -> float
    if string != string.strip():
        raise ValueError("could not convert string to float")
    return rstring_to_float(string)


def dtoa(x, code="r", mode=0, precision=0, flags=0):
    # type: (float, str, int, int, int) -> str
    return formatd(x, code, precision, flags)
