"""Cutting strings into parts."""

from rpython._prelude.characters import alike, is_space, part, whole
from rpython._prelude.intrinsics import generic, inline, is_kind, item, native, per_site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@generic
def _separator(string, separator):
    # type: (Any, Any) -> Any
    if len(separator) == 0:
        raise ValueError("empty separator")
    return alike(string, separator)


@per_site
def method_split(string, sep=None, maxsplit=-1):
    # type: (Any, Any, int) -> Any
    """Like the other splits it gives a copy, which is never resized unless the program does so."""
    source = whole(string)
    parts = []  # type: list[Any]
    if sep is None:
        _split_on_space(source, maxsplit, parts)
        return parts[:]
    separator = _separator(source, sep)
    start = 0
    while len(parts) != maxsplit:
        at = native("str_find", source, separator, start, len(source))
        if at < 0:
            break
        parts.append(part(source, start, at - start))
        start = at + len(separator)
    parts.append(part(source, start, len(source) - start))
    return parts[:]


@generic
def _split_on_space(string, maxsplit, parts):
    # type: (Any, int, Any) -> None
    length = len(string)
    start = _skip(string, None)
    while start < length:
        stop = length if len(parts) == maxsplit else start
        while stop < length and not is_space(item(string, stop)):
            stop += 1
        parts.append(part(string, start, stop - start))
        start = stop
        while start < length and is_space(item(string, start)):
            start += 1


@per_site
def method_rsplit(string, sep=None, maxsplit=-1):
    # type: (Any, Any, int) -> Any
    source = whole(string)
    parts = []  # type: list[Any]
    if sep is None:
        _split_on_space(source[::-1], maxsplit, parts)
        for i in range(len(parts)):
            parts[i] = parts[i][::-1]
    else:
        separator = _separator(source, sep)
        stop = len(source)
        while len(parts) != maxsplit:
            at = native("str_rfind", source, separator, 0, stop)
            if at < 0:
                break
            parts.append(part(source, at + len(separator), stop - at - len(separator)))
            stop = at
        parts.append(part(source, 0, stop))
    parts.reverse()
    return parts[:]


@per_site
def method_splitlines(string, keepends=False):
    # type: (Any, bool) -> Any
    source = whole(string)
    length = len(source)
    lines = []
    start = 0
    while start < length:
        stop = native("str_line_end", source, start)
        following = min(stop + 1, length)
        if (
            following < length
            and ord(item(source, stop)) == 13
            and ord(item(source, following)) == 10
        ):
            following += 1
        lines.append(part(source, start, (following if keepends else stop) - start))
        start = following
    return lines[:]


@generic
def method_partition(string, sep):
    # type: (Any, Any) -> Any
    source = whole(string)
    at = source.find(_separator(source, sep))
    if at < 0:
        return source, source[:0], source[:0]
    return source[:at], alike(source, sep), source[at + len(sep) :]


@generic
def method_rpartition(string, sep):
    # type: (Any, Any) -> Any
    source = whole(string)
    at = source.rfind(_separator(source, sep))
    if at < 0:
        return source[:0], source[:0], source
    return source[:at], alike(source, sep), source[at + len(sep) :]


@inline
@generic
def _is_among(character, characters):
    # type: (Any, Any) -> bool
    if characters is None:
        return is_space(character)
    if is_kind(characters, "byte", "char"):
        return ord(character) == ord(characters)
    among = alike(character, characters) if is_kind(characters, "bytearrays") else whole(characters)
    return native("str_find_char", among, ord(character), 0, len(among)) >= 0


@generic
def _skip(string, characters):
    # type: (Any, Any) -> int
    start = 0
    while start < len(string) and _is_among(item(string, start), characters):
        start += 1
    return start


@generic
def _trimmed(string, start, characters):
    # type: (Any, int, Any) -> Any
    stop = len(string)
    while stop > start and _is_among(item(string, stop - 1), characters):
        stop -= 1
    return string if stop - start == len(string) else part(string, start, stop - start)


@generic
def method_strip(string, characters=None):
    # type: (Any, Any) -> Any
    source = whole(string)
    return _trimmed(source, _skip(source, characters), characters)


@generic
def method_lstrip(string, characters=None):
    # type: (Any, Any) -> Any
    source = whole(string)
    return source[_skip(source, characters) :]


@generic
def method_rstrip(string, characters=None):
    # type: (Any, Any) -> Any
    return _trimmed(whole(string), 0, characters)
