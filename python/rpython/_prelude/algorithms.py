"""`heapq`, `bisect`, and the everyday parts of `functools`, `itertools` and `typing`.

A heap ends up laid out as Python's does, since programs print their heaps.
"""

from rpython._prelude.intrinsics import generic, inline, is_kind, per_site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator


@generic
def _rise(heap, at, top, value):
    # type: (list[Any], int, int, Any) -> None
    while at > top and value < heap[(at - 1) >> 1]:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = value


@generic
def _settle(heap, top, value):
    # type: (list[Any], int, Any) -> None
    """Puts a value in place of the one at `top`. The gap first sinks to a leaf."""
    at = top
    child = 2 * at + 1
    while child < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    _rise(heap, at, top, value)


@generic
def call_heappush(heap, value):
    # type: (list[Any], Any) -> None
    heap.append(value)
    _rise(heap, len(heap) - 1, 0, value)


@generic
def call_heapreplace(heap, value):
    # type: (list[Any], Any) -> Any
    least = heap[0]
    _settle(heap, 0, value)
    return least


@generic
def call_heappop(heap):
    # type: (list[Any]) -> Any
    if not heap:
        raise IndexError("index out of range")
    value = heap.pop()
    return call_heapreplace(heap, value) if heap else value


@generic
def call_heappushpop(heap, value):
    # type: (list[Any], Any) -> Any
    return call_heapreplace(heap, value) if heap and heap[0] < value else value


@generic
def call_heapify(heap):
    # type: (list[Any]) -> None
    for top in range(len(heap) // 2 - 1, -1, -1):
        _settle(heap, top, heap[top])


@per_site
def call_nsmallest(n, iterable, key=None):
    # type: (int, Any, Any) -> list[Any]
    return sorted(iterable, key=key)[: max(n, 0)]


@per_site
def call_nlargest(n, iterable, key=None):
    # type: (int, Any, Any) -> list[Any]
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]


@inline
@generic
def _keyed(key, value):
    # type: (Any, Any) -> Any
    return value if is_kind(key, "none") else key(value)


def _bisection(passes):
    # type: (Callable[[Any, Any], bool]) -> tuple[Callable[..., int], Callable[..., None]]
    """The search and the insertion, given whether a value goes after another."""

    @generic
    def search(a, x, lo=0, hi=None, key=None):
        # type: (Any, Any, int, int | None, Any) -> int
        if lo < 0:
            raise ValueError("lo must be non-negative")
        high = len(a) if hi is None else hi
        while lo < high:
            middle = (lo + high) >> 1
            if passes(x, _keyed(key, a[middle])):
                lo = middle + 1
            else:
                high = middle
        return lo

    @generic
    def insert(a, x, lo=0, hi=None, key=None):
        # type: (Any, Any, int, int | None, Any) -> None
        a.insert(search(a, _keyed(key, x), lo, hi, key), x)

    return search, insert


call_bisect_left, call_insort_left = _bisection(generic(lambda new, old: old < new))
call_bisect_right, call_insort_right = _bisection(generic(lambda new, old: not new < old))
call_bisect, call_insort = call_bisect_right, call_insort_right


@generic
def call_reduce(function, iterable, *initial):
    # type: (Callable[..., Any], Any, *Any) -> Any
    values = iter(iterable)
    try:
        result = next(values) if len(initial) == 0 else initial[0]
    except StopIteration:
        raise TypeError("reduce() of empty iterable with no initial value")
    for value in values:
        result = function(result, value)
    return result


@inline
@generic
def call_cast(declared, value):
    # type: (Any, Any) -> Any
    return value


@generic
def call_chain(*iterables):
    # type: (*Any) -> Iterator[Any]
    if len(iterables) > 0:
        for value in iterables[0]:
            yield value
        for value in call_chain(*iterables[1:]):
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
    values = list(iterable)
    while values:
        for value in values:
            yield value


@generic
def call_islice(iterable, *bounds):
    # type: (Any, *Any) -> Iterator[Any]
    start = 0 if len(bounds) == 1 or bounds[0] is None else bounds[0]
    stop = bounds[0] if len(bounds) == 1 else bounds[1]
    step = 1 if len(bounds) < 3 or bounds[2] is None else bounds[2]
    index = 0
    if stop is None or stop > 0:
        for value in iterable:
            if index >= start and (index - start) % step == 0:
                yield value
            index += 1
            if stop is not None and index >= stop:
                return


@generic
def call_product(*iterables):
    # type: (*Any) -> Iterator[Any]
    if len(iterables) == 0:
        yield ()
        return
    tails = list(call_product(*iterables[1:]))
    for head in iterables[0]:
        for tail in tails:
            yield (head,) + tail


@generic
def call_pairwise(iterable):
    # type: (Any) -> Iterator[Any]
    values = iter(iterable)
    for previous in values:
        for value in values:
            yield previous, value
            previous = value


@generic
def call_accumulate(iterable, func=None):
    # type: (Any, Any) -> Iterator[Any]
    values = iter(iterable)
    for total in values:
        yield total
        for value in values:
            total = total + value if is_kind(func, "none") else func(total, value)
            yield total
