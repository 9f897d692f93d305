"""Tuples whose length is known only at run time. The compiler treats one as a list that never
changes, and converts a tuple of fixed length that meets it."""

from rpython._prelude import lists
from rpython._prelude.intrinsics import (
    generic,
    init_item,
    init_items,
    is_kind,
    item,
    new_string,
    new_tuple,
    per_site,
)
from rpython._prelude.slices import repeated_length, stepped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

op_contains = lists.op_contains
method_count = lists.method_count


@per_site
def new(values):
    # type: (Any) -> Any
    if is_kind(values, "long_tuple"):
        return values
    items = values if is_kind(values, "list") else list(values)
    result = new_tuple(len(items))
    init_items(items, 0, result, 0, len(items))
    return result


@generic
def op_getslice(values, start, stop, step):
    # type: (Any, Any, Any, Any) -> Any
    stride = 1 if step is None else step
    first, count = stepped(start, stop, stride, len(values))
    result = new_string(values, count)
    for at in range(count):
        init_item(result, at, item(values, first + at * stride))
    return result


@per_site
def op_add(left, right):
    # type: (Any, Any) -> Any
    if is_kind(left, "tuple") and len(left) == 0:
        return right
    result = new_tuple(len(left) + len(right))
    for at, value in enumerate(left):
        init_item(result, at, value)
    for at, value in enumerate(_tuple_only(right), len(left)):
        init_item(result, at, value)
    return result


@generic
def _tuple_only(value):
    # type: (Any) -> Any
    from rpython._prelude.intrinsics import reject

    if not is_kind(value, "tuple", "long_tuple"):
        reject("only a tuple can be added to a tuple")
    return value


@per_site
def op_mul(values, times):
    # type: (Any, int) -> Any
    result = new_tuple(repeated_length(len(values), times))
    for at in range(len(result)):
        init_item(result, at, values[at % len(values)])
    return result


@generic
def _common_prefix(values, others):
    # type: (Any, Any) -> int
    """The others may have a fixed length, and a type for each place."""
    if is_kind(others, "tuple"):
        return _matching_from(values, 0, others)
    at = 0
    while at < len(values) and at < len(others) and values[at] == others[at]:
        at += 1
    return at


@generic
def _matching_from(values, at, others):
    # type: (Any, int, Any) -> int
    if len(others) > 0 and at < len(values) and values[at] == others[0]:
        return _matching_from(values, at + 1, others[1:])
    return at


@generic
def op_eq(values, others):
    # type: (Any, Any) -> bool
    if not is_kind(others, "tuple", "long_tuple"):
        return False
    if values is None or others is None:
        return values is None and others is None
    return len(values) == len(others) and _common_prefix(values, others) == len(values)


@generic
def op_lt(values, others):
    # type: (Any, Any) -> bool
    at = _common_prefix(values, others)
    if at < len(values) and at < len(others):
        return values[at] < others[at]
    return len(values) < len(others)


@generic
def op_le(values, others):
    # type: (Any, Any) -> bool
    at = _common_prefix(values, others)
    if at < len(values) and at < len(others):
        return values[at] <= others[at]
    return len(values) <= len(others)


@generic
def method_index(values, value):
    # type: (Any, Any) -> int
    for at, other in enumerate(values):
        if other == value:
            return at
    raise ValueError("tuple.index(x): x not in tuple")
