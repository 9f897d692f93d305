"""Byte arrays. `_bytes` is a list of single bytes."""

from rpython._prelude import lists
from rpython._prelude.characters import EMPTY_BYTES, whole
from rpython._prelude.intrinsics import (
    as_item,
    generic,
    init_items,
    inline,
    is_kind,
    new_list,
    new_record,
    new_string,
    per_site,
    to_byte,
)
from rpython._prelude.slices import bound

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def prebuilt(array):
    # type: (bytearray) -> dict[str, object]
    data = bytes(array)
    return {"_bytes": [data[at : at + 1] for at in range(len(data))]}


def _wrap(items):
    # type: (list[Any]) -> Any
    as_item(items, to_byte(0))
    array = new_record("bytearrays")
    array._bytes = items
    return array


@generic
def new(source):
    # type: (Any) -> Any
    if is_kind(source, "int"):
        if source < 0:
            raise ValueError("negative count")
        return _wrap(new_list(source))
    return op_iadd(_wrap([]), source)


@generic
def to_bytes(array):
    # type: (Any) -> bytes
    if is_kind(array, "byte", "bytes"):
        return whole(array)
    return _part(array, 0, len(array))


@generic
def _part(array, start, count):
    # type: (Any, int, int) -> bytes
    data = new_string(EMPTY_BYTES, count)
    init_items(array._bytes, start, data, 0, count)
    return data


@inline
def _byte(code):
    # type: (int) -> Any
    if code < 0 or code > 255:
        raise ValueError("byte must be in range(0, 256)")
    return to_byte(code)


@inline
@generic
def op_len(array):
    # type: (Any) -> int
    return len(array._bytes)


@inline
@generic
def op_getitem(array, index):
    # type: (Any, int) -> int
    return ord(array._bytes[index])


@inline
@generic
def op_setitem(array, index, value):
    # type: (Any, int, Any) -> None
    array._bytes[index] = value if is_kind(value, "byte") else _byte(value)


@generic
def op_delitem(array, index):
    # type: (Any, int) -> None
    del array._bytes[index]


@generic
def op_getslice(array, start, stop, step):
    # type: (Any, Any, Any, Any) -> Any
    return _wrap(lists.op_getslice(array._bytes, start, stop, step))


@generic
def op_setslice(array, start, stop, step, values):
    # type: (Any, Any, Any, Any, Any) -> None
    lists.op_setslice(array._bytes, start, stop, step, new(values)._bytes)


@generic
def op_delslice(array, start, stop, step):
    # type: (Any, Any, Any, Any) -> None
    lists.op_delslice(array._bytes, start, stop, step)


@inline
@generic
def method_append(array, value):
    # type: (Any, Any) -> None
    array._bytes.append(value if is_kind(value, "byte") else _byte(value))


@generic
def method_extend(array, values):
    # type: (Any, Any) -> None
    if is_kind(values, "bytearrays"):
        array._bytes.extend(values._bytes)
    elif is_kind(values, "byte", "bytes"):
        lists.extend_with_slice(array._bytes, whole(values), 0, len(values))
    else:
        for value in values:
            method_append(array, value)


@generic
def method_pop(array, index=None):
    # type: (Any, int | None) -> int
    if not array._bytes:
        raise IndexError("pop from empty bytearray")
    return ord(lists.method_pop(array._bytes, index))


@generic
def method_clear(array):
    # type: (Any) -> None
    lists.method_clear(array._bytes)


@generic
def method_reverse(array):
    # type: (Any) -> None
    array._bytes.reverse()


@generic
def method_insert(array, index, value):
    # type: (Any, int, int) -> None
    array._bytes.insert(index, _byte(value))


@generic
def method_remove(array, value):
    # type: (Any, int) -> None
    if value not in array:
        raise ValueError("value not found in bytearray")
    array._bytes.remove(_byte(value))


@generic
def method_decode(array, encoding="utf-8", errors="strict"):
    # type: (Any, str, str) -> Any
    return to_bytes(array).decode(encoding, errors)


@generic
def _as_arrays(result):
    # type: (Any) -> Any
    if is_kind(result, "list"):
        return [new(part) for part in result]
    if is_kind(result, "tuple"):
        return new(result[0]), new(result[1]), new(result[2])
    return new(result) if is_kind(result, "byte", "bytes") else result


@generic
def method_find(array, needle, start=None, stop=None):
    # type: (Any, Any, Any, Any) -> int
    """It copies ever larger parts, so that its time does not depend on what lies past the match."""
    if start is not None and start > len(array):
        return -1
    low, high = bound(start, len(array), 0), bound(stop, len(array), len(array))
    size = 64
    while low <= high:
        at = _part(array, low, min(size, high - low)).find(needle)
        if at >= 0 or size >= high - low:
            return at if at < 0 else low + at
        size *= 4
    return -1


@generic
def method_index(array, needle, start=None, stop=None):
    # type: (Any, Any, Any, Any) -> int
    at = method_find(array, needle, start, stop)
    if at < 0:
        raise ValueError("subsection not found")
    return at


def _method_of_bytes(name):
    # type: (str) -> Any
    @per_site
    def method(array, *arguments, **keywords):
        # type: (Any, *Any, **Any) -> Any
        return _as_arrays(getattr(to_bytes(array), name)(*arguments, **keywords))

    return method


_METHODS_OF_BYTES = """capitalize center count endswith expandtabs hex isalnum isalpha
isascii isdigit islower isspace istitle isupper join ljust lower lstrip partition removeprefix
removesuffix replace rfind rindex rjust rpartition rsplit rstrip split splitlines startswith strip
swapcase title translate upper zfill"""
globals().update(("method_" + name, _method_of_bytes(name)) for name in _METHODS_OF_BYTES.split())
method_copy = new
op_lt = generic(lambda array, other: to_bytes(array) < to_bytes(other))
op_le = generic(lambda array, other: to_bytes(array) <= to_bytes(other))


@generic
def op_iadd(array, values):
    # type: (Any, Any) -> Any
    method_extend(array, values)
    return array


@generic
def op_add(array, values):
    # type: (Any, Any) -> Any
    return op_iadd(new(array), values)


@generic
def op_mul(array, times):
    # type: (Any, int) -> Any
    return _wrap(array._bytes * times)


@generic
def op_imul(array, times):
    # type: (Any, int) -> Any
    array._bytes *= times
    return array


@generic
def op_eq(array, other):
    # type: (Any, Any) -> bool
    if array is None or other is None:
        return array is None and other is None
    return is_kind(other, "bytearrays", "byte", "bytes") and to_bytes(array) == to_bytes(other)


@generic
def op_contains(array, value):
    # type: (Any, Any) -> bool
    if is_kind(value, "int"):
        return _byte(value) in array._bytes
    return method_find(array, value) >= 0


@inline
@generic
def op_iter_start(array):
    # type: (Any) -> int
    return 0


@inline
@generic
def op_iter_more(array, cursor):
    # type: (Any, int) -> bool
    return cursor < len(array._bytes)


op_iter_item = op_getitem


@inline
@generic
def op_iter_step(array, cursor):
    # type: (Any, int) -> int
    return cursor + 1
