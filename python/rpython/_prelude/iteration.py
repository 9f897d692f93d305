"""The builtins that take or make iterables: `call_NAME` stands for `NAME`."""

from rpython._prelude import reductions, zipping
from rpython._prelude.intrinsics import (
    PY3,
    generic,
    has_method,
    init_item,
    inline,
    is_kind,
    item_kind,
    keyword_only,
    new_list,
    per_site,
    reject,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

call_min = reductions.least
call_max = reductions.greatest
call_sum = reductions.total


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
