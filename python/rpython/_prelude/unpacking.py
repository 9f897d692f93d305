"""Assignment to several targets, and the operand of `%`."""

from rpython._prelude.intrinsics import PY3, check, generic, inline, out_of_line, per_site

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
