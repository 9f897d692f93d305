"""Takes items from several iterables in step, for `zip` and `map`."""

from rpython._prelude.intrinsics import generic, is_kind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator


@generic
def iterators_of(iterables):
    # type: (Any) -> Any
    if is_kind(iterables, "long_tuple"):
        return tuple([iter(iterable) for iterable in iterables])
    if len(iterables) == 0:
        return ()
    return (iter(iterables[0]),) + iterators_of(iterables[1:])


@generic
def _next_of_each(iterators):
    # type: (Any) -> Any
    if is_kind(iterators, "long_tuple"):
        return tuple([next(iterator) for iterator in iterators])
    if len(iterators) == 0:
        return ()
    return (next(iterators[0]),) + _next_of_each(iterators[1:])


@generic
def zipped(iterables):
    # type: (Any) -> Iterator[Any]
    if is_kind(iterables, "tuple") and len(iterables) == 2:
        left, right = iterables
        if is_kind(left, "list") and is_kind(right, "list"):
            at = 0
            while at < len(left) and at < len(right):
                yield left[at], right[at]
                at += 1
            return
    iterators = iterators_of(iterables)
    while len(iterators) > 0:
        try:
            values = _next_of_each(iterators)
        except StopIteration:
            return
        yield values


class _Progress(object):
    """Which of the iterables of a strict `zip` have ended, in order."""

    def __init__(self):
        # type: () -> None
        self.ended = []  # type: list[int]


@generic
def _watched(iterable, position, progress):
    # type: (Any, int, _Progress) -> Iterator[Any]
    for value in iterable:
        yield value
    progress.ended.append(position)


@generic
def _watch_each(iterables, first, progress):
    # type: (Any, int, _Progress) -> Any
    if is_kind(iterables, "long_tuple"):
        return tuple([_watched(it, at, progress) for at, it in enumerate(iterables)])
    if len(iterables) == 0:
        return ()
    rest = _watch_each(iterables[1:], first + 1, progress)
    return (_watched(iterables[0], first, progress),) + rest


def _mismatch(position, how):
    # type: (int, str) -> ValueError
    earlier = "argument 1" if position == 1 else "arguments 1-%d" % position
    return ValueError("zip() argument %d is %s than %s" % (position + 1, how, earlier))


@generic
def _check_ended(iterators, position):
    # type: (Any, int) -> None
    if len(iterators) > 0:
        for _ in iterators[0]:
            raise _mismatch(position, "longer")
        _check_ended(iterators[1:], position + 1)


@generic
def strictly_zipped(iterables, is_strict):
    # type: (Any, bool) -> Iterator[Any]
    progress = _Progress()
    iterators = _watch_each(iterables, 0, progress)
    for values in zipped(iterators):
        yield values
    if is_strict and progress.ended:
        if progress.ended[0] > 0:
            raise _mismatch(progress.ended[0], "shorter")
        _check_ended(iterators[1:], 1)


@generic
def transposed(rows):
    # type: (Any) -> Any
    """`zip(*rows)` for rows that are tuples, whose columns may differ in type."""
    if len(rows) == 0:
        raise ValueError("zip(*rows) needs a row, since its columns differ in type")
    return _columns(rows, rows[0])


@generic
def _columns(rows, remaining):
    # type: (Any, Any) -> Any
    if len(remaining) == 0:
        return ()
    column = tuple([row[len(row) - len(remaining)] for row in rows])
    return (column,) + _columns(rows, remaining[1:])
