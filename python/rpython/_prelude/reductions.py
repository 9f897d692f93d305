"""`min`, `max` and `sum`.

Of a generator expression, each is a record to which the compiler appends the items. It keeps only
the `_value` so far. `_prefers` is None in a sum, where `_lost` is what rounding has taken, and
the type of `_instance` tells whether the sum is one, which cannot meet the 0 of an empty sum.
"""

import sys

from rpython._prelude import numbers
from rpython._prelude.algorithms import keyed
from rpython._prelude.check_messages import complaint
from rpython._prelude.intrinsics import (
    generic,
    has_method,
    inline,
    is_kind,
    is_mixed,
    items_have,
    keyword_only,
    new_record,
    per_site,
    settle,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_SUM_IS_COMPENSATED = sys.version_info >= (3, 12)
_NO_INSTANCES = "sum() of no instances needs one as its start"

_is_less = inline(generic(lambda new, best: new < best))
_is_greater = inline(generic(lambda new, best: new > best))


def _chooser(name, prefers):
    # type: (str, Callable[[Any, Any], Any]) -> Callable[..., Any]
    """`min` or `max`. `prefers(new, best)` is false of equal values, so the first of them wins."""

    @inline
    @generic
    def among(best, others):
        # type: (Any, Any) -> Any
        if len(others) == 0:
            return best
        return among(others[0] if prefers(others[0], best) else best, others[1:])

    @keyword_only
    @inline
    @generic
    def choose(key=None, default=(), *values):
        # type: (Any, Any, *Any) -> Any
        if is_kind(values, "long_tuple"):
            if len(values) < 2:
                raise TypeError(name + "(*values) needs at least two values")
            return best_after(key, values[0], values, True)
        if len(values) > 1 and is_kind(key, "none"):
            return among(values[0], values[1:])
        if len(values) > 1:
            return best_after(key, values[0], list(values), True)
        if is_kind(values[0], "generator"):
            for first in values[0]:
                return best_after(key, first, values[0])
        else:
            candidates = values[0] if is_kind(values[0], "list") else list(values[0])
            if len(candidates) > 0:
                return best_after(key, candidates[0], candidates, True)
        if is_kind(default, "tuple") and len(default) == 0:
            raise ValueError(complaint(name + "([])"))
        return default

    @generic
    def best_after(key, best, candidates, skips=False):
        # type: (Any, Any, Any, bool) -> Any
        """With `skips`, the first of the candidates is the best so far."""
        record = keyed(key, best)
        for value in candidates:
            if not skips:
                score = keyed(key, value)
                if prefers(score, record):
                    best, record = value, score
            skips = False
        return best

    return choose


least = _chooser("min", _is_less)
greatest = _chooser("max", _is_greater)


@inline
@generic
def _lost_in(left, right):
    # type: (Any, Any) -> float
    if _SUM_IS_COMPENSATED and isinstance(left, float) and isinstance(right, float):
        return numbers.lost_in_sum(left, right)
    return 0.0


@inline
@generic
def _compensated(value, lost):
    # type: (Any, float) -> Any
    if _SUM_IS_COMPENSATED and isinstance(value, float) and lost and numbers.is_finite(lost):
        return value + lost
    return value


@generic
def total(values, start=0):
    # type: (Any, int) -> Any
    if not (is_kind(values, "list") and is_kind(start, "int")):
        return _add_up(start, values, False)
    if len(values) > 0:
        return _add_up(start + values[0], values, True)
    settle()
    if items_have(values, "__radd__") and not items_have(values, "_keelback_box_"):
        raise TypeError(_NO_INSTANCES)
    return start


@inline
@generic
def _add_up(result, values, skips):
    # type: (Any, Any, bool) -> Any
    """With `skips`, the first of the values is already in the result."""
    lost = 0.0
    for value in values:
        if not skips:
            if _SUM_IS_COMPENSATED:
                lost += _lost_in(result, value)
            result = result + value
        skips = False
    return _compensated(result, lost)


@inline
@per_site
def _new(prefers):
    # type: (Any) -> Any
    reduction = new_record("reductions")
    reduction._prefers = prefers
    reduction._is_empty = True
    reduction._lost = 0.0
    reduction._instance = None
    return reduction


new_min = inline(per_site(lambda: _new(_is_less)))
new_max = inline(per_site(lambda: _new(_is_greater)))
new_sum = inline(per_site(lambda: _new(None)))


@inline
@generic
def method_append(reduction, value):
    # type: (Any, Any) -> None
    if not is_kind(reduction._prefers, "none"):
        if reduction._is_empty or reduction._prefers(value, reduction._value):
            reduction._value = value
    elif reduction._is_empty:
        if has_method(value, "__radd__") and not is_mixed(value):
            reduction._instance = value
        reduction._value = 0 + value
    else:
        if _SUM_IS_COMPENSATED:
            reduction._lost += _lost_in(reduction._value, value)
        reduction._value = reduction._value + value
    reduction._is_empty = False


@inline
@generic
def method_result(reduction):
    # type: (Any) -> Any
    if not reduction._is_empty:
        return _compensated(reduction._value, reduction._lost)
    if reduction._prefers is not None:
        is_min = reduction._prefers is _is_less
        raise ValueError(complaint("min([])") if is_min else complaint("max([])"))
    settle()
    if not is_kind(reduction._instance, "none"):
        raise TypeError(_NO_INSTANCES)
    return 0
