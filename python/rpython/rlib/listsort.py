"""Stable sorting. Each class sorts one type of list, so a program makes one for each type."""

from rpython._prelude import sorting
from rpython._prelude.intrinsics import inline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


def make_timsort_class(getitem=None, setitem=None, length=None, getitem_slice=None, lt=None):
    # type: (Callable[..., Any] | None, Callable[..., None] | None, Callable[..., int] | None, Callable[..., Any] | None, Callable[..., Any] | None) -> Any
    """A class like `TimSort`. The functions let it sort what is not a list, or by another order."""

    class TimSort(object):
        """`TimSort(items).sort()` sorts in place, by the method `lt`."""

        def __init__(self, list, listlength=None):
            # type: (Any, int | None) -> None
            self.list = list
            if listlength is None:
                self.listlength = len(list) if length is None else length(list)
            else:
                self.listlength = listlength

        def sort(self):
            # type: () -> None
            sorting.sort(self, self.list, self.listlength)

        def lt(self, left, right):
            # type: (Any, Any) -> bool
            return left < right if lt is None else lt(left, right)

        def le(self, left, right):
            # type: (Any, Any) -> bool
            return not self.lt(right, left)

        @inline
        def _get(self, items, index):
            # type: (Any, int) -> Any
            return items[index] if getitem is None else getitem(items, index)

        @inline
        def _set(self, items, index, value):
            # type: (Any, int, Any) -> None
            if setitem is None:
                items[index] = value
            else:
                setitem(items, index, value)

        def _slice(self, items, start, stop):
            # type: (Any, int, int) -> Any
            return items[start:stop] if getitem_slice is None else getitem_slice(items, start, stop)

        def _move(self, source, start, target, at, count):
            # type: (Any, int, Any, int, int) -> None
            if getitem is None and setitem is None and getitem_slice is None:
                sorting.move_items(source, start, target, at, count)
            else:
                for offset in range(count):
                    self._set(target, at + offset, self._get(source, start + offset))

    return TimSort


TimSort = make_timsort_class()
