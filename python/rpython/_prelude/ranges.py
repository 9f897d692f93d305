"""A range as a value: Python 3's `range` and Python 2's `xrange`."""

from rpython._prelude import slices
from rpython._prelude.intrinsics import generic, inline, is_kind, new_record, scalar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_GREATEST = int(2**63 - 1)
_LEAST = -_GREATEST - 1


def prebuilt(numbers):
    # type: (Any) -> dict[str, object]
    start, stop, step = numbers.__reduce__()[1]
    return {"_start": start, "_stop": stop, "_step": step, "_length": len(numbers)}


@inline
def _make(start, step, length):
    # type: (int, int, int) -> Any
    numbers = new_record("ranges")
    numbers._start = start
    numbers._stop = scalar("int_add", start, scalar("int_mul", length, step))
    numbers._step = step
    numbers._length = length
    return numbers


@inline
@generic
def _bound(value):
    # type: (Any) -> Any
    return value.__index__() if is_kind(value, "instance") else +value


@generic
def new(first, stop=None, step=1):
    # type: (int, int | None, int) -> Any
    start, end = (0, _bound(first)) if stop is None else (_bound(first), _bound(stop))
    if step == 0:
        raise ValueError("range() arg 3 must not be zero")
    numbers = _make(start, step, slices.steps(start, end, step))
    numbers._stop = end
    return numbers


@inline
@generic
def step_up(counter, step):
    # type: (int, int) -> int
    """The next counter of a `for`. Where that would overflow, one that no bound lets through."""
    return _GREATEST if counter > _GREATEST - step else scalar("int_add", counter, step)


@inline
@generic
def step_down(counter, step):
    # type: (int, int) -> int
    return _LEAST if counter < _LEAST - step else scalar("int_add", counter, step)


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
    part = _make(op_iter_item(numbers, first), numbers._step * stride, count)
    length = numbers._length
    if stop is None:
        end = length if stride > 0 else -1
    else:
        end = max(min(stop + length if stop < 0 else stop, length - (stride < 0)), -(stride < 0))
    part._stop = op_iter_item(numbers, end)
    return part


@generic
def op_contains(numbers, number):
    # type: (Any, int) -> bool
    first, last = numbers._start, op_iter_item(numbers, numbers._length - 1)
    if numbers._length == 0 or not min(first, last) <= number <= max(first, last):
        return False
    return number % numbers._step == first % numbers._step


attribute_start = generic(lambda numbers: numbers._start)
attribute_stop = generic(lambda numbers: numbers._stop)
attribute_step = generic(lambda numbers: numbers._step)
op_type = generic(lambda numbers: range)
method_count = generic(lambda numbers, number: int(number in numbers))


@generic
def method_index(numbers, number):
    # type: (Any, int) -> int
    if number not in numbers:
        raise ValueError("%d is not in range" % number)
    return (number - numbers._start) // numbers._step


@generic
def method___repr__(numbers):
    # type: (Any) -> str
    step = "" if numbers._step == 1 else ", %d" % numbers._step
    return "range(%d, %d%s)" % (numbers._start, numbers._stop, step)


@generic
def essence(numbers):
    # type: (Any) -> tuple[int, int, int]
    """What two ranges share if they have the same items."""
    length = numbers._length
    return length, numbers._start if length > 0 else 0, numbers._step if length > 1 else 0


@generic
def op_eq(numbers, others):
    # type: (Any, Any) -> bool
    return is_kind(others, "ranges") and essence(numbers) == essence(others)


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
