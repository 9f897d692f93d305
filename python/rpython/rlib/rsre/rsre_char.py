"""Classes of code points."""

import sys

from rpython.rlib.rsre import rsre_constants as constants

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The count of a repetition that has no limit.
MAXREPEAT = 0xFFFFFFFF
CODESIZE = 4

if sys.version_info[0] >= 3:
    unichr = chr


def set_unicode_db(database):
    # type: (Any) -> None
    """The runtime's own tables of Unicode are always used."""


def is_digit(code):
    # type: (int) -> bool
    return 48 <= code <= 57


def is_space(code):
    # type: (int) -> bool
    return code == 32 or 9 <= code <= 13


def is_word(code):
    # type: (int) -> bool
    return 97 <= code | 32 <= 122 or is_digit(code) or code == 95


def is_linebreak(code):
    # type: (int) -> bool
    return code == 10


def is_uni_digit(code):
    # type: (int) -> bool
    return unichr(code).isdecimal()


def is_uni_space(code):
    # type: (int) -> bool
    return unichr(code).isspace()


def is_uni_word(code):
    # type: (int) -> bool
    return code == 95 or unichr(code).isalnum()


def getlower(code, flags):
    # type: (int, int) -> int
    if code < 128 or not flags & constants.SRE_FLAG_UNICODE:
        return code + 32 if 65 <= code <= 90 else code
    return ord(unichr(code).lower()[0])


def getupper(code, flags):
    # type: (int, int) -> int
    if code < 128 or not flags & constants.SRE_FLAG_UNICODE:
        return code - 32 if 97 <= code <= 122 else code
    capitals = unichr(code).upper()
    return ord(capitals[0]) if len(capitals) == 1 else code


def category_dispatch(category, code):
    # type: (int, int) -> bool
    positive = category & ~1
    if positive == constants.CATEGORY_DIGIT:
        found = is_digit(code)
    elif positive == constants.CATEGORY_SPACE:
        found = is_space(code)
    elif positive == constants.CATEGORY_WORD:
        found = is_word(code)
    elif positive == constants.CATEGORY_UNI_DIGIT:
        found = is_uni_digit(code)
    elif positive == constants.CATEGORY_UNI_SPACE:
        found = is_uni_space(code)
    elif positive == constants.CATEGORY_UNI_WORD:
        found = is_uni_word(code)
    else:
        found = is_linebreak(code)
    return found == (category == positive)
