"""The C library's locale."""

from rpython.rlib import _libc
from rpython.rtyper.lltypesystem import rffi

LC_CTYPE, LC_NUMERIC, LC_TIME, LC_COLLATE, LC_MONETARY, LC_MESSAGES, LC_ALL = range(7)
CODESET = 14
HAVE_LANGINFO = True

_setlocale = _libc.function("setlocale", "ip", "p")
_nl_langinfo = _libc.function("nl_langinfo", "i", "p")
_localeconv = _libc.function("localeconv", "", "p")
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
    name = (
        _setlocale(category, rffi.cast(rffi.CCHARP, 0))
        if locale is None
        else _setlocale(category, locale)
    )
    if not name:
        raise LocaleError("unsupported locale setting")
    return rffi.charp2str(name)


def nl_langinfo(key):
    # type: (int) -> str
    return rffi.charp2str(_nl_langinfo(key))


def numeric_formatting():
    # type: () -> tuple[str, str, str]
    """The decimal point, the separator of thousands, and the sizes of the groups."""
    conventions = _localeconv()
    fields = [rffi.charp2str(_libc.read_pointer(conventions, 8 * at)) for at in range(3)]
    return fields[0], fields[1], fields[2]
