"""Properties of code points."""

from __future__ import absolute_import

from rpython._prelude.intrinsics import native, we_are_translated
from rpython.rlib.runicode import UNICHR
from rpython.rlib.unicodedata._host_tables import *  # noqa: F403

_CATEGORIES = """Lu Ll Lt Lm Lo Mn Mc Me Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Zl Zp Cc Cf Cs
Co Cn""".split()


def category(code):
    # type: (int) -> str
    if we_are_translated():
        return _CATEGORIES[native("char_category", code)]
    import unicodedata

    return unicodedata.category(UNICHR(code))


def isspace(code):
    # type: (int) -> bool
    return UNICHR(code).isspace()


def isalpha(code):
    # type: (int) -> bool
    return category(code)[0] == "L"


def isnumeric(code):
    # type: (int) -> bool
    return category(code)[0] == "N"


def isalnum(code):
    # type: (int) -> bool
    return isalpha(code) or isnumeric(code)


def isdecimal(code):
    # type: (int) -> bool
    return category(code) == "Nd"


def isdigit(code):
    # type: (int) -> bool
    return UNICHR(code).isdigit()


def isupper(code):
    # type: (int) -> bool
    return UNICHR(code).isupper()


def islower(code):
    # type: (int) -> bool
    return UNICHR(code).islower()


def istitle(code):
    # type: (int) -> bool
    return category(code) == "Lt"


def iscased(code):
    # type: (int) -> bool
    return isupper(code) or islower(code) or istitle(code)


def isxidstart(code):
    # type: (int) -> bool
    return isalpha(code) or category(code) == "Nl"


def isxidcontinue(code):
    # type: (int) -> bool
    return isxidstart(code) or category(code) in ("Mn", "Mc", "Nd", "Pc")


def isprintable(code):
    # type: (int) -> bool
    return code == 32 or category(code)[0] not in "CZ"


def islinebreak(code):
    # type: (int) -> bool
    return len((UNICHR(code) * 2).splitlines()) == 2


def decimal(code):
    # type: (int) -> int
    if not isdecimal(code):
        raise KeyError
    return int(UNICHR(code))


def _single(code, mapped):
    # type: (int, str) -> int
    return ord(mapped[0]) if len(mapped) == 1 else code


def tolower(code):
    # type: (int) -> int
    return _single(code, UNICHR(code).lower())


def toupper(code):
    # type: (int) -> int
    return _single(code, UNICHR(code).upper())


def totitle(code):
    # type: (int) -> int
    return _single(code, UNICHR(code).title())


def tolower_full(code):
    # type: (int) -> list[int]
    return [ord(character) for character in UNICHR(code).lower()]


def toupper_full(code):
    # type: (int) -> list[int]
    return [ord(character) for character in UNICHR(code).upper()]


def totitle_full(code):
    # type: (int) -> list[int]
    return [ord(character) for character in UNICHR(code).title()]


def folded(code):
    # type: (int) -> str
    """A character folds as its capital is lowered, but for the dotless i and for Cherokee."""
    if 0x13A0 <= code <= 0x13FD or 0xAB70 <= code <= 0xABBF:
        return UNICHR(code).upper()
    return UNICHR(code) if code == 0x131 else UNICHR(code).lower().upper().lower()


def casefold_lookup(code):
    # type: (int) -> list[int] | None
    """None where folding is the same as lowering."""
    codes = [ord(character) for character in folded(code)]
    return None if codes == tolower_full(code) else codes
