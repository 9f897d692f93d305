"""Finding one string in another."""

from rpython._prelude.characters import alike, whole
from rpython._prelude.intrinsics import PY3, generic, inline, is_kind, item, native, to_byte
from rpython._prelude.slices import bound

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


@inline
@generic
def _start(start, length):
    # type: (Any, int) -> int
    """Unlike a slice's, it may lie past the end, where not even the empty string is found."""
    if start is not None and start > length:
        return length + 1
    return bound(start, length, 0)


@inline
@generic
def _needle(string, needle):
    # type: (Any, Any) -> Any
    """A character or a whole string, of the string's type."""
    if PY3 and is_kind(string, "byte", "bytes") and is_kind(needle, "int"):
        if needle < 0 or needle > 255:
            raise ValueError("byte must be in range(0, 256)")
        return to_byte(needle)
    if is_kind(needle, "byte", "char") and is_kind(needle, "byte") == is_kind(
        string, "byte", "bytes"
    ):
        return needle
    return alike(string, needle)


def _searcher(of_character, of_string):
    # type: (str, str) -> Callable[..., int]
    @generic
    def search(string, needle, start=None, stop=None):
        # type: (Any, Any, Any, Any) -> int
        length = len(string)
        low = _start(start, length)
        high = bound(stop, length, length)
        sought = _needle(string, needle)
        if is_kind(sought, "byte", "char"):
            return native(of_character, whole(string), ord(sought), low, high)
        return native(of_string, whole(string), sought, low, high)

    return search


method_find = _searcher("str_find_char", "str_find")
method_rfind = _searcher("str_rfind_char", "str_rfind")
method_count = _searcher("str_count_char", "str_count")


@generic
def op_contains(string, needle):
    # type: (Any, Any) -> bool
    if not PY3 and is_kind(string, "byte", "bytes") and is_kind(needle, "char"):
        return ord(needle) < 128 and method_find(string, to_byte(ord(needle))) >= 0
    return method_find(string, needle) >= 0


@generic
def _found(string, at):
    # type: (Any, int) -> int
    if at < 0:
        is_binary = PY3 and is_kind(string, "byte", "bytes")
        raise ValueError("subsection not found" if is_binary else "substring not found")
    return at


@generic
def method_index(string, needle, start=None, stop=None):
    # type: (Any, Any, Any, Any) -> int
    return _found(string, method_find(string, needle, start, stop))


@generic
def method_rindex(string, needle, start=None, stop=None):
    # type: (Any, Any, Any, Any) -> int
    return _found(string, method_rfind(string, needle, start, stop))


@inline
@generic
def _has_at(string, needle, at):
    # type: (Any, Any, int) -> bool
    if is_kind(needle, "byte", "char"):
        return item(string, at) == needle
    return native("str_has_at", string, needle, at)


@inline
@generic
def _begins(string, prefix, start, stop):
    # type: (Any, Any, Any, Any) -> bool
    needle = _needle(string, prefix)
    at = _start(start, len(string))
    fits = at + len(needle) <= bound(stop, len(string), len(string))
    return fits and _has_at(whole(string), needle, at)


@inline
@generic
def _ends(string, suffix, start, stop):
    # type: (Any, Any, Any, Any) -> bool
    needle = _needle(string, suffix)
    at = bound(stop, len(string), len(string)) - len(needle)
    return at >= _start(start, len(string)) and _has_at(whole(string), needle, at)


def _with_choices(test):
    # type: (Callable[[Any, Any, Any, Any], bool]) -> Callable[..., bool]
    @generic
    def method(string, affix, start=None, stop=None):
        # type: (Any, Any, Any, Any) -> bool
        if is_kind(affix, "long_tuple"):
            return any([test(string, choice, start, stop) for choice in affix])
        if not is_kind(affix, "tuple"):
            return test(string, affix, start, stop)
        if len(affix) == 0:
            return False
        return test(string, affix[0], start, stop) or method(string, affix[1:], start, stop)

    return method


method_startswith = _with_choices(_begins)
method_endswith = _with_choices(_ends)


@generic
def method_removeprefix(string, prefix):
    # type: (Any, Any) -> Any
    return string[len(prefix) :] if method_startswith(string, prefix) else string


@generic
def method_removesuffix(string, suffix):
    # type: (Any, Any) -> Any
    return string[: len(string) - len(suffix)] if method_endswith(string, suffix) else string


@generic
def method_replace(string, old, new, count=-1):
    # type: (Any, Any, Any, int) -> Any
    return native("str_replace", whole(string), alike(string, old), alike(string, new), count)
