"""`collections.deque`: `_length` items in the ring `_ring`, from `_head` on.

The ring's size is a power of two. `_limit` is the greatest length, or -1.
"""

from rpython._prelude.counters import library_class
from rpython._prelude.formatting import mention
from rpython._prelude.hashing import same
from rpython._prelude.intrinsics import (
    clear_items,
    generic,
    inline,
    is_kind,
    item,
    new_list,
    new_record,
    out_of_line,
    per_site,
    rarely,
    scalar,
    set_item,
)
from rpython._prelude.slices import bound

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_INDEX = 0xFFFFFFFF


def prebuilt(queue):
    # type: (Any) -> dict[str, object]
    items = list(queue)
    size = 1 << (len(items) - 1).bit_length() if items else 0
    limit = -1 if queue.maxlen is None else queue.maxlen
    ring = items + items[:1] * (size - len(items))
    return {"_ring": ring, "_head": 0, "_length": len(items), "_limit": limit}


@per_site
def new(iterable=None, maxlen=None):
    # type: (Any, Any) -> Any
    queue = new_record("deques")
    if maxlen is not None and maxlen < 0:
        raise ValueError("maxlen must be non-negative")
    queue._limit = -1 if maxlen is None else maxlen
    method_clear(queue)
    if not is_kind(iterable, "none"):
        for value in iterable:
            method_append(queue, value)
    return queue


@per_site
def method_clear(queue):
    # type: (Any) -> None
    queue._ring = new_list(0)
    queue._head = queue._length = 0


@per_site
def method_copy(queue):
    # type: (Any) -> Any
    copy = new(queue)
    copy._limit = queue._limit
    return copy


@inline
@generic
def _place(queue, index):
    # type: (Any, int) -> int
    return scalar("int_add", queue._head, index) & scalar("int_sub", len(queue._ring), 1)


@out_of_line
@generic
def _grow(queue):
    # type: (Any) -> None
    ring = new_list(max(8, 2 * queue._length))
    for index in range(queue._length):
        set_item(ring, index, item(queue._ring, _place(queue, index)))
    queue._ring = ring
    queue._head = 0


@generic
def method_append(queue, value):
    # type: (Any, Any) -> None
    if queue._length == len(queue._ring):
        rarely()
        _grow(queue)
    set_item(queue._ring, _place(queue, queue._length), value)
    queue._length += 1
    if scalar("uint_lt", queue._limit, queue._length):
        method_popleft(queue)


@generic
def method_appendleft(queue, value):
    # type: (Any, Any) -> None
    if queue._length == len(queue._ring):
        rarely()
        _grow(queue)
    queue._head = _place(queue, -1)
    set_item(queue._ring, queue._head, value)
    queue._length += 1
    if scalar("uint_lt", queue._limit, queue._length):
        method_pop(queue)


@inline
@generic
def _take(queue, index):
    # type: (Any, int) -> Any
    if queue._length == 0:
        raise IndexError("pop from an empty deque")
    place = _place(queue, index)
    value = item(queue._ring, place)
    clear_items(queue._ring, place, 1)
    queue._length -= 1
    return value


@generic
def method_pop(queue):
    # type: (Any) -> Any
    return _take(queue, queue._length - 1)


@generic
def method_popleft(queue):
    # type: (Any) -> Any
    value = _take(queue, 0)
    queue._head = _place(queue, 1)
    return value


@generic
def method_extend(queue, values):
    # type: (Any, Any) -> None
    for value in list(values) if is_kind(values, "deques") else values:
        method_append(queue, value)


@generic
def method_extendleft(queue, values):
    # type: (Any, Any) -> None
    for value in list(values) if is_kind(values, "deques") else values:
        method_appendleft(queue, value)


@generic
def op_iadd(queue, values):
    # type: (Any, Any) -> Any
    method_extend(queue, values)
    return queue


@generic
def method_rotate(queue, n=1):
    # type: (Any, int) -> None
    steps = n % queue._length if queue._length else 0
    if 2 * steps <= queue._length:
        for _ in range(steps):
            method_appendleft(queue, method_pop(queue))
    else:
        for _ in range(queue._length - steps):
            method_append(queue, method_popleft(queue))


@generic
def method_reverse(queue):
    # type: (Any) -> None
    for index in range(queue._length // 2):
        queue[index], queue[~index] = queue[~index], queue[index]


@generic
def method_insert(queue, index, value):
    # type: (Any, int, Any) -> None
    if queue._length == queue._limit:
        raise IndexError("deque already at its maximum size")
    at = bound(index, queue._length, 0)
    method_rotate(queue, -at)
    method_appendleft(queue, value)
    method_rotate(queue, at)


@per_site
def op_add(queue, other):
    # type: (Any, Any) -> Any
    return op_iadd(method_copy(queue), other)


attribute_maxlen = generic(lambda queue: None if queue._limit < 0 else queue._limit)
op_type = generic(lambda queue: library_class("deque"))


@generic
def method___repr__(queue):
    # type: (Any) -> str
    limit = "" if queue._limit < 0 else ", maxlen=%d" % queue._limit
    return "deque(" + repr(list(queue)) + limit + ")"


@generic
def method_index(queue, value, start=None, stop=None):
    # type: (Any, Any, Any, Any) -> int
    for at in range(bound(start, queue._length, 0), bound(stop, queue._length, queue._length)):
        if same(queue[at], value):
            return at
    raise ValueError(mention(value) + " is not in deque")


@generic
def method_count(queue, value):
    # type: (Any, Any) -> int
    return list(queue).count(value)


@generic
def method_remove(queue, value):
    # type: (Any, Any) -> None
    op_delitem(queue, method_index(queue, value))


@generic
def op_delitem(queue, index):
    # type: (Any, int) -> None
    at = _checked(queue, index)
    method_rotate(queue, -at)
    method_popleft(queue)
    method_rotate(queue, at)


@inline
@generic
def op_len(queue):
    # type: (Any) -> int
    return queue._length


@inline
@generic
def _checked(queue, index):
    # type: (Any, int) -> int
    if not -queue._length <= index < queue._length:
        raise IndexError("deque index out of range")
    return index + queue._length if index < 0 else index


@inline
@generic
def op_getitem(queue, index):
    # type: (Any, int) -> Any
    return op_iter_item(queue, _checked(queue, index))


@inline
@generic
def op_setitem(queue, index, value):
    # type: (Any, int, Any) -> None
    set_item(queue._ring, _place(queue, _checked(queue, index)), value)


@generic
def op_contains(queue, value):
    # type: (Any, Any) -> bool
    for other in queue:
        if same(other, value):
            return True
    return False


@generic
def op_eq(queue, other):
    # type: (Any, Any) -> bool
    if queue is None or other is None:
        return queue is None and other is None
    return is_kind(other, "deques") and list(queue) == list(other)


@inline
@generic
def op_iter_start(queue):
    # type: (Any) -> int
    """A cursor has above its index the length that the deque must keep."""
    return scalar("int_shl", queue._length, 32)


@inline
@generic
def op_iter_more(queue, cursor):
    # type: (Any, int) -> bool
    if cursor >> 32 != queue._length:
        raise RuntimeError("deque mutated during iteration")
    return cursor & _INDEX < queue._length


@inline
@generic
def op_iter_item(queue, cursor):
    # type: (Any, int) -> Any
    return item(queue._ring, _place(queue, cursor & _INDEX))


@inline
@generic
def op_iter_step(queue, cursor):
    # type: (Any, int) -> int
    return scalar("int_add", cursor, 1)
