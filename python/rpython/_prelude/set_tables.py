"""The hash table under sets. It puts each key where CPython would, since programs print their sets.

`_keys` and `_marks` have an item for each slot. A mark is `_FREE`, `_VACATED`, or the complement
of the key's hash. `_live` slots hold a key, and `_filled` are not free. `pop` goes on from
`_finger`. A prebuilt table has the host's layout, and is `_unproven` until its hashes are checked.
"""

import sys

from rpython._prelude.hashing import python_hash, same
from rpython._prelude.intrinsics import (
    PY3,
    as_item,
    clear_items,
    copy_items,
    generic,
    inline,
    item,
    new_list,
    new_record,
    out_of_line,
    per_site,
    scalar,
    set_item,
)
from rpython._prelude.tables import next_slot

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FREE = 0
_VACATED = -0x8000000000000000
_SMALLEST_SIZE = 8
# A search tries this many neighbours of a slot before it jumps.
_NEIGHBOURS = 9
# A table quadruples until it has this many keys, and then doubles.
_QUADRUPLING_LIMIT = 50000
_REUSES_VACATED_SLOTS = sys.version_info >= (3, 10)


def _has_fixed_hash(key):
    # type: (Any) -> bool
    """Whether it hashes alike in every run of Python."""
    if isinstance(key, (tuple, frozenset)):
        return all(map(_has_fixed_hash, key))
    if hasattr(key, "__dataclass_fields__") and "__hash__" in vars(type(key)):
        return all(_has_fixed_hash(getattr(key, it, None)) for it in key.__dataclass_fields__)
    return isinstance(key, (int, float)) and key == key


def _host_layout(keys):
    # type: (Any) -> tuple[list[Any], list[int]]
    import ctypes

    word, by_address = ctypes.c_ssize_t, {id(key): key for key in keys}
    _, _, mask, table = (word * 4).from_address(id(keys) + object.__basicsize__)
    words = list((word * (2 * mask + 2)).from_address(table))
    slots = list(zip(words[::2], words[1::2]))
    marks = [_FREE if not at else _VACATED if hashed == -1 else ~hashed for at, hashed in slots]
    return [by_address.get(at, next(iter(keys))) for at, _ in slots], marks


def prebuilt(keys):
    # type: (Any) -> dict[str, object]
    if PY3 and keys and _has_fixed_hash(tuple(keys)):
        slots, marks = _host_layout(keys)
    else:
        # No hash has this mark, so the table will be rebuilt.
        slots, marks = list(keys), [_VACATED + 1] * len(keys) or [_FREE]
    return {
        "_keys": slots,
        "_marks": marks,
        "_live": len(keys),
        "_filled": len(marks) - marks.count(_FREE),
        "_finger": 0,
        "_is_frozen": isinstance(keys, frozenset),
        "_unproven": True,
    }


@per_site
def new():
    # type: () -> Any
    table = new_record("sets")
    table._finger = 0
    table._is_frozen = False
    clear(table)
    return table


@generic
def clear(table):
    # type: (Any) -> None
    table._keys = new_list(_SMALLEST_SIZE)
    table._marks = new_list(_SMALLEST_SIZE)
    as_item(table._marks, _FREE)
    table._live = table._filled = 0
    table._unproven = False


@inline
@generic
def _mark_of(key):
    # type: (Any) -> int
    mark = ~python_hash(key)
    return mark if mark > _VACATED + 1 else 1


@inline
def holds_key(mark):
    # type: (int) -> bool
    return mark != _FREE and mark != _VACATED


@inline
@generic
def prove(table):
    # type: (Any) -> None
    if table._unproven:
        _check_hashes(table)


@out_of_line
@generic
def _check_hashes(table):
    # type: (Any) -> None
    table._unproven = False
    keys, marks, is_right = table._keys, table._marks, table._live > 0
    for at in range(len(marks)):
        if holds_key(marks[at]) and marks[at] != _mark_of(keys[at]):
            marks[at] = _mark_of(keys[at])
            is_right = False
    if not is_right:
        _resize(table, 2 * table._live)


@inline
def _last_neighbour(start, mask):
    # type: (int, int) -> int
    last = scalar("int_add", start, _NEIGHBOURS)
    return last if last <= mask else start


@generic
def _search(table, key, mark):
    # type: (Any, Any, int) -> int
    """The key's slot, or else the complement of the slot that it would get."""
    keys, marks = table._keys, table._marks
    mask, perturbation, spare = len(marks) - 1, ~mark, -1
    at = start = perturbation & mask
    while True:
        found = item(marks, at)
        if found == _FREE:
            return ~(at if spare < 0 else spare)
        if found == mark:
            is_equal = same(item(keys, at), key)
            # The comparison may have run the program's code, which may have changed the table.
            if table._marks is not marks or item(marks, at) != mark:
                return _search(table, key, mark)
            if is_equal:
                return at
        elif _REUSES_VACATED_SLOTS and found == _VACATED:
            spare = at
        if at < _last_neighbour(start, mask):
            at = scalar("int_add", at, 1)
        else:
            perturbation = scalar("uint_shr", perturbation, 5)
            at = start = next_slot(start, perturbation, mask)


def _free_slot(marks, mark):
    # type: (Any, int) -> int
    mask, perturbation = len(marks) - 1, ~mark
    at = start = perturbation & mask
    while item(marks, at) != _FREE:
        if at < _last_neighbour(start, mask):
            at = scalar("int_add", at, 1)
        else:
            perturbation = scalar("uint_shr", perturbation, 5)
            at = start = next_slot(start, perturbation, mask)
    return at


@inline
@generic
def lookup(table, key):
    # type: (Any, Any) -> int
    """The key's slot, or a negative number."""
    prove(table)
    stored = as_item(table._keys, key)
    return _search(table, stored, _mark_of(stored))


@generic
def add(table, key):
    # type: (Any, Any) -> None
    prove(table)
    stored = as_item(table._keys, key)
    mark = _mark_of(stored)
    at = ~_search(table, stored, mark)
    if at < 0:
        return
    was_free = item(table._marks, at) == _FREE
    set_item(table._keys, at, stored)
    set_item(table._marks, at, mark)
    table._live += 1
    if was_free:
        table._filled += 1
        if _is_crowded(table, 0):
            _make_room(table)


@inline
@generic
def remove(table, at):
    # type: (Any, int) -> None
    set_item(table._marks, at, _VACATED)
    clear_items(table._keys, at, 1)
    table._live -= 1


@inline
@generic
def _is_crowded(table, more):
    # type: (Any, int) -> bool
    return (table._filled + more) * 5 >= (len(table._marks) - 1) * 3


@generic
def _make_room(table):
    # type: (Any) -> None
    _resize(table, table._live * (2 if table._live > _QUADRUPLING_LIMIT else 4))


@generic
def reserve(table, more):
    # type: (Any, int) -> None
    prove(table)
    if _is_crowded(table, more):
        _resize(table, 2 * (table._live + more))


@generic
def tidy(table):
    # type: (Any) -> None
    if table._filled - table._live > (len(table._marks) - 1) // 4:
        _make_room(table)


@out_of_line
@generic
def _resize(table, wanted):
    # type: (Any, int) -> None
    keys, marks, size = table._keys, table._marks, _SMALLEST_SIZE
    while size <= wanted:
        size *= 2
    table._keys = new_list(size)
    table._marks = new_list(size)
    _fill(table, keys, marks)


@generic
def _fill(table, keys, marks):
    # type: (Any, Any, Any) -> None
    """Puts distinct keys in a table whose slots are all free."""
    for old in range(len(marks)):
        if holds_key(item(marks, old)):
            at = _free_slot(table._marks, item(marks, old))
            set_item(table._keys, at, item(keys, old))
            set_item(table._marks, at, item(marks, old))
    table._filled = table._live


@generic
def merge(table, other):
    # type: (Any, Any) -> None
    """Adds the keys of another set."""
    if other._live == 0 or other is table:
        return
    prove(other)
    reserve(table, other._live)
    if table._filled > 0:
        for key in other:
            add(table, key)
    elif len(table._marks) == len(other._marks) and other._filled == other._live:
        take_over(table, other)
    else:
        table._live = other._live
        _fill(table, other._keys, other._marks)


@generic
def take_over(table, other):
    # type: (Any, Any) -> None
    """Makes the table a copy of another, slot for slot."""
    size = len(other._marks)
    table._keys = new_list(size)
    table._marks = new_list(size)
    copy_items(other._marks, 0, table._marks, 0, size)
    for at in range(size):
        if holds_key(item(other._marks, at)):
            set_item(table._keys, at, item(other._keys, at))
    table._live, table._filled, table._unproven = other._live, other._filled, False


def next_held(marks, at):
    # type: (Any, int) -> int
    """The first slot from this one on that holds a key, or else their number."""
    while at < len(marks) and not holds_key(item(marks, at)):
        at = scalar("int_add", at, 1)
    return at
