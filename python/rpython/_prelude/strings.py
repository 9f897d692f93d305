"""Bytes, text and their single characters."""

from rpython._prelude import searching, splitting
from rpython._prelude.characters import alike, is_space, part, recast, whole
from rpython._prelude.intrinsics import (
    PY3,
    fill_items,
    generic,
    generic_on,
    init_item,
    init_items,
    inline,
    is_kind,
    item,
    jit_hint,
    keywords_of,
    native,
    new_string,
    reject,
    scalar,
    to_byte,
    to_char,
)
from rpython._prelude.slices import bound, distance, repeated_length, stepped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

op_contains = searching.op_contains
method_find = searching.method_find
method_rfind = searching.method_rfind
method_index = searching.method_index
method_rindex = searching.method_rindex
method_count = searching.method_count
method_startswith = searching.method_startswith
method_endswith = searching.method_endswith
method_removeprefix = searching.method_removeprefix
method_removesuffix = searching.method_removesuffix
method_replace = searching.method_replace
method_split = splitting.method_split
method_rsplit = splitting.method_rsplit
method_splitlines = splitting.method_splitlines
method_partition = splitting.method_partition
method_rpartition = splitting.method_rpartition
method_strip = splitting.method_strip
method_lstrip = splitting.method_lstrip
method_rstrip = splitting.method_rstrip


@inline
@generic
def op_eq(left, right):
    # type: (Any, Any) -> bool
    if is_kind(right, "bytearrays"):
        return right == left
    if not is_kind(right, "byte", "bytes", "char", "text"):
        return False
    if left is None or right is None:
        return left is None and right is None
    if is_kind(left, "byte", "bytes") != is_kind(right, "byte", "bytes"):
        return not PY3 and _equal_in_ascii(whole(left), whole(right))
    if is_kind(right, "byte", "char"):
        return len(left) == 1 and _first(left) == right
    if is_kind(left, "byte", "char"):
        return len(right) == 1 and _first(right) == left
    # A trace that guarded on identity would fail for each equal copy.
    if not jit_hint("we_are_jitted") and left is right:
        return True
    return len(left) == len(right) and native("str_eq", left, right)


@inline
@generic
def _first(string):
    # type: (Any) -> Any
    return string if is_kind(string, "byte", "char") else item(string, 0)


@generic
def _equal_in_ascii(left, right):
    # type: (Any, Any) -> bool
    return recast(right, left) == right and method_isascii(left) and method_isascii(right)


@generic
def op_lt(left, right):
    # type: (Any, Any) -> bool
    return native("str_compare", whole(left), alike(left, right)) < 0


@generic
def op_le(left, right):
    # type: (Any, Any) -> bool
    return native("str_compare", whole(left), alike(left, right)) <= 0


@inline
@generic
def _put(result, at, string):
    # type: (Any, int, Any) -> None
    if is_kind(string, "byte", "char"):
        init_item(result, at, string)
    else:
        init_items(string, 0, result, at, len(string))


@generic
def op_add(left, right):
    # type: (Any, Any) -> Any
    if is_kind(right, "bytearrays") and not PY3:
        return bytearray(left) + right
    if is_kind(left, "byte", "bytes") and is_kind(right, "char", "text") and not PY3:
        return op_add(alike(right, left), right)
    if is_kind(left, "byte", "bytes") and is_kind(right, "byte"):
        return _add(left, right)
    if is_kind(left, "char", "text") and is_kind(right, "char"):
        return _add(left, right)
    return _add(left, alike(left, right))


@inline
@generic
def _add(left, right):
    # type: (Any, Any) -> Any
    result = new_string(left, scalar("int_add", len(left), len(right)))
    _put(result, 0, left)
    _put(result, len(left), right)
    return result


@generic
def concat(*parts):
    # type: (*Any) -> Any
    if len(parts) == 1:
        return parts[0]
    if len(parts) == 2:
        return op_add(parts[0], parts[1])
    result = new_string(parts[0], _total_length(parts))
    _put_all(result, 0, parts)
    return result


@inline
@generic
def _total_length(parts):
    # type: (Any) -> int
    if len(parts) == 0:
        return 0
    return scalar("int_add", len(parts[0]), _total_length(parts[1:]))


@inline
@generic
def _put_all(result, at, parts):
    # type: (Any, int, Any) -> None
    if len(parts) > 0:
        _put(result, at, parts[0])
        _put_all(result, scalar("int_add", at, len(parts[0])), parts[1:])


@generic
def op_mul(string, times):
    # type: (Any, int) -> Any
    total = repeated_length(len(string), times)
    result = new_string(string, total)
    if len(string) == 1:
        fill_items(result, 0, total, _first(string))
    elif total > 0:
        _tile(result, whole(string))
    return result


@generic
def _tile(result, string):
    # type: (Any, Any) -> None
    done = len(string)
    init_items(string, 0, result, 0, done)
    while done < len(result):
        count = min(done, len(result) - done)
        init_items(result, 0, result, done, count)
        done += count


@generic_on(0)
def op_mod(string, values):
    # type: (Any, Any) -> None
    """A format that only inference knows to be constant is a plain constant in this copy."""
    return string % values


@generic
def op_getslice(string, start, stop, step):
    # type: (Any, Any, Any, Any) -> Any
    source = whole(string)
    length = len(source)
    if step is None:
        first = bound(start, length, 0)
        count = distance(first, bound(stop, length, length))
        return part(source, first, count)
    first, count = stepped(start, stop, step, length)
    result = new_string(source, count)
    for i in range(count):
        init_item(result, i, item(source, first + i * step))
    return result


@generic
def method_join(separator, parts):
    # type: (Any, Any) -> Any
    if not is_kind(parts, "list"):
        return method_join(separator, list(parts))
    if len(parts) == 0:
        return new_string(separator, 0)
    return _join_like(item(parts, 0), whole(separator), parts)


@generic
def _join_like(first, separator, parts):
    # type: (Any, Any, Any) -> Any
    """Taking an item makes this a new copy when inference widens the items' type."""
    if is_kind(first, "byte" if is_kind(separator, "bytes") else "char") and len(separator) == 0:
        result = new_string(first, len(parts))
        init_items(parts, 0, result, 0, len(parts))
        return result
    return _join(separator, parts)


@generic
def _join(separator, parts):
    # type: (Any, Any) -> Any
    total = repeated_length(len(separator), len(parts) - 1)
    for string in parts:
        total = scalar("int_add", total, len(string))
    result = new_string(separator, total)
    at = 0
    for i in range(len(parts)):
        if i > 0 and len(separator) > 0:
            if len(separator) == 1:
                init_item(result, at, item(separator, 0))
            else:
                _put(result, at, separator)
            at = scalar("int_add", at, len(separator))
        string = alike(separator, item(parts, i))
        _put(result, at, string)
        at = scalar("int_add", at, len(string))
    return result


@inline
def _is_between(code, low, high):
    # type: (int, int, int) -> bool
    return scalar("uint_le", scalar("int_sub", code, low), scalar("int_sub", high, low))


def _predicate(name, holds_in_ascii):
    # type: (str, Callable[[int], bool]) -> Callable[[Any], bool]
    @generic
    def holds(string):
        # type: (Any) -> bool
        if is_kind(string, "byte") or (is_kind(string, "char") and ord(string) < 128):
            return holds_in_ascii(ord(string))
        return native(name, whole(string))

    return holds


def _is_digit(code):
    # type: (int) -> bool
    return _is_between(code, 48, 57)


def _is_upper(code):
    # type: (int) -> bool
    return _is_between(code, 65, 90)


def _is_lower(code):
    # type: (int) -> bool
    return _is_between(code, 97, 122)


def _is_letter(code):
    # type: (int) -> bool
    return _is_lower(code | 32)


def _is_letter_or_digit(code):
    # type: (int) -> bool
    return _is_letter(code) or _is_digit(code)


method_isdigit = _predicate("str_isdigit", _is_digit)
method_isdecimal = _predicate("str_isdecimal", _is_digit)
method_isupper = _predicate("str_isupper", _is_upper)
method_islower = _predicate("str_islower", _is_lower)
method_isalpha = _predicate("str_isalpha", _is_letter)
method_isalnum = _predicate("str_isalnum", _is_letter_or_digit)
method_istitle = _predicate("str_istitle", _is_upper)


@generic
def method_isspace(string):
    # type: (Any) -> bool
    return is_space(string) if is_kind(string, "byte", "char") else native("str_isspace", string)


def _of_whole(name):
    # type: (str) -> Callable[[Any], Any]
    return generic(lambda string: native(name, whole(string)))


method_isascii = _of_whole("str_isascii")
method_isidentifier = _of_whole("text_isidentifier")
method_capitalize = _of_whole("str_capitalize")
method_title = _of_whole("str_title")
method_swapcase = _of_whole("str_swapcase")


@generic
def method_upper(string):
    # type: (Any) -> Any
    if is_kind(string, "byte"):
        return to_byte(ord(string) - 32) if _is_lower(ord(string)) else string
    return native("str_upper", whole(string))


@generic
def method_lower(string):
    # type: (Any) -> Any
    if is_kind(string, "byte"):
        return to_byte(ord(string) + 32) if _is_upper(ord(string)) else string
    return native("str_lower", whole(string))


@generic
def _padded(string, before, after, fill):
    # type: (Any, int, int, Any) -> Any
    if fill is None:
        padding = to_byte(32) if is_kind(string, "byte", "bytes") else to_char(32)
        return concat(padding * before, string, padding * after)
    if len(fill) != 1:
        raise TypeError("The fill character must be exactly one character long")
    return concat(alike(string, fill) * before, string, alike(string, fill) * after)


@generic
def method_ljust(string, width, fill=None):
    # type: (Any, int, Any) -> Any
    return _padded(string, 0, width - len(string), fill)


@generic
def method_rjust(string, width, fill=None):
    # type: (Any, int, Any) -> Any
    return _padded(string, width - len(string), 0, fill)


@generic
def method_center(string, width, fill=None):
    # type: (Any, int, Any) -> Any
    margin = max(width - len(string), 0)
    before = margin // 2 + (margin & width & 1)
    return _padded(string, before, margin - before, fill)


@generic
def method_zfill(string, width):
    # type: (Any, int) -> Any
    signed = len(string) > 0 and (ord(_first(string)) == 43 or ord(_first(string)) == 45)
    at = 1 if signed else 0
    return concat(string[:at], recast(string, "0") * (width - len(string)), string[at:])


@generic
def method_encode(string, encoding="utf-8" if PY3 else "ascii", errors="strict"):
    # type: (Any, str, str) -> bytes
    from rpython._prelude.codecs import encode

    return encode(alike(to_char(0), string), whole(encoding), whole(errors))


@generic
def method_decode(string, encoding="utf-8" if PY3 else "ascii", errors="strict"):
    # type: (Any, str, str) -> Any
    from rpython._prelude.codecs import decode

    return decode(alike(to_byte(0), string), whole(encoding), whole(errors))


@generic
def method_format(template, *values, **named):
    # type: (Any, *Any, **Any) -> str
    from rpython._prelude import templates

    if not PY3:
        reject("the format must be a constant")
    return templates.filled(whole(template), values, *keywords_of(**named))


def _rare_method(name):
    # type: (str) -> Callable[..., Any]
    @generic
    def method(string, *arguments, **keywords):
        # type: (Any, *Any, **Any) -> Any
        from rpython._prelude import translating

        return getattr(translating, name)(whole(string), *arguments, **keywords)

    return method


_RARE_METHODS = "casefold expandtabs hex isnumeric isprintable translate"
globals().update(("method_" + name, _rare_method(name)) for name in _RARE_METHODS.split())
