"""Building strings, string functions, and reading the digits of a number."""

from rpython._prelude.intrinsics import (
    PY3,
    as_item,
    check,
    copy_items,
    generic,
    init_items,
    inline,
    is_kind,
    new_list,
    new_string,
    out_of_line,
    per_site,
    rarely,
    scalar,
    set_item,
    to_byte,
    to_char,
    we_are_translated,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

INIT_SIZE = 100
_END = 0x7FFFFFFFFFFFFFFF
_SPACES = " \f\n\r\t\v"


class _Builder(object):
    """The first `used` of `characters` are the string so far. Untranslated there are no others."""

    _mixin_ = True
    EMPTY = None  # type: Any

    def __init__(self, init_size=INIT_SIZE):
        # type: (Any) -> None
        self.used = 0
        self.characters = new_list(max(init_size, 0)) if we_are_translated() else []
        if we_are_translated():
            as_item(self.characters, to_byte(0) if is_kind(self.EMPTY, "bytes") else to_char(0))

    @inline
    def _reserve(self, count):
        # type: (int) -> int
        """Adds characters that the caller must set, and gives the index of the first."""
        at = self.used
        needed = scalar("int_add", at, count)
        if scalar("uint_lt", len(self.characters), needed):
            rarely()
            self._grow(needed)
        self.used = needed
        return at

    @out_of_line
    def _grow(self, needed):
        # type: (int) -> None
        check(needed >= 0, "memory")
        characters = new_list(max(needed, 2 * len(self.characters)))
        copy_items(self.characters, 0, characters, 0, self.used)
        self.characters = characters

    @inline
    @generic
    def append(self, string):
        # type: (Any) -> None
        if not we_are_translated():
            self.characters.extend([string[at : at + 1] for at in range(len(string))])
            self.used = len(self.characters)
        elif is_kind(string, "byte", "char"):
            at = self.used
            if at == len(self.characters):
                rarely()
                self._grow(2 * at or 1)
            set_item(self.characters, at, string)
            self.used = scalar("int_add", at, 1)
        else:
            at = self._reserve(len(string))
            copy_items(string, 0, self.characters, at, len(string))

    @generic
    def append_slice(self, string, start, stop):
        # type: (Any, int, int) -> None
        if we_are_translated():
            check(0 <= start <= stop <= len(string), "index")
            at = self._reserve(stop - start)
            copy_items(string, start, self.characters, at, stop - start)
        else:
            assert 0 <= start <= stop <= len(string)
            self.append(string[start:stop])

    def append_multiple_char(self, character, times):
        # type: (Any, int) -> None
        self.append(character * times)

    def append_charpsize(self, pointer, size):
        # type: (Any, int) -> None
        for at in range(size):
            self.append(pointer[at])

    def getlength(self):
        # type: () -> int
        return self.used

    def build(self):
        # type: () -> Any
        if not we_are_translated():
            return self.EMPTY.join(self.characters)
        string = new_string(self.EMPTY, self.used)
        init_items(self.characters, 0, string, 0, self.used)
        return string


class StringBuilder(_Builder):
    """Builds the dialect's `str`."""

    EMPTY = ""


class UnicodeBuilder(_Builder):
    EMPTY = b"".decode("ascii")


class BytesBuilder(_Builder):
    """Builds `bytes` in both dialects."""

    EMPTY = b""


class ByteListBuilder(_Builder):
    """Builds a list of the characters of `str`."""

    EMPTY = ""

    @per_site
    def build(self):
        # type: () -> Any
        return self.characters[: self.used]


@per_site
def split(string, by=None, maxsplit=-1):
    # type: (Any, Any, int) -> list[Any]
    return string.split(by, maxsplit)


@per_site
def rsplit(string, by=None, maxsplit=-1):
    # type: (Any, Any, int) -> list[Any]
    return string.rsplit(by, maxsplit)


@generic
def replace(string, old, new, maxcount=-1):
    # type: (Any, Any, Any, int) -> Any
    return string.replace(old, new, maxcount)


@generic
def replace_count(string, old, new, maxcount=-1):
    # type: (Any, Any, Any, int) -> tuple[Any, int]
    found = string.count(old)
    return string.replace(old, new, maxcount), found if maxcount < 0 else min(found, maxcount)


@generic
def startswith(string, prefix, start=0, end=_END):
    # type: (Any, Any, int, Any) -> bool
    return string.startswith(prefix, start, end)


@generic
def endswith(string, suffix, start=0, end=_END):
    # type: (Any, Any, int, Any) -> bool
    return string.endswith(suffix, start, end)


@generic
def find(string, needle, start, end):
    # type: (Any, Any, int, int) -> int
    return string.find(needle, start, end)


@generic
def rfind(string, needle, start, end):
    # type: (Any, Any, int, int) -> int
    return string.rfind(needle, start, end)


@generic
def count(string, needle, start, end):
    # type: (Any, Any, int, int) -> int
    return string.count(needle, start, end)


def strip_spaces(string):
    # type: (str) -> str
    return string.strip(_SPACES)


@generic
def assert_str0(string):
    # type: (Any) -> Any
    """The string, which has no zero character."""
    assert string is None or "\0" not in string
    return string


check_str0 = assert_str0


class ParseStringError(Exception):
    def __init__(self, msg):
        # type: (str) -> None
        self.msg = msg


class InvalidBaseError(ParseStringError):
    pass


class ParseStringOverflowError(Exception):
    def __init__(self, parser):
        # type: (NumberStringParser) -> None
        self.parser = parser


class MaxDigitsError(Exception):
    def __init__(self, digits):
        # type: (int) -> None
        self.digits = digits


def _digit_value(character):
    # type: (str) -> int
    """36 if it is a digit in no base."""
    code = ord(character)
    if 48 <= code <= 57:
        return code - 48
    return (code | 32) - 87 if 97 <= code | 32 <= 122 else 36


class NumberStringParser(object):
    """Reads the `sign` and `base` of an integer literal, then gives its digits one by one.

    Base 0 means the one that the literal's prefix names. `fname` goes into the error's message.
    """

    def __init__(
        self,
        s,
        literal,
        base,
        fname,
        allow_underscores=False,
        no_implicit_octal=False,
        start=0,
        end=-1,
        max_str_digits=0,
    ):
        # type: (str, str, int, str, bool, bool, int, Any, int) -> None
        if base != 0 and not 2 <= base <= 36:
            raise InvalidBaseError("%s() base must be >= 2 and <= 36, or 0" % fname)
        self.fname = fname
        self.original_base = base
        self.allow_underscores = allow_underscores
        text = strip_spaces(s if start == 0 and end < 0 else s[start : len(s) if end < 0 else end])
        self.sign = -1 if text.startswith("-") else 1
        if text.startswith("-") or text.startswith("+"):
            text = text[1:] if PY3 else strip_spaces(text[1:])
        announced = 0
        if len(text) > 1 and text[0] == "0":
            letter = text[1].lower()
            announced = 16 if letter == "x" else 8 if letter == "o" else 2 if letter == "b" else 0
        if announced != 0 and (base == 0 or base == announced):
            base = announced
            text = text[2:]
        elif text.startswith("_"):
            self.error()
        elif base == 0 and text.startswith("0"):
            base = 8
            if no_implicit_octal and text.strip("0_"):
                self.error()
        self.base = base or 10
        self.digits = text
        self.position = 0
        if not text or text.endswith("_") or "__" in text:
            self.error()
        if 0 < max_str_digits < len(text) - text.count("_") and self.base & (self.base - 1):
            raise MaxDigitsError(len(text) - text.count("_"))

    def error(self):
        # type: () -> NoReturn
        raise ParseStringError(
            "invalid literal for %s() with base %d" % (self.fname, self.original_base)
        )

    def rewind(self):
        # type: () -> None
        self.position = 0

    def next_digit(self):
        # type: () -> int
        """-1 after the last."""
        if self.position == len(self.digits):
            return -1
        if self.allow_underscores and self.digits[self.position] == "_":
            self.position += 1
        digit = _digit_value(self.digits[self.position])
        if digit >= self.base:
            self.error()
        self.position += 1
        return digit
