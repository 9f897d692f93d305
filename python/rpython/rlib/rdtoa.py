"""Floats to and from decimal."""

from rpython.rlib.rfloat import formatd, rstring_to_float

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

dtoa_formatd = formatd


def strtod(string):
    # type: (str) -> float
    if string != string.strip():
        raise ValueError("could not convert string to float")
    return rstring_to_float(string)


def dtoa(x, code="r", mode=0, precision=0, flags=0):
    # type: (float, str, int, int, int) -> str
    return formatd(x, code, precision, flags)


def dg_strtod(start, end):
    # type: (Any, Any) -> float
    """Reads a float from raw memory, and stores where it stopped in `end[0]`."""
    from rpython.rtyper.lltypesystem import rffi

    length = _literal_length(start)
    end[0] = rffi.ptradd(start, length)
    return strtod(rffi.charpsize2str(start, length)) if length else 0.0


def _after_digits(text, at):
    # type: (Any, int) -> int
    while 48 <= ord(text[at]) <= 57:
        at += 1
    return at


def _after_sign(text, at):
    # type: (Any, int) -> int
    return at + 1 if chr(ord(text[at])) in "+-" else at


def _literal_length(text):
    # type: (Any) -> int
    first = _after_sign(text, 0)
    stop = _after_digits(text, first)
    has_point = ord(text[stop]) == ord(".")
    if has_point:
        stop = _after_digits(text, stop + 1)
    if stop - first == int(has_point):
        return 0
    if chr(ord(text[stop])) in "eE":
        exponent = _after_sign(text, stop + 1)
        if _after_digits(text, exponent) > exponent:
            return _after_digits(text, exponent)
    return stop
