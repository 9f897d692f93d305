"""The C library's locale."""

from __future__ import absolute_import

import _locale

from rpython.rlib import _libc
from rpython.rtyper.lltypesystem import lltype, rffi

constants = {name: int(getattr(_locale, name)) for name in dir(_locale) if name.isupper()}
globals().update(constants)
HAVE_LANGINFO = True
# What `nl_langinfo` may be asked for.
_ITEMS = {value: None for name, value in constants.items() if name[:3] not in ("LC_", "CHA")}

_STRINGS = """decimal_point thousands_sep grouping int_curr_symbol currency_symbol mon_decimal_point
mon_thousands_sep mon_grouping positive_sign negative_sign"""
_NUMBERS = """int_frac_digits frac_digits p_cs_precedes p_sep_by_space n_cs_precedes n_sep_by_space
p_sign_posn n_sign_posn"""
_FIELDS = [(name, rffi.CCHARP) for name in _STRINGS.split()]
_FIELDS += [(name, rffi.SIGNEDCHAR) for name in _NUMBERS.split()]
lconv = rffi.CStruct("lconv", *_FIELDS)
cConfig = type("cConfig", (object,), dict(constants, lconv=lconv))

external = rffi.llexternal
localeconv = external("localeconv", [], lltype.Ptr(lconv))
_setlocale = _libc.function("setlocale", "ip", "p")
_nl_langinfo = _libc.function("nl_langinfo", "i", "p")
isalpha, isalnum, isupper, islower, toupper, tolower = [
    _libc.function(name, "i") for name in "isalpha isalnum isupper islower toupper tolower".split()
]


class LocaleError(Exception):
    def __init__(self, message):
        # type: (str) -> None
        self.message = message


def setlocale(category, locale):
    # type: (int, str | None) -> str
    """With None, it only asks."""
    name = _setlocale(category, locale)
    if not name:
        raise LocaleError("unsupported locale setting")
    return rffi.charp2str(name)


def nl_langinfo(key):
    # type: (int) -> str
    if key not in _ITEMS:
        raise ValueError("unsupported langinfo constant")
    return rffi.charp2str(_nl_langinfo(key))


def numeric_formatting():
    # type: () -> tuple[str, str, str]
    """The decimal point, the separator of thousands, and the sizes of the groups."""
    conventions = localeconv()
    return (
        rffi.charp2str(conventions.c_decimal_point),
        rffi.charp2str(conventions.c_thousands_sep),
        rffi.charp2str(conventions.c_grouping),
    )
