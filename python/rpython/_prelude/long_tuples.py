"""Tuples whose length is known only at run time. The compiler treats one as a list that never
changes, and converts a tuple of fixed length that meets it."""

from rpython._prelude import sequences
from rpython._prelude.intrinsics import (
    generic,
    init_item,
    init_items,
    is_kind,
    item,
    new_string,
    new_tuple,
    per_site,
    reject,
)
from rpython._prelude.slices import repeated_length, stepped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

op_contains = sequences.op_contains
op_eq = sequences.op_eq
op_lt = sequences.op_lt
op_le = sequences.op_le
method_count = sequences.method_count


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
    if not is_kind(right, "tuple", "long_tuple"):
        reject("only a tuple can be added to a tuple")
    if is_kind(left, "tuple") and len(left) == 0:
        return right
    result = new_tuple(len(left) + len(right))
    for at, value in enumerate(left):
        init_item(result, at, value)
    for at, value in enumerate(right, len(left)):
        init_item(result, at, value)
    return result


@per_site
def op_mul(values, times):
    # type: (Any, int) -> Any
    result = new_tuple(repeated_length(len(values), times))
    for at in range(len(result)):
        init_item(result, at, values[at % len(values)])
    return result


@generic
def method_index(values, value, start=None, stop=None):
    # type: (Any, Any, Any, Any) -> int
    at = sequences.find_in_slice(values, value, start, stop)
    if at < 0:
        raise ValueError("tuple.index(x): x not in tuple")
    return at
