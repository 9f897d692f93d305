"""`itertools`. A tuple whose length an argument decides has a varying length."""

from rpython._prelude.check_messages import complaint
from rpython._prelude.intrinsics import generic, is_kind, keyword_only, per_site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator


@generic
def call_chain(*iterables):
    # type: (*Any) -> Iterator[Any]
    if is_kind(iterables, "long_tuple"):
        for value in call_chain_from_iterable(iterables):
            yield value
    elif len(iterables) > 0:
        for value in iterables[0]:
            yield value
        for value in call_chain(*iterables[1:]):
            yield value


@generic
def call_chain_from_iterable(iterables):
    # type: (Any) -> Iterator[Any]
    for iterable in iterables:
        for value in iterable:
            yield value


@generic
def call_count(start=0, step=1):
    # type: (Any, Any) -> Iterator[Any]
    while True:
        yield start
        start += step


@generic
def call_repeat(value, times=None):
    # type: (Any, int | None) -> Iterator[Any]
    done = 0
    while times is None or done < times:
        yield value
        done += 1


@generic
def call_cycle(iterable):
    # type: (Any) -> Iterator[Any]
    values = []
    for value in iterable:
        values.append(value)
        yield value
    while values:
        for value in values:
            yield value


@generic
def call_islice(iterable, *bounds):
    # type: (Any, *Any) -> Iterator[Any]
    start = 0 if len(bounds) == 1 or bounds[0] is None else bounds[0]
    stop = bounds[0] if len(bounds) == 1 else bounds[1]
    step = 1 if len(bounds) < 3 or bounds[2] is None else bounds[2]
    if stop is not None and stop < 0:
        raise ValueError(complaint("__import__('itertools').islice((), -1)"))
    if start < 0:
        raise ValueError(complaint("__import__('itertools').islice((), -1, 0)"))
    if step < 1:
        raise ValueError("Step for islice() must be a positive integer or None.")
    return _sliced(iterable, start, -1 if stop is None else max(start, stop), step)


@generic
def _sliced(iterable, start, count, step):
    # type: (Any, int, int, int) -> Iterator[Any]
    """It takes `count` items, or all if that is negative."""
    index = 0
    if count != 0:
        for value in iterable:
            if index >= start and (index - start) % step == 0:
                yield value
            index += 1
            if index == count:
                return


@keyword_only
@generic
def call_product(repeat=None, *iterables):
    # type: (int | None, *Any) -> Iterator[Any]
    if repeat is None and is_kind(iterables, "tuple"):
        return _product_of_each(_lists_of(iterables))
    if repeat is not None and repeat < 0:
        raise ValueError("repeat argument cannot be negative")
    return _product_of_pools([tuple(it) for it in iterables] * (1 if repeat is None else repeat))


@per_site
def _lists_of(iterables):
    # type: (Any) -> Any
    return () if len(iterables) == 0 else (list(iterables[0]),) + _lists_of(iterables[1:])


@generic
def _product_of_each(iterables):
    # type: (Any) -> Iterator[Any]
    if len(iterables) == 0:
        yield ()
        return
    tails = list(_product_of_each(iterables[1:]))
    for head in iterables[0]:
        for tail in tails:
            yield (head,) + tail


@generic
def _product_of_pools(pools):
    # type: (Any) -> Iterator[Any]
    places = [0] * len(pools)
    while all(pools):
        yield tuple([pools[at][places[at]] for at in range(len(pools))])
        at = len(pools) - 1
        while at >= 0 and places[at] == len(pools[at]) - 1:
            places[at] = 0
            at -= 1
        if at < 0:
            return
        places[at] += 1


def _count(r):
    # type: (int) -> int
    if r < 0:
        raise ValueError("r must be non-negative")
    return r


@generic
def _selections(pool, size, gap):
    # type: (Any, int, int) -> Iterator[Any]
    """Those whose places each lie at least `gap` after the one before."""
    places = [at * gap for at in range(size)]
    while size == 0 or places[-1] < len(pool):
        yield tuple([pool[place] for place in places])
        at = size - 1
        while at >= 0 and places[at] == len(pool) - 1 - (size - 1 - at) * gap:
            at -= 1
        if at < 0:
            return
        places[at] += 1
        for later in range(at + 1, size):
            places[later] = places[later - 1] + gap


@generic
def call_combinations(iterable, r):
    # type: (Any, int) -> Iterator[Any]
    return _selections(list(iterable), _count(r), 1)


@generic
def call_combinations_with_replacement(iterable, r):
    # type: (Any, int) -> Iterator[Any]
    return _selections(list(iterable), _count(r), 0)


@generic
def call_permutations(iterable, r=None):
    # type: (Any, int | None) -> Iterator[Any]
    pool = list(iterable)
    return _arrangements(pool, len(pool) if r is None else _count(r))


@generic
def _arrangements(pool, size):
    # type: (Any, int) -> Iterator[Any]
    places = list(range(len(pool)))
    while size <= len(pool):
        yield tuple([pool[places[at]] for at in range(size)])
        # With the unused places in falling order, the next full permutation has a new start.
        _reverse_from(places, size)
        pivot = len(places) - 2
        while pivot >= 0 and places[pivot] > places[pivot + 1]:
            pivot -= 1
        if pivot < 0:
            return
        larger = len(places) - 1
        while places[larger] < places[pivot]:
            larger -= 1
        places[pivot], places[larger] = places[larger], places[pivot]
        _reverse_from(places, pivot + 1)


def _reverse_from(places, low):
    # type: (list[int], int) -> None
    high = len(places) - 1
    while low < high:
        places[low], places[high] = places[high], places[low]
        low, high = low + 1, high - 1


@generic
def call_pairwise(iterable):
    # type: (Any) -> Iterator[Any]
    values = iter(iterable)
    for previous in values:
        for value in values:
            yield previous, value
            previous = value


@generic
def call_accumulate(iterable, func=None, initial=None):
    # type: (Any, Any, Any) -> Iterator[Any]
    values = iter(iterable) if initial is None else call_chain((initial,), iterable)
    for total in values:
        yield total
        for value in values:
            total = total + value if is_kind(func, "none") else func(total, value)
            yield total


@generic
def call_takewhile(predicate, iterable):
    # type: (Any, Any) -> Iterator[Any]
    for value in iterable:
        if not predicate(value):
            return
        yield value


@generic
def call_dropwhile(predicate, iterable):
    # type: (Any, Any) -> Iterator[Any]
    is_dropping = True
    for value in iterable:
        is_dropping = is_dropping and bool(predicate(value))
        if not is_dropping:
            yield value


@generic
def call_filterfalse(predicate, iterable):
    # type: (Any, Any) -> Iterator[Any]
    for value in iterable:
        if not (value if predicate is None else predicate(value)):
            yield value


@generic
def call_compress(data, selectors):
    # type: (Any, Any) -> Iterator[Any]
    for value, is_selected in zip(data, selectors):
        if is_selected:
            yield value


@generic
def call_starmap(function, iterable):
    # type: (Any, Any) -> Iterator[Any]
    for arguments in iterable:
        yield function(*arguments)


@generic
def call_batched(iterable, n):
    # type: (Any, int) -> Iterator[Any]
    if n < 1:
        raise ValueError("n must be at least one")
    values = iter(iterable)
    while True:
        batch = tuple(call_islice(values, n))
        if not batch:
            return
        yield batch


@generic
def call_groupby(iterable, key=None):
    # type: (Any, Any) -> Iterator[Any]
    """It reads the whole of a group before it yields it."""
    values = iter(iterable)
    for first in values:
        current, group = first if key is None else key(first), [first]
        for value in values:
            following = value if key is None else key(value)
            if following != current:
                yield current, iter(group)
                current, group = following, []
            group.append(value)
        yield current, iter(group)


@keyword_only
@generic
def call_zip_longest(fillvalue=None, *iterables):
    # type: (Any, *Any) -> Iterator[Any]
    from rpython._prelude.zipping import iterators_of

    iterators = iterators_of(iterables)
    while True:
        values, count = _next_or(iterators, fillvalue)
        if count == 0:
            return
        yield values


@per_site
def _next_or(iterators, filler):
    # type: (Any, Any) -> tuple[Any, int]
    """An item from each, and how many had one."""
    if is_kind(iterators, "long_tuple"):
        parts = [_next_or((iterator,), filler) for iterator in iterators]
        return tuple([values[0] for values, _ in parts]), sum([count for _, count in parts])
    if len(iterators) == 0:
        return (), 0
    value, found = filler, 0
    for value in iterators[0]:
        found = 1
        break
    rest, count = _next_or(iterators[1:], filler)
    return (value,) + rest, found + count
