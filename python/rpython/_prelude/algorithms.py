"""`heapq`, `bisect` and `typing.cast`.

A heap ends up laid out as Python's does, since programs print their heaps.
"""

from rpython._prelude.intrinsics import generic, inline, is_kind, keyword_only, per_site
from rpython._prelude.zipping import iterators_of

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
    if not heap:
        raise IndexError("index out of range")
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
def keyed(key, value):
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
        high = len(a) if hi is None or hi == -1 else hi
        while lo < high:
            middle = (lo + high) >> 1
            if passes(x, keyed(key, a[middle])):
                lo = middle + 1
            else:
                high = middle
        return lo

    @generic
    def insert(a, x, lo=0, hi=None, key=None):
        # type: (Any, Any, int, int | None, Any) -> None
        a.insert(search(a, keyed(key, x), lo, hi, key), x)

    return search, insert


call_bisect_left, call_insort_left = _bisection(generic(lambda new, old: old < new))
call_bisect_right, call_insort_right = _bisection(generic(lambda new, old: not new < old))
call_bisect, call_insort = call_bisect_right, call_insort_right


@keyword_only
@generic
def call_merge(key=None, reverse=False, *iterables):
    # type: (Any, bool, *Any) -> Iterator[Any]
    heads = []
    for source in iterators_of(iterables):
        for value in source:
            heads.append((keyed(key, value), value, source))
            break
    while heads:
        best = 0
        for at in range(1, len(heads)):
            if heads[best][0] < heads[at][0] if reverse else heads[at][0] < heads[best][0]:
                best = at
        _, value, source = heads[best]
        yield value
        for value in source:
            heads[best] = keyed(key, value), value, source
            break
        else:
            del heads[best]


# What a call of a `NewType` calls.
call__idfunc = inline(generic(lambda value: value))


@inline
@generic
def call_cast(declared, value):
    # type: (Any, Any) -> Any
    return value

