"""The string methods that work a character at a time, and that few programs use."""

from rpython._prelude.characters import recast
from rpython._prelude.intrinsics import generic, is_kind, memo, per_site
from rpython.rlib.unicodedata import unicodedb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def casefold(text):
    # type: (str) -> str
    return "".join([unicodedb.folded(ord(character)) for character in text])


@memo
def _numeric_letters():
    # type: () -> str
    """The ideographs that stand for numbers."""
    return "".join(it for it in map(chr, range(0x3400, 0x30000)) if it.isnumeric() and it.isalpha())


def isnumeric(text):
    # type: (str) -> bool
    others = [it for it in text if not unicodedb.isnumeric(ord(it))]
    return len(text) > 0 and all([it in _numeric_letters() for it in others])


def isprintable(text):
    # type: (str) -> bool
    return all([unicodedb.isprintable(ord(it)) for it in text])


@generic
def expandtabs(string, tabsize=8):
    # type: (Any, int) -> Any
    parts, column = [], 0
    for character in recast(u"", string):
        if character == u"\t":
            width = tabsize - column % tabsize if tabsize > 0 else 0
            parts.append(u" " * width)
            column += width
        else:
            parts.append(character)
            column = 0 if character == u"\n" or character == u"\r" else column + 1
    return recast(string, u"".join(parts))


@per_site
def make_str(source, target=None, dropped=None):
    # type: (Any, Any, Any) -> Any
    """`str.maketrans`."""
    if is_kind(source, "dicts"):
        return {key if is_kind(key, "int") else ord(key): source[key] for key in source}
    if len(source) != len(target):
        raise ValueError("the first two maketrans arguments must have equal length")
    table = {ord(old): ord(new) for old, new in zip(source, target)}  # type: dict[int, Any]
    if dropped is not None:
        for character in dropped:
            table[ord(character)] = None
    return table


def make_bytes(source, target):
    # type: (bytes, bytes) -> bytes
    """`bytes.maketrans`."""
    if len(source) != len(target):
        raise ValueError("maketrans arguments must have same length")
    table = bytearray(range(256))
    for old, new in zip(source, target):
        table[old] = new
    return bytes(table)


@generic
def translate(string, table, delete=b""):
    # type: (Any, Any, Any) -> Any
    if is_kind(string, "bytes"):
        dropped = bytearray(delete)
        mapping = bytearray(range(256)) if table is None else bytearray(table)
        if len(mapping) != 256:
            raise ValueError("translation table must be 256 characters long")
        return bytes(bytearray([mapping[it] for it in bytearray(string) if it not in dropped]))
    parts = []
    for character in string:
        found = table[ord(character)] if ord(character) in table else None
        if found is not None:
            parts.append(chr(found) if is_kind(found, "int") else found)
        elif ord(character) not in table:
            parts.append(character)
    return "".join(parts)


def from_hex(text):
    # type: (str) -> bytes
    data, at = bytearray(), 0
    while at < len(text):
        if text[at] in " \t\n\v\f\r":
            at += 1
            continue
        for place in (at, at + 1):
            if place == len(text) or text[place] not in "0123456789abcdefABCDEF":
                message = "non-hexadecimal number found in fromhex() arg at position %d"
                raise ValueError(message % place)
        data.append(int(text[at : at + 2], 16))
        at += 2
    return bytes(data)


@generic
def hex(data, sep=None, bytes_per_sep=1):
    # type: (Any, Any, int) -> str
    separator = "" if sep is None else recast("", sep)
    if sep is not None and (len(separator) != 1 or not separator.isascii()):
        raise ValueError("sep must be ASCII." if len(separator) == 1 else "sep must be length 1.")
    parts = []
    for at, code in enumerate(bytearray(data)):
        # Groups are counted from the end, unless their size is negative.
        counted = len(data) - at if bytes_per_sep > 0 else at
        if at and bytes_per_sep and counted % bytes_per_sep == 0:
            parts.append(separator)
        parts.append("0123456789abcdef"[code >> 4] + "0123456789abcdef"[code & 15])
    return "".join(parts)
