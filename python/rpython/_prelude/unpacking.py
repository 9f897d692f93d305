"""Assignment to several targets, the operand of `%`, and `**` in a call."""

from rpython._prelude.intrinsics import (
    PY3,
    check,
    generic,
    generic_on,
    inline,
    out_of_line,
    per_site,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@out_of_line
def _refuse(found, count, or_more):
    # type: (int, int, bool) -> None
    if found > count:
        raise ValueError("too many values to unpack (expected %d)" % count)
    least = "at least " if or_more else ""
    raise ValueError("not enough values to unpack (expected %s%d, got %d)" % (least, count, found))


@inline
def check_count(found, count, or_more):
    # type: (int, int, bool) -> None
    fits = found == count or (or_more and found > count)
    if not PY3:
        check(fits, "unpack")
    elif not fits:
        _refuse(found, count, or_more)


@per_site
def unpacked(iterable, count, or_more):
    # type: (Any, int, bool) -> list[Any]
    items = []  # type: list[Any]
    for value in iterable:
        items.append(value)
        if len(items) > count and not or_more:
            break
    check_count(len(items), count, or_more)
    return items


@generic
def sole_operand(value):
    # type: (Any) -> Any
    """What a `%` format with one field shows of an instance, which may stand for a tuple."""
    if not isinstance(value, tuple):
        return value
    if len(value) == 0:
        raise TypeError("not enough arguments for format string")
    if len(value) > 1:
        raise TypeError("not all arguments converted during string formatting")
    return value[0]


@generic
def check_keywords(keywords, allowed):
    # type: (dict[str, Any], tuple[str, ...]) -> None
    for name in keywords:
        if name not in allowed:
            raise TypeError("the call has an unexpected keyword argument '%s'" % name)


@generic_on(1)
def keyword(keywords, name, *default):
    # type: (dict[str, Any], str, *Any) -> Any
    """The argument that a `**` dict has for one parameter."""
    if name in keywords:
        return keywords[name]
    if len(default) == 0:
        raise TypeError("the call is missing the argument '%s'" % name)
    return default[0]
