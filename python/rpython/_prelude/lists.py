"""Lists."""

from rpython._prelude import sequences
from rpython._prelude.intrinsics import (
    PY3,
    as_item,
    capacity,
    check,
    clear_items,
    copy_items,
    fill_items,
    generic,
    init_item,
    init_items,
    inline,
    is_kind,
    item,
    mark,
    new_list,
    out_of_line,
    per_site,
    rarely,
    reallocate,
    scalar,
    set_item,
    set_length,
)
from rpython._prelude.slices import bound, checked_index, distance, repeated_length, stepped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A list doubles until it has this many items, and then grows by half.
_DOUBLING_LIMIT = 1 << 16

op_contains = sequences.op_contains
op_eq = sequences.op_eq
op_lt = sequences.op_lt
op_le = sequences.op_le
method_count = sequences.method_count


@out_of_line
@generic
def _grow(items, needed):
    # type: (list[Any], int) -> None
    room = capacity(items)
    room += room if room < _DOUBLING_LIMIT else room >> 1
    if room < needed:
        room = needed
    reallocate(items, room if room > 4 else 4)


# A trace makes this test without a guard, so that a list's growth needs no bridge.
@inline
@mark(_keelback_role_="conditional_call")
@generic
def _grow_if(is_full, items, needed):
    # type: (bool, list[Any], int) -> None
    if is_full:
        rarely()
        _grow(items, needed)


@inline
@generic
def lengthen(items, count):
    # type: (list[Any], int) -> int
    """Adds items that the caller must set, and gives the index of the first."""
    length = len(items)
    needed = scalar("int_add", length, count)
    if scalar("uint_lt", capacity(items), needed):
        rarely()
        check(needed >= 0, "memory")
        _grow(items, needed)
    set_length(items, needed)
    return length


@generic
def _remove(items, start, count):
    # type: (list[Any], int, int) -> None
    length = len(items) - count
    copy_items(items, start + count, items, start, length - start)
    clear_items(items, length, count)
    set_length(items, length)
    if capacity(items) > 4 * length + 1024:
        reallocate(items, 2 * length)


@inline
@generic
def method_append(items, value):
    # type: (list[Any], Any) -> None
    length = len(items)
    needed = scalar("int_add", length, 1)
    _grow_if(length == capacity(items), items, needed)
    set_length(items, needed)
    set_item(items, length, value)


@generic
def method_extend(items, values):
    # type: (list[Any], Any) -> None
    if is_kind(values, "list"):
        count = len(values)
        copy_items(values, 0, items, lengthen(items, count), count)
    elif is_kind(values, "char") or (not PY3 and is_kind(values, "byte")):
        method_append(items, values)
    elif is_kind(values, "text") or (not PY3 and is_kind(values, "bytes")):
        extend_with_slice(items, values, 0, len(values))
    else:
        for value in values:
            method_append(items, value)


@generic
def extend_with_slice(items, string, start, count):
    # type: (list[Any], Any, int, int) -> None
    """Appends characters of a string, which has that many from `start`."""
    if count > 0:
        _extend_like(as_item(items, item(string, start)), items, string, start, count)


@generic
def _extend_like(first, items, string, start, count):
    # type: (Any, list[Any], Any, int, int) -> None
    """The list may also hold longer strings, and then its items are not laid out as characters."""
    at = lengthen(items, count)
    if is_kind(first, "byte", "char"):
        copy_items(string, start, items, at, count)
    else:
        for i in range(count):
            set_item(items, at + i, item(string, start + i))


@generic
def op_iadd(items, values):
    # type: (list[Any], Any) -> Any
    method_extend(items, values)
    return items


@generic
def method_insert(items, index, value):
    # type: (list[Any], int, Any) -> None
    at = bound(index, len(items), 0)
    length = lengthen(items, 1)
    copy_items(items, at, items, at + 1, length - at)
    set_item(items, at, value)


@inline
@generic
def method_pop(items, index=None):
    # type: (list[Any], int | None) -> Any
    if index is None:
        at = scalar("int_sub", len(items), 1)
        check(at >= 0, "index")
        value = item(items, at)
        clear_items(items, at, 1)
        set_length(items, at)
        return value
    at = checked_index(index, len(items))
    value = item(items, at)
    _remove(items, at, 1)
    return value


@generic
def op_delitem(items, index):
    # type: (list[Any], int) -> None
    _remove(items, checked_index(index, len(items)), 1)


@generic
def method_remove(items, value):
    # type: (list[Any], Any) -> None
    at = sequences.find(items, value, 0, len(items))
    if at < 0:
        raise ValueError("list.remove(x): x not in list")
    _remove(items, at, 1)


@generic
def method_clear(items):
    # type: (list[Any]) -> None
    _remove(items, 0, len(items))


@generic
def method_reverse(items):
    # type: (list[Any]) -> None
    low = 0
    high = len(items) - 1
    while low < high:
        value = item(items, low)
        set_item(items, low, item(items, high))
        set_item(items, high, value)
        low += 1
        high -= 1


@per_site
def method_sort(items, key=None, reverse=False):
    # type: (list[Any], Any, bool) -> None
    from rpython._prelude.sorting import sort_list

    sort_list(items, key, reverse)


@generic
def method_index(items, value, start=None, stop=None):
    # type: (list[Any], Any, Any, Any) -> int
    at = sequences.find_in_slice(items, value, start, stop)
    if at < 0:
        from rpython._prelude.formatting import mention

        raise ValueError(mention(value) + " is not in list" if PY3 else "not in list")
    return at


@per_site
def op_add(items, others):
    # type: (list[Any], Any) -> Any
    length = len(items)
    result = new_list(length + len(others))
    init_items(items, 0, result, 0, length)
    init_items(others, 0, result, length, len(others))
    return result


@inline
@per_site
def op_mul(items, times):
    # type: (list[Any], int) -> Any
    total = repeated_length(len(items), times)
    result = new_list(total)
    if len(items) != 1:
        _tile(result, items)
    elif not _is_zero(as_item(result, item(items, 0))):
        fill_items(result, 0, total, item(items, 0))
    return result


@inline
@generic
def _is_zero(value):
    # type: (Any) -> bool
    """True only of what a new list already holds."""
    if is_kind(value, "bool", "int", "uint"):
        return not value
    if is_kind(value, "float"):
        return not (PY3 and isinstance(value, int)) and scalar("float_to_bits", value) == 0
    if is_kind(value, "byte", "char"):
        return ord(value) == 0
    return value is None


@generic
def _tile(result, items):
    # type: (Any, list[Any]) -> None
    at = 0
    while at < len(result):
        for value in items:
            init_item(result, at, value)
            at += 1


@generic
def op_imul(items, times):
    # type: (list[Any], int) -> Any
    length = len(items)
    total = repeated_length(length, times)
    if total == 0:
        method_clear(items)
    while len(items) < total:
        copy_items(items, 0, items, lengthen(items, length), length)
    return items


@per_site
def method_copy(items):
    # type: (list[Any]) -> Any
    result = new_list(len(items))
    init_items(items, 0, result, 0, len(items))
    return result


@per_site
def op_getslice(items, start, stop, step):
    # type: (list[Any], Any, Any, Any) -> Any
    length = len(items)
    if step is None:
        first = bound(start, length, 0)
        count = distance(first, bound(stop, length, length))
        result = new_list(count)
        init_items(items, first, result, 0, count)
        return result
    first, count = stepped(start, stop, step, length)
    result = new_list(count)
    for i in range(count):
        init_item(result, i, item(items, first + i * step))
    return result


@per_site
def op_setslice(items, start, stop, step, values):
    # type: (list[Any], Any, Any, Any, Any) -> None
    if not is_kind(values, "list"):
        _set_slice(items, start, stop, step, [value for value in values])
    else:
        _set_slice(items, start, stop, step, values)


@generic
def _set_slice(items, start, stop, step, values):
    # type: (list[Any], Any, Any, Any, Any) -> None
    length = len(items)
    count = len(values)
    if step is None or (PY3 and step == 1):
        first = bound(start, length, 0)
        replaced = distance(first, bound(stop, length, length))
        if count != replaced:
            _resize_gap(items, first, replaced, count)
        copy_items(values, 0, items, first, count)
        return
    first, replaced = stepped(start, stop, step, length)
    if count != replaced:
        message = "attempt to assign sequence of size %d to extended slice of size %d"
        raise ValueError(message % (count, replaced) if PY3 else "")
    # The values may be the list itself.
    saved = method_copy(values)
    for i in range(count):
        set_item(items, first + i * step, item(saved, i))


@generic
def _resize_gap(items, start, size, wanted):
    # type: (list[Any], int, int, int) -> None
    if not PY3:
        # Python 2 programs assign slices of lists that they promise never to resize.
        from rpython._prelude.intrinsics import fail

        fail("value", "a slice must be given as many items as it has")
    elif wanted < size:
        _remove(items, start + wanted, size - wanted)
    else:
        length = lengthen(items, wanted - size)
        copy_items(items, start + size, items, start + wanted, length - start - size)


@generic
def op_delslice(items, start, stop, step):
    # type: (list[Any], Any, Any, Any) -> None
    length = len(items)
    if step is None:
        first = bound(start, length, 0)
        _remove(items, first, distance(first, bound(stop, length, length)))
        return
    first, count = stepped(start, stop, step, length)
    if step < 0 and count > 1:
        first += (count - 1) * step
        step = -step
    for i in range(count):
        kept = first + i * step + 1
        end = length if i == count - 1 else kept + step - 1
        copy_items(items, kept, items, kept - i - 1, end - kept)
    _remove(items, length - count, count)
