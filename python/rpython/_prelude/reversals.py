"""An iterator over a sequence from its end. It has yet to give the items before `_left`."""

from rpython._prelude.intrinsics import generic, inline, new_record, per_site, scalar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@inline
@per_site
def new(sequence):
    # type: (Any) -> Any
    reversal = new_record("reversals")
    reversal._sequence = sequence
    reversal._left = len(sequence)
    return reversal


@inline
@generic
def op_iter_start(reversal):
    # type: (Any) -> int
    return scalar("int_sub", reversal._left, 1)


@inline
@generic
def op_iter_more(reversal, cursor):
    # type: (Any, int) -> bool
    return 0 <= cursor < len(reversal._sequence)


@inline
@generic
def op_iter_item(reversal, cursor):
    # type: (Any, int) -> Any
    reversal._left = cursor
    return reversal._sequence[cursor]


@inline
@generic
def op_iter_step(reversal, cursor):
    # type: (Any, int) -> int
    return op_iter_start(reversal)


@generic
def method_next(reversal):
    # type: (Any) -> Any
    for value in reversal:
        return value
    raise StopIteration
