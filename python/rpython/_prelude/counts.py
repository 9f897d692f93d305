"""An `itertools.count` that was made while importing, as a source of numbers is."""

from ast import literal_eval

from rpython._prelude.intrinsics import generic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def prebuilt(count):
    # type: (Any) -> dict[str, object]
    start, _, step = repr(count)[len("count(") : -1].partition(",")
    return {"_next": literal_eval(start), "_step": literal_eval(step.strip() or "1")}


@generic
def op_iter_item(count, cursor):
    # type: (Any, int) -> Any
    number = count._next
    count._next = number + count._step
    return number


op_iter_start = generic(lambda count: 0)
op_iter_more = generic(lambda count, cursor: True)
op_iter_step = generic(lambda count, cursor: cursor)
