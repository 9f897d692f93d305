"""Loops that are expanded when the program is built."""

from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable, Iterator

_MOST_ITEMS = 2000000


class SpecTag(object):
    """A constant whose only property is its identity."""

    def _freeze_(self):
        # type: () -> bool
        return True


class unrolling_iterable(object):
    """A `for` over it has one copy of its body for each item, in which the item is a constant."""

    def __init__(self, iterable):
        # type: (Iterable[Any]) -> None
        self._keelback_unrolled_ = list(islice(iterable, _MOST_ITEMS + 1))
        if len(self._keelback_unrolled_) > _MOST_ITEMS:
            raise ValueError("a loop cannot be unrolled more than %d times" % _MOST_ITEMS)

    def __iter__(self):
        # type: () -> Iterator[Any]
        return iter(self._keelback_unrolled_)


# The original needs this to keep a counter constant in an unrolled loop. Here any integer stays so.
unrolling_zero = 0
