"""The builtins that take or make iterables: `call_NAME` stands for `NAME`."""

import sys

from rpython._prelude import numbers, zipping
from rpython._prelude.algorithms import keyed
from rpython._prelude.check_messages import complaint
from rpython._prelude.intrinsics import (
    PY3,
    generic,
    has_method,
    init_item,
    inline,
    is_kind,
    item_kind,
    items_have,
    keyword_only,
    new_list,
    per_site,
    reject,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator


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


call_min = _chooser("min", inline(generic(lambda new, best: new < best)))
call_max = _chooser("max", inline(generic(lambda new, best: new > best)))


@generic
def call_sum(values, start=0):
    # type: (Any, int) -> Any
    if is_kind(values, "list") and is_kind(start, "int") and items_have(values, "__radd__"):
        if len(values) == 0:
            raise TypeError("sum() of no instances needs one as its start")
        return call_sum(values[1:], start + values[0])
    lost = 0.0
    for value in values:
        total = start + value
        if _SUM_IS_COMPENSATED and isinstance(start, float) and isinstance(value, float):
            lost += numbers.lost_in_sum(start, value)
        start = total
    if _SUM_IS_COMPENSATED and isinstance(start, float) and lost and numbers.is_finite(lost):
        return start + lost
    return start


_SUM_IS_COMPENSATED = sys.version_info >= (3, 12)


@generic
def call_any(values):
    # type: (Any) -> bool
    for value in values:
        if value:
            return True
    return False


@generic
def call_all(values):
    # type: (Any) -> bool
    for value in values:
        if not value:
            return False
    return True


@per_site
def call_list(values=()):
    # type: (Any) -> list[Any]
    if is_kind(values, "list"):
        return values[:]
    if is_kind(values, "tuple") and len(values) == 0:
        return []
    if is_kind(values, "ranges", "tuple", "long_tuple", "dicts", "sets", "bytes", "text"):
        items = new_list(len(values))
        at = 0
        for value in values:
            init_item(items, at, value)
            at += 1
        return items
    return [value for value in values]


@inline
@per_site
def call_tuple(values=()):
    # type: (Any) -> Any
    if is_kind(values, "tuple"):
        return values
    if has_method(values, "_asdict"):
        return values._keelback_plain_()
    if not PY3:
        reject("the length of a tuple must be known when the program is built")
    from rpython._prelude.long_tuples import new

    return new(values)


@per_site
def call_dict(pairs=None):
    # type: (Any) -> Any
    from rpython._prelude.dicts import from_pairs

    return from_pairs(pairs)


@per_site
def call_set(keys=None):
    # type: (Any) -> Any
    from rpython._prelude.sets import made_of

    return made_of(keys, False)


@per_site
def call_frozenset(keys=None):
    # type: (Any) -> Any
    from rpython._prelude.sets import made_of

    return made_of(keys, True)


@per_site
def call_sorted(values, key=None, reverse=False):
    # type: (Any, Any, bool) -> list[Any]
    items = call_list(values)
    items.sort(key=key, reverse=reverse)
    return items


@generic
def call_xrange(*bounds):
    # type: (*int) -> Any
    from rpython._prelude.ranges import new

    return new(*bounds)


@per_site
def call_range(*bounds):
    # type: (*int) -> Any
    return call_xrange(*bounds) if PY3 else call_list(call_xrange(*bounds))


@per_site
def call_reversed(sequence):
    # type: (Any) -> Any
    from rpython._prelude import dicts, ranges, reversals

    if is_kind(sequence, "ranges"):
        return reversals.new(sequence) if PY3 else ranges.backwards(sequence)
    if is_kind(sequence, "dicts"):
        return dicts.backwards(sequence)
    if is_kind(sequence, "views"):
        return dicts.backwards(sequence._table, sequence._pick)
    if has_method(sequence, "__reversed__"):
        return sequence.__reversed__()
    return reversals.new(list(sequence) if is_kind(sequence, "class") else sequence)


@generic
def call_enumerate(values, start=0):
    # type: (Any, int) -> Iterator[Any]
    for value in values:
        yield start, value
        start += 1


@generic
def _each(values):
    # type: (Any) -> Iterator[Any]
    for value in values:
        yield value


@generic
def _until(function, sentinel):
    # type: (Any, Any) -> Iterator[Any]
    while True:
        value = function()
        if value == sentinel:
            return
        yield value


@generic
def call_iter(values, *sentinel):
    # type: (Any, *Any) -> Any
    if len(sentinel) > 0:
        return _until(values, sentinel[0])
    if has_method(values, "__iter__"):
        return values.__iter__()
    if is_kind(values, "generator", "reversals") or (not PY3 and is_kind(values, "views")):
        return values
    return _each(values)


@generic
def call_next(iterator, *default):
    # type: (Any, *Any) -> Any
    from rpython._prelude.objects import advance

    if len(default) == 0:
        return advance(iterator)
    try:
        return advance(iterator)
    except StopIteration:
        return default[0]


@generic
def _mapped(function, iterables):
    # type: (Callable[..., Any], Any) -> Iterator[Any]
    if len(iterables) == 1:
        for value in iterables[0]:
            yield function(value)
    else:
        for values in zipping.zipped(iterables):
            yield function(*values)


@generic
def _filtered(function, values):
    # type: (Any, Any) -> Iterator[Any]
    for value in values:
        if bool(value) if is_kind(function, "none") else bool(function(value)):
            yield value


@keyword_only
@per_site
def call_zip(strict=None, *iterables):
    # type: (bool | None, *Any) -> Any
    if strict is not None:
        return zipping.strictly_zipped(iterables, strict)
    if is_kind(iterables, "long_tuple") and item_kind(iterables) == "tuple":
        return zipping.transposed(iterables)
    return zipping.zipped(iterables) if PY3 else call_list(zipping.zipped(iterables))


@per_site
def call_map(function, *iterables):
    # type: (Callable[..., Any], *Any) -> Any
    return _mapped(function, iterables) if PY3 else call_list(_mapped(function, iterables))


@per_site
def call_filter(function, values):
    # type: (Any, Any) -> Any
    return _filtered(function, values) if PY3 else call_list(_filtered(function, values))


@generic
def found_or_nothing(table, key):
    # type: (Any, Any) -> Iterator[Any]
    """What a loop over `table.get(key, ())` takes, though the values are no tuples."""
    if not is_kind(table, "dicts"):
        for value in table.get(key, ()):
            yield value
    elif key in table:
        for value in table[key]:
            yield value
