"""Tuples. Each function recurses over the items, since they may differ in type."""

from rpython._prelude.hashing import same
from rpython._prelude.intrinsics import PY3, generic, has_method, inline, is_kind, per_site, reject
from rpython._prelude.slices import checked_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@generic
def op_eq(left, right):
    # type: (Any, Any) -> bool
    if is_kind(right, "long_tuple"):
        return right == left
    if not is_kind(right, "tuple"):
        return False
    if left is None or right is None:
        return left is None and right is None
    return len(left) == len(right) and _equal(left, right)


@inline
@generic
def _equal(left, right):
    # type: (Any, Any) -> bool
    if len(left) == 0:
        return True
    return same(left[0], right[0]) and _equal(left[1:], right[1:])


@generic
def op_lt(left, right):
    # type: (Any, Any) -> bool
    if is_kind(right, "long_tuple"):
        return not right <= left
    if len(left) == 0 or len(right) == 0:
        return len(left) < len(right)
    if same(left[0], right[0]):
        return op_lt(left[1:], right[1:])
    return _ordered(left[0], right[0], "<") < right[0]


@generic
def op_le(left, right):
    # type: (Any, Any) -> bool
    if is_kind(right, "long_tuple"):
        return not right < left
    if len(left) == 0 or len(right) == 0:
        return len(left) <= len(right)
    if same(left[0], right[0]):
        return op_le(left[1:], right[1:])
    return _ordered(left[0], right[0], "<=") <= right[0]


@inline
@generic
def _ordered(left, right, symbol):
    # type: (Any, Any, str) -> Any
    """Items that have no order are fine in a heap, as long as earlier ones always decide."""
    has_order = not is_kind(left, "none", "dicts", "class", "constant", "method", "generator")
    if is_kind(left, "instance"):
        has_order = (
            has_method(left, "__lt__")
            or has_method(left, "__gt__")
            or has_method(left, "_keelback_plain_")
        )
    if PY3 and not has_order:
        names = (symbol, _type_name(left), _type_name(right))
        raise TypeError("'%s' not supported between instances of '%s' and '%s'" % names)
    return left


@generic
def _type_name(value):
    # type: (Any) -> str
    return type(value).__name__ if is_kind(value, "none", "dicts", "instance") else "function"


@inline
@generic
def op_contains(values, value):
    # type: (Any, Any) -> bool
    if len(values) == 0:
        return False
    return same(values[0], value) or op_contains(values[1:], value)


@generic
def op_getitem(values, index):
    # type: (Any, int) -> Any
    return _pick(values, checked_index(index, len(values)))


@inline
@generic
def _pick(values, at):
    # type: (Any, int) -> Any
    if len(values) == 1 or at == 0:
        return values[0]
    return _pick(values[1:], at - 1)


@generic
def method_index(values, value):
    # type: (Any, Any) -> int
    if len(values) == 0:
        raise ValueError("tuple.index(x): x not in tuple")
    return 0 if same(values[0], value) else 1 + method_index(values[1:], value)


@generic
def method_count(values, value):
    # type: (Any, Any) -> int
    if len(values) == 0:
        return 0
    return int(same(values[0], value)) + method_count(values[1:], value)


def _of_varying_length(name):
    # type: (str) -> Any
    """An operator whose result has a length that is known only at run time."""

    @per_site
    def operate(values, *operands):
        # type: (Any, *Any) -> Any
        from rpython._prelude import long_tuples

        if not PY3:
            reject("the length of a tuple must be known when the program is built")
        source = long_tuples.new(values) if name == "op_getslice" else values
        return getattr(long_tuples, name)(source, *operands)

    return operate


op_add = _of_varying_length("op_add")
op_mul = _of_varying_length("op_mul")
op_getslice = _of_varying_length("op_getslice")
