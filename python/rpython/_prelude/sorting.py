"""A stable merge sort that profits from the order already in its input. It also runs untranslated.

It works through an `order`, whose methods are `lt`, `_get`, `_set`, `_slice` and `_move`.
"""

from rpython._prelude.intrinsics import (
    check,
    copy_items,
    generic,
    inline,
    is_kind,
    per_site,
    scalar,
    we_are_translated,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A run shorter than this is lengthened by insertion.
_MINIMUM_RUN = 24
# A merge that takes this many items in a row from one run searches for how many more to take.
_SERIES = 8


@generic
def sort(order, items, length):
    # type: (Any, list[Any], int) -> None
    """Merges runs in the order of Munro and Wild's powersort."""
    if length < 2:
        return
    start = 0
    stop = _next_run(order, items, 0, length)
    if stop == length:
        return
    # The start of each waiting run, then the depth of the boundary at its end.
    waiting = []  # type: list[int]
    while True:
        following = stop
        depth = 0
        if stop < length:
            following = _next_run(order, items, stop, length)
            depth = _boundary_depth(start + stop, stop + following, length)
        while waiting and waiting[-1] > depth:
            waiting.pop()
            earlier = waiting.pop()
            _merge(order, items, earlier, start, stop)
            start = earlier
        if stop == length:
            return
        waiting.append(start)
        waiting.append(depth)
        start = stop
        stop = following


def _boundary_depth(left, right, length):
    # type: (int, int, int) -> int
    """How many times the list must be halved to part two runs, given twice their midpoints."""
    depth = 1
    while (left >= length) == (right >= length):
        if left >= length:
            left -= length
            right -= length
        left *= 2
        right *= 2
        depth += 1
    return depth


@generic
def _next_run(order, items, start, length):
    # type: (Any, list[Any], int, int) -> int
    stop = start + 1
    if stop == length:
        return stop
    falling = bool(order.lt(order._get(items, stop), order._get(items, start)))
    stop += 1
    while stop < length:
        if bool(order.lt(order._get(items, stop), order._get(items, stop - 1))) != falling:
            break
        stop += 1
    if falling:
        _reverse(order, items, start, stop - 1)
    while stop < length and stop - start < _MINIMUM_RUN:
        value = order._get(items, stop)
        place = _after_equals(order, items, start, stop, value)
        at = stop
        while at > place:
            order._set(items, at, order._get(items, at - 1))
            at -= 1
        order._set(items, place, value)
        stop += 1
    return stop


@generic
def _reverse(order, items, low, high):
    # type: (Any, list[Any], int, int) -> None
    while low < high:
        value = order._get(items, low)
        order._set(items, low, order._get(items, high))
        order._set(items, high, value)
        low += 1
        high -= 1


@generic
def _after_equals(order, items, low, high, value):
    # type: (Any, list[Any], int, int, Any) -> int
    while low < high:
        middle = (low + high) >> 1
        if order.lt(value, order._get(items, middle)):
            high = middle
        else:
            low = middle + 1
    return low


@generic
def _leap(order, items, low, high, value, over_equals):
    # type: (Any, list[Any], int, int, Any, bool) -> int
    """The first place from `low` with no lesser item. It takes few comparisons if that is near."""
    step = 1
    while low < high:
        probe = min(low + step - 1, (low + high) >> 1)
        other = order._get(items, probe)
        if not order.lt(value, other) if over_equals else bool(order.lt(other, value)):
            low = probe + 1
            step = min(2 * step, high)
        else:
            high = probe
    return low


@generic
def _merge(order, items, start, middle, stop):
    # type: (Any, list[Any], int, int, int) -> None
    at = _after_equals(order, items, start, middle, order._get(items, middle))
    if at == middle:
        return
    saved = order._slice(items, at, middle)
    count = middle - at
    taken = 0
    try:
        while taken < count and middle < stop:
            # After a series of items from one side, more are likely.
            left = order._get(saved, taken)
            right = order._get(items, middle)
            series = 0
            if we_are_translated() and is_kind(left, "int", "uint"):
                # Which of two numbers is less is cheaper to compute with than to predict.
                while taken + _SERIES < count and middle + _SERIES < stop:
                    before = middle
                    middle, taken = _merge_few(order, items, middle, saved, taken, at)
                    at += _SERIES
                    if middle == before or middle == before + _SERIES:
                        series = _SERIES if middle > before else -_SERIES
                        break
                left = order._get(saved, taken)
                right = order._get(items, middle)
            while -_SERIES < series < _SERIES:
                if order.lt(right, left):
                    order._set(items, at, right)
                    at += 1
                    middle += 1
                    if middle == stop:
                        return
                    right = order._get(items, middle)
                    series = series + 1 if series > 0 else 1
                else:
                    order._set(items, at, left)
                    at += 1
                    taken += 1
                    if taken == count:
                        return
                    left = order._get(saved, taken)
                    series = series - 1 if series < 0 else -1
            if series > 0:
                moved = _leap(order, items, middle, stop, left, False) - middle
                order._move(items, middle, items, at, moved)
                middle += moved
            else:
                moved = _leap(order, saved, taken, count, right, True) - taken
                order._move(saved, taken, items, at, moved)
                taken += moved
            at += moved
    finally:
        # Even if a comparison raises, the list ends up with all its items.
        order._move(saved, taken, items, at, count - taken)


@inline
@generic
def _merge_few(order, items, middle, saved, taken, at):
    # type: (Any, list[Any], int, Any, int, int) -> tuple[int, int]
    """Takes `_SERIES` items without a branch on their order. Both runs have more than that."""
    for place in range(at, at + _SERIES):
        left = order._get(saved, taken)
        right = order._get(items, middle)
        is_right = bool(order.lt(right, left))
        order._set(items, place, right if is_right else left)
        middle = scalar("int_add", middle, int(is_right))
        taken = scalar("int_add", taken, 1 - int(is_right))
    return middle, taken


@generic
def move_items(source, start, target, at, count):
    # type: (list[Any], int, list[Any], int, int) -> None
    if we_are_translated():
        check(start + count <= len(source) and at + count <= len(target), "index")
        copy_items(source, start, target, at, count)
    else:
        target[at : at + count] = source[start : start + count]


class _ListAccess(object):
    _mixin_ = True
    _move = staticmethod(move_items)

    @inline
    @generic
    def _get(self, items, index):
        # type: (list[Any], int) -> Any
        return items[index]

    @inline
    @generic
    def _set(self, items, index, value):
        # type: (list[Any], int, Any) -> None
        items[index] = value

    @generic
    def _slice(self, items, start, stop):
        # type: (list[Any], int, int) -> Any
        return items[start:stop]


class _ByValue(_ListAccess):
    @inline
    @generic
    def lt(self, left, right):
        # type: (Any, Any) -> bool
        return left < right


class _ByKey(_ListAccess):
    @inline
    @generic
    def lt(self, left, right):
        # type: (Any, Any) -> bool
        return left[0] < right[0]


_BY_VALUE = _ByValue()
_BY_KEY = _ByKey()


@per_site
def sort_list(items, key, reverse):
    # type: (list[Any], Any, bool) -> None
    if is_kind(key, "none"):
        _sort_either_way(_BY_VALUE, items, reverse)
        return
    pairs = [(key(value), value) for value in items]
    _sort_either_way(_BY_KEY, pairs, reverse)
    for at in range(len(pairs)):
        items[at] = pairs[at][1]


@generic
def _sort_either_way(order, items, reverse):
    # type: (Any, list[Any], bool) -> None
    # Reversing on both sides keeps equal items in their order.
    if reverse:
        items.reverse()
    sort(order, items, len(items))
    if reverse:
        items.reverse()
