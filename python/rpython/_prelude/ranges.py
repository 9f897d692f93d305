"""A range as a value: Python 3's `range` and Python 2's `xrange`."""

from rpython._prelude import slices
from rpython._prelude.intrinsics import generic, inline, is_kind, new_record, scalar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def prebuilt(numbers):
    # type: (Any) -> dict[str, object]
    start = numbers[0] if numbers else 0
    step = numbers[1] - start if len(numbers) > 1 else 1
    return {"_start": start, "_step": step, "_length": len(numbers)}


@inline
def _make(start, step, length):
    # type: (int, int, int) -> Any
    numbers = new_record("ranges")
    numbers._start = start
    numbers._step = step
    numbers._length = length
    return numbers


@generic
def new(first, stop=None, step=1):
    # type: (int, int | None, int) -> Any
    if stop is None:
        return _make(0, 1, first if first > 0 else 0)
    if step == 0:
        raise ValueError("the step of a range must not be zero")
    return _make(first, step, slices.steps(first, stop, step))


@generic
def backwards(numbers):
    # type: (Any) -> Any
    return _make(op_iter_item(numbers, numbers._length - 1), -numbers._step, numbers._length)


@generic
def op_len(numbers):
    # type: (Any) -> int
    return numbers._length


@generic
def op_getitem(numbers, index):
    # type: (Any, int) -> int
    return op_iter_item(numbers, slices.checked_index(index, numbers._length))


@generic
def op_getslice(numbers, start, stop, step):
    # type: (Any, Any, Any, Any) -> Any
    stride = 1 if step is None else step
    first, count = slices.stepped(start, stop, stride, numbers._length)
    return _make(op_iter_item(numbers, first), numbers._step * stride, count)


@generic
def op_contains(numbers, number):
    # type: (Any, int) -> bool
    offset = number - numbers._start
    return offset % numbers._step == 0 and 0 <= offset // numbers._step < numbers._length


@generic
def op_eq(numbers, others):
    # type: (Any, Any) -> bool
    return is_kind(others, "ranges") and list(numbers) == list(others)


@inline
@generic
def op_iter_start(numbers):
    # type: (Any) -> int
    return 0


@inline
@generic
def op_iter_more(numbers, cursor):
    # type: (Any, int) -> bool
    return cursor < numbers._length


@inline
@generic
def op_iter_item(numbers, cursor):
    # type: (Any, int) -> int
    return scalar("int_add", numbers._start, scalar("int_mul", cursor, numbers._step))


@inline
@generic
def op_iter_step(numbers, cursor):
    # type: (Any, int) -> int
    return scalar("int_add", cursor, 1)
