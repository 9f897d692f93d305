"""The ordered hash table under dicts.

Entries lie in insertion order in the arrays `_keys`, `_hashes` and `_values`. Those
from `_first` up to `_used` are in use; `_live` of them are not deleted. `_index` maps hashes to
entries by open addressing. A slot of it holds an entry's number in the bits that the table's mask
covers and the rest of the key's hash above them, so that a probe rarely reads a wrong key. `_room`
more keys fit before the table is rebuilt.

A new or prebuilt table shares an index in which every probe fails, and builds its own on demand.
`_is_prebuilt` is a constant for most types of table, which spares them the code for the latter.
"""

from rpython._prelude.hashing import hash_of
from rpython._prelude.intrinsics import (
    PY3,
    as_item,
    cast_int,
    check,
    clear_items,
    copy_items,
    generic,
    inline,
    is_blurred,
    is_kind,
    item,
    jit_hint,
    new_list,
    out_of_line,
    per_site,
    rarely,
    scalar,
    set_item,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


class _Narrow(int):
    _keelback_int_ = (32, True)


_HASH_MASK = 0x7FFFFFFF
_DELETED_HASH = -1
_FREE = 0
_VACATED = 1
# A slot holds its entry's number plus this.
_BIAS = 2
_NO_INDEX = [_Narrow(_VACATED), _Narrow(_VACATED)]
_SMALLEST_SIZE = 8
_SMALLEST_ROOM = _SMALLEST_SIZE * 2 // 3
# A table quadruples until it has this many keys, and then doubles.
_QUADRUPLING_LIMIT = 1 << 12


def prebuilt(keys, equal=None, hasher=None):
    # type: (list[Any], Any, Any) -> dict[str, object]
    return {
        "_keys": keys,
        "_hashes": _NO_INDEX,
        "_index": _NO_INDEX,
        "_first": 0,
        "_used": len(keys),
        "_live": len(keys),
        "_room": 0,
        "_equal": equal,
        "_hasher": hasher,
        "_is_prebuilt": True,
    }


@per_site
def method_clear(table):
    # type: (Any) -> None
    table._keys = new_list(0)
    table._values = new_list(0)
    table._hashes = table._index = _NO_INDEX
    table._first = table._used = table._live = table._room = 0


@inline
@generic
def hash_for(table, key):
    # type: (Any, Any) -> int
    """The key's hash in 31 bits. The key has the type of the table's keys."""
    if table._hasher is None:
        hashed = hash_of(key)
    else:
        hashed = cast_int(table._hasher(key), 64, True)
    if is_kind(key, "int", "uint") and not jit_hint("we_are_jitted"):
        # The same result, with no wait for the multiplication. A trace is better off with no guard.
        if scalar("uint_le", hashed, _HASH_MASK):
            return hashed
    return scalar("int_add", hashed, scalar("int_mul", hashed >> 31, 0x3779B1)) & _HASH_MASK


@inline
def _read(array, at):
    # type: (Any, int) -> int
    return cast_int(item(array, at), 64, True)


@inline
def _entry_in(slot, hashed, mask):
    # type: (int, int, int) -> int
    """The slot's entry if the hashes agree, or else a number that `_is_entry` refuses."""
    return scalar("int_sub", slot ^ (hashed & ~mask), _BIAS)


@inline
def _is_entry(entry, mask):
    # type: (int, int) -> bool
    return scalar("uint_lt", entry, scalar("int_sub", mask, 1))


@inline
def next_slot(at, perturbation, mask):
    # type: (int, int, int) -> int
    return scalar("int_add", scalar("int_mul", at, 5), scalar("int_add", perturbation, 1)) & mask


@inline
@generic
def lookup(table, key):
    # type: (Any, Any) -> int
    """The key's entry, or -1."""
    stored = as_item(table._keys, key)
    return find(table, stored, hash_for(table, stored))


@inline
@generic
def find(table, key, hashed):
    # type: (Any, Any, int) -> int
    if (
        table._equal is None
        and not is_kind(key, "tuple")
        and not (PY3 and is_kind(key, "instance"))
    ):
        index = table._index
        mask = scalar("int_sub", len(index), 1)
        slot = _read(index, hashed & mask)
        entry = _entry_in(slot, hashed, mask)
        if _is_entry(entry, mask) and item(table._keys, entry) == key:
            return entry
        if slot == _FREE or table._live == 0:
            return -1
    return _probe(table, key, hashed)


@out_of_line
@generic
def _probe(table, key, hashed):
    # type: (Any, Any, int) -> int
    if table._index is _NO_INDEX:
        if not table._is_prebuilt or table._live == 0:
            return -1
        _index_prebuilt(table)
    index = table._index
    mask = len(index) - 1
    at = hashed & mask
    perturbation = hashed
    while True:
        slot = _read(index, at)
        entry = _entry_in(slot, hashed, mask)
        if _is_entry(entry, mask):
            found = _matches(table, item(table._keys, entry), key)
            # The comparison may have run the program's code, which may have changed the table.
            if table._index is not index or _read(index, at) != slot:
                return _probe(table, key, hashed)
            if found:
                return entry
        elif slot == _FREE:
            return -1
        perturbation >>= 5
        at = next_slot(at, perturbation, mask)


@inline
@generic
def _matches(table, stored, key):
    # type: (Any, Any, Any) -> bool
    if is_kind(key, "instance") and stored is key:
        return True
    if table._equal is None:
        return stored == key
    return bool(table._equal(stored, key))


@generic
def add(table, key, hashed):
    # type: (Any, Any, int) -> int
    """Makes an entry for a key that `find` has just missed. The caller sets the value."""
    if table._room == 0 and table._live == 0:
        _start_small(table)
    elif table._room == 0:
        rarely()
        live = table._live
        rebuild(table, (3 if live < _QUADRUPLING_LIMIT else 2) * live)
    entry = table._used
    table._used = scalar("int_add", entry, 1)
    return _occupy(table, entry, key, hashed)


@generic
def add_first(table, key, hashed):
    # type: (Any, Any, int) -> int
    """Likewise, before all the others."""
    if table._live == 0:
        return add(table, key, hashed)
    if table._first == 0 or table._room == 0:
        rebuild(table, 2 * table._live, table._live)
    table._first -= 1
    return _occupy(table, table._first, key, hashed)


@inline
@generic
def _occupy(table, entry, key, hashed):
    # type: (Any, int, Any, int) -> int
    set_item(table._keys, entry, key)
    set_item(table._hashes, entry, _Narrow(hashed))
    table._live = scalar("int_add", table._live, 1)
    table._room = scalar("int_sub", table._room, 1)
    _link(table._index, hashed, entry)
    return entry


@out_of_line
@generic
def _start_small(table):
    # type: (Any) -> None
    """What `rebuild` would do to an empty table, but with sizes that are constants."""
    table._keys = new_list(_SMALLEST_ROOM)
    table._values = new_list(_SMALLEST_ROOM)
    table._hashes = new_list(_SMALLEST_ROOM)
    table._index = new_list(_SMALLEST_SIZE)
    table._room = _SMALLEST_ROOM


def _link(slots, hashed, entry):
    # type: (Any, int, int) -> None
    mask = scalar("int_sub", len(slots), 1)
    at = hashed & mask
    perturbation = hashed
    while _read(slots, at) > _VACATED:
        perturbation >>= 5
        at = next_slot(at, perturbation, mask)
    set_item(slots, at, _Narrow(hashed & ~mask | scalar("int_add", entry, _BIAS)))


def _unlink(slots, hashed, entry):
    # type: (Any, int, int) -> None
    mask = len(slots) - 1
    at = hashed & mask
    perturbation = hashed
    while _entry_in(_read(slots, at), hashed, mask) != entry:
        perturbation >>= 5
        at = next_slot(at, perturbation, mask)
    set_item(slots, at, _Narrow(_VACATED))


def _new_index(size, hashes, first, used):
    # type: (int, Any, int, int) -> Any
    slots = new_list(size)
    for entry in range(first, used):
        _link(slots, _read(hashes, entry), entry)
    return slots


def _index_size(wanted):
    # type: (int) -> int
    size = _SMALLEST_SIZE
    while size * 2 // 3 < wanted:
        size *= 2
    check(size <= _HASH_MASK + 1, "memory")
    return size


@out_of_line
@generic
def _index_prebuilt(table):
    # type: (Any) -> None
    keys = table._keys
    hashes = new_list(len(keys))
    for entry in range(len(keys)):
        set_item(hashes, entry, _Narrow(hash_for(table, item(keys, entry))))
    if table._keys is keys and table._index is _NO_INDEX:
        table._hashes = hashes
        table._index = _new_index(_index_size(len(keys)), hashes, 0, len(keys))


@generic
def ensure_index(table):
    # type: (Any) -> None
    if table._is_prebuilt and table._index is _NO_INDEX and table._live > 0:
        _index_prebuilt(table)


@out_of_line
@generic
def rebuild(table, wanted, first=0):
    # type: (Any, int, int) -> None
    """Drops the deleted entries of an indexed table, and makes room for `wanted` in all. That many
    entries before the `first` are left unused."""
    size = _index_size(first + wanted)
    room = size * 2 // 3
    table._keys = _compacted(table, table._keys, new_list(room), first)
    table._values = _compacted(table, table._values, new_list(room), first)
    table._hashes = _compacted(table, table._hashes, new_list(room), first)
    for entry in range(first):
        set_item(table._hashes, entry, _Narrow(_DELETED_HASH))
    table._first = first
    table._used = first + table._live
    table._index = _new_index(size, table._hashes, first, table._used)
    table._room = room - table._used


@generic
def _compacted(table, column, fresh, at):
    # type: (Any, Any, Any, int) -> Any
    if table._live == table._used:
        copy_items(column, 0, fresh, at, table._used)
        return fresh
    for entry in range(table._first, table._used):
        if _read(table._hashes, entry) != _DELETED_HASH:
            set_item(fresh, at, item(column, entry))
            at += 1
    return fresh


@generic
def remove(table, entry):
    # type: (Any, int) -> None
    """Deletes an entry of an indexed table."""
    hashes = table._hashes
    _unlink(table._index, _read(hashes, entry), entry)
    set_item(hashes, entry, _Narrow(_DELETED_HASH))
    clear_items(table._keys, entry, 1)
    clear_items(table._values, entry, 1)
    table._live -= 1
    # Both ends stay on live entries, so that a table can serve as a stack or a queue.
    if table._live == 0:
        table._first = table._used = 0
    elif entry == table._first:
        table._first = _skip_deleted(hashes, entry, table._used)
    else:
        while _read(hashes, table._used - 1) == _DELETED_HASH:
            table._used -= 1


@generic
def end_entry(table, last):
    # type: (Any, bool) -> int
    """The newest or the oldest entry of a table that has one, ready to be removed."""
    ensure_index(table)
    return table._used - 1 if last else table._first


def _skip_deleted(hashes, entry, used):
    # type: (Any, int, int) -> int
    while entry < used and _read(hashes, entry) == _DELETED_HASH:
        entry = scalar("int_add", entry, 1)
    return entry


@inline
@generic
def is_live(table, entry):
    # type: (Any, int) -> bool
    return table._live == table._used or _read(table._hashes, entry) != _DELETED_HASH


@inline
@generic
def live_from(table, entry):
    # type: (Any, int) -> int
    if table._live == table._used:
        return entry
    return _skip_deleted(table._hashes, entry, table._used)


@generic
def missing(key):
    # type: (Any) -> NoReturn
    if PY3 and not is_blurred(key):
        from rpython._prelude.exceptions import missing_key

        raise missing_key(key)
    raise KeyError


@inline
@generic
def op_len(table):
    # type: (Any) -> int
    return table._live


@inline
@generic
def op_contains(table, key):
    # type: (Any, Any) -> bool
    return lookup(table, key) >= 0


# In Python 3, a cursor has above its entry the size that the table must keep.


@inline
@generic
def op_iter_start(table):
    # type: (Any) -> int
    return scalar("int_shl", table._live, 32) | table._first if PY3 else table._first


@inline
def entry_at(cursor):
    # type: (int) -> int
    return cursor & 0xFFFFFFFF if PY3 else cursor


@inline
@generic
def op_iter_more(table, cursor):
    # type: (Any, int) -> bool
    return entry_at(cursor) < table._used


@inline
@generic
def op_iter_item(table, cursor):
    # type: (Any, int) -> Any
    return item(table._keys, entry_at(cursor))


@inline
@generic
def op_iter_step(table, cursor):
    # type: (Any, int) -> int
    entry = live_from(table, scalar("int_add", entry_at(cursor), 1))
    if not PY3:
        return entry
    if cursor >> 32 != table._live:
        raise RuntimeError("dictionary changed size during iteration")
    return cursor & ~0xFFFFFFFF | entry
