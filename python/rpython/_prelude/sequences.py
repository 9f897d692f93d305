"""Searching and comparing lists, and tuples of varying length."""

from rpython._prelude.hashing import same
from rpython._prelude.intrinsics import generic, is_kind, item, reject
from rpython._prelude.slices import bound

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@generic
def find(items, value, at, stop):
    # type: (Any, Any, int, int) -> int
    # A comparison can run the program's code, which may shorten the list.
    while at < stop and at < len(items):
        if same(item(items, at), value):
            return at
        at += 1
    return -1


@generic
def find_in_slice(items, value, start, stop):
    # type: (Any, Any, Any, Any) -> int
    return find(items, value, bound(start, len(items), 0), bound(stop, len(items), len(items)))


@generic
def op_contains(items, value):
    # type: (Any, Any) -> bool
    return find(items, value, 0, len(items)) >= 0


@generic
def method_count(items, value):
    # type: (Any, Any) -> int
    count = 0
    for other in items:
        if same(other, value):
            count += 1
    return count


@generic
def _common_prefix(items, others):
    # type: (Any, Any) -> int
    if is_kind(items, "list") != is_kind(others, "list"):
        reject("a list can be ordered only with a list, and a tuple with a tuple")
    if is_kind(others, "tuple"):
        return _matching_from(items, 0, others)
    at = 0
    while at < len(items) and at < len(others) and same(item(items, at), item(others, at)):
        at += 1
    return at


@generic
def _matching_from(items, at, others):
    # type: (Any, int, Any) -> int
    """The others are a tuple of fixed length, with a type for each place."""
    if len(others) > 0 and at < len(items) and same(item(items, at), others[0]):
        return _matching_from(items, at + 1, others[1:])
    return at


@generic
def op_eq(items, others):
    # type: (Any, Any) -> bool
    if not is_kind(others, "list", "tuple", "long_tuple"):
        return False
    if items is None or others is None:
        return items is None and others is None
    if is_kind(items, "list") != is_kind(others, "list"):
        return False
    return len(items) == len(others) and _common_prefix(items, others) == len(items)


@generic
def op_lt(items, others):
    # type: (Any, Any) -> bool
    at = _common_prefix(items, others)
    if at < len(items) and at < len(others):
        return items[at] < others[at]
    return len(items) < len(others)


@generic
def op_le(items, others):
    # type: (Any, Any) -> bool
    at = _common_prefix(items, others)
    if at < len(items) and at < len(others):
        return items[at] <= others[at]
    return len(items) <= len(others)
