"""Binary search of the first `hi` items of a sorted list."""

from __future__ import absolute_import

import bisect

from rpython._prelude.intrinsics import generic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@generic
def bisect_left(a, x, hi):
    # type: (list[Any], Any, int) -> int
    return bisect.bisect_left(a, x, 0, hi)


@generic
def bisect_right(a, x, hi):
    # type: (list[Any], Any, int) -> int
    return bisect.bisect_right(a, x, 0, hi)
