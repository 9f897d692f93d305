"""What the string functions share: they take bytes or text, and a lone character for a string."""

from rpython._prelude.intrinsics import (
    PY3,
    as_item,
    check,
    generic,
    init_items,
    inline,
    is_kind,
    native,
    new_string,
    reject,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EMPTY_BYTES = b""
EMPTY_TEXT = b"".decode("ascii")
# Putting a character among strings is how the compiler is asked to convert it.
_BYTE_STRINGS = [EMPTY_BYTES]
_TEXT_STRINGS = [EMPTY_TEXT]


@inline
@generic
def whole(string):
    # type: (Any) -> Any
    """A string, never a character or None."""
    if is_kind(string, "byte"):
        return as_item(_BYTE_STRINGS, string)
    if is_kind(string, "char"):
        return as_item(_TEXT_STRINGS, string)
    if not is_kind(string, "bytes", "text", "none"):
        reject("a string is needed here")
    check(string is not None, "none")
    return string


@inline
@generic
def alike(like, string):
    # type: (Any, Any) -> Any
    """A whole string of the same type as `like`."""
    if is_kind(like, "byte", "bytes"):
        if is_kind(string, "bytearrays"):
            from rpython._prelude.bytearrays import to_bytes

            return to_bytes(string)
        if is_kind(string, "char", "text"):
            reject("bytes and text cannot be mixed")
    elif is_kind(string, "byte", "bytes"):
        if PY3:
            reject("text and bytes cannot be mixed")
        return string.decode("ascii")
    return whole(string)


@inline
@generic
def recast(like, string):
    # type: (Any, Any) -> Any
    """A string of code points below 256, in the type of `like`."""
    if is_kind(like, "byte", "bytes"):
        if is_kind(string, "char", "text"):
            return native("encode", whole(string), 255, b"replace")
    elif is_kind(string, "byte", "bytes"):
        return native("decode", whole(string), 255, b"strict")
    return whole(string)


@inline
@generic
def part(string, start, count):
    # type: (Any, int, int) -> Any
    """The items from `start` of a whole string, which has that many."""
    result = new_string(string, count)
    init_items(string, start, result, 0, count)
    return result


@inline
@generic
def is_space(character):
    # type: (Any) -> bool
    code = ord(character)
    if code <= 32:
        return code == 32 or 9 <= code <= 13 or (is_kind(character, "char") and code >= 28)
    return is_kind(character, "char") and code > 127 and native("str_isspace", whole(character))
