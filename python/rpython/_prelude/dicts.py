"""Dicts, which keep their insertion order. That of a `defaultdict` has a `_factory`."""

from rpython._prelude import tables
from rpython._prelude.intrinsics import (
    PY3,
    as_item,
    generic,
    inline,
    is_kind,
    item,
    new_record,
    per_site,
    set_item,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

op_len = tables.op_len
op_contains = tables.op_contains
op_iter_start = tables.op_iter_start
op_iter_more = tables.op_iter_more
op_iter_item = tables.op_iter_item
op_iter_step = tables.op_iter_step
method_clear = tables.method_clear
method_has_key = tables.op_contains


def prebuilt(pairs, factory=None, equal=None, hasher=None):
    # type: (list[tuple[Any, Any]], Any, Any, Any) -> dict[str, object]
    fields = tables.prebuilt([key for key, _ in pairs], equal, hasher)
    fields["_values"] = [value for _, value in pairs]
    fields["_factory"] = factory
    return fields


@per_site
def new(key_eq=None, key_hash=None, force_non_null=False, simple_hash_eq=False):
    # type: (Any, Any, bool, bool) -> Any
    table = new_record("dicts")
    table._equal = key_eq
    table._hasher = key_hash
    table._factory = None
    tables.reset(table)
    return table


@per_site
def from_pairs(pairs=None):
    # type: (Any) -> Any
    table = new()
    if not is_kind(pairs, "none"):
        method_update(table, pairs)
    return table


@per_site
def call_defaultdict(factory=None, pairs=None):
    # type: (Any, Any) -> Any
    table = from_pairs(pairs)
    table._factory = factory
    return table


@per_site
def call_deque(iterable=None, maxlen=None):
    # type: (Any, Any) -> Any
    from rpython._prelude.deques import new

    return new(iterable, maxlen)


call_OrderedDict = from_pairs
call_r_dict = call_r_ordereddict = new


@inline
@generic
def op_getitem(table, key):
    # type: (Any, Any) -> Any
    entry = tables.lookup(table, key)
    if entry < 0:
        if table._factory is None:
            tables.missing(key)
        return method_setdefault(table, key, table._factory())
    return item(table._values, entry)


@generic
def op_setitem(table, key, value):
    # type: (Any, Any, Any) -> None
    stored = as_item(table._keys, key)
    hashed = tables.hash_for(table, stored)
    entry = tables.find(table, stored, hashed)
    if entry < 0:
        entry = tables.add(table, stored, hashed)
    set_item(table._values, entry, value)


@generic
def op_delitem(table, key):
    # type: (Any, Any) -> None
    entry = tables.lookup(table, key)
    if entry < 0:
        tables.missing(key)
    tables.remove(table, entry)


@inline
@generic
def method_get(table, key, default=None):
    # type: (Any, Any, Any) -> Any
    entry = tables.lookup(table, key)
    return default if entry < 0 else item(table._values, entry)


@generic
def method_setdefault(table, key, default=None):
    # type: (Any, Any, Any) -> Any
    stored = as_item(table._keys, key)
    hashed = tables.hash_for(table, stored)
    entry = tables.find(table, stored, hashed)
    if entry < 0:
        entry = tables.add(table, stored, hashed)
        set_item(table._values, entry, default)
    return item(table._values, entry)


@generic
def method_pop(table, key, *default):
    # type: (Any, Any, *Any) -> Any
    entry = tables.lookup(table, key)
    if entry < 0:
        if len(default) == 1:
            return default[0]
        tables.missing(key)
    value = item(table._values, entry)
    tables.remove(table, entry)
    return value


@generic
def method_popitem(table, last=True):
    # type: (Any, bool) -> Any
    entry = tables.end_entry(table, last)
    pair = _pair_at(table, entry)
    tables.remove(table, entry)
    return pair


@generic
def method_move_to_end(table, key, last=True):
    # type: (Any, Any, bool) -> None
    entry = tables.lookup(table, key)
    if entry < 0:
        tables.missing(key)
    stored, value = _pair_at(table, entry)
    tables.remove(table, entry)
    if last:
        op_setitem(table, stored, value)
        return
    rest = method_copy(table)
    method_clear(table)
    op_setitem(table, stored, value)
    method_update(table, rest)


@generic
def reserve(table, count):
    # type: (Any, int) -> None
    tables.ensure_index(table)
    if table._room < count:
        tables.rebuild(table, table._live + (count if count > table._live else table._live))


@generic
def method_update(table, pairs):
    # type: (Any, Any) -> None
    if is_kind(pairs, "dicts"):
        if len(table) == 0:
            reserve(table, len(pairs))
        for key, value in _view(pairs, _pair_at):
            op_setitem(table, key, value)
    else:
        for key, value in pairs:
            op_setitem(table, key, value)


@per_site
def method_copy(table):
    # type: (Any) -> Any
    copy = new(table._equal, table._hasher)
    copy._factory = table._factory
    method_update(copy, table)
    return copy


@per_site
def op_or(table, other):
    # type: (Any, Any) -> Any
    return op_ior(method_copy(table), other)


@generic
def op_ior(table, other):
    # type: (Any, Any) -> Any
    method_update(table, other)
    return table


@generic
def op_eq(table, other):
    # type: (Any, Any) -> bool
    if not is_kind(other, "dicts"):
        return False
    if table is None or other is None:
        return table is None and other is None
    if len(table) != len(other):
        return False
    for key, value in _view(table, _pair_at):
        entry = tables.lookup(other, key)
        if entry < 0 or item(other._values, entry) != value:
            return False
    return True


@inline
@generic
def _key_at(table, entry):
    # type: (Any, int) -> Any
    return item(table._keys, entry)


@inline
@generic
def _value_at(table, entry):
    # type: (Any, int) -> Any
    return item(table._values, entry)


@inline
@generic
def _pair_at(table, entry):
    # type: (Any, int) -> Any
    return item(table._keys, entry), item(table._values, entry)


@inline
@per_site
def _view(table, pick):
    # type: (Any, Any) -> Any
    view = new_record("views")
    view._table = table
    view._pick = pick
    view._next = 0
    return view


@per_site
def method_iterkeys(table):
    # type: (Any) -> Any
    return _view(table, _key_at)


@per_site
def method_itervalues(table):
    # type: (Any) -> Any
    return _view(table, _value_at)


@per_site
def method_iteritems(table):
    # type: (Any) -> Any
    return _view(table, _pair_at)


@per_site
def method_keys(table):
    # type: (Any) -> Any
    view = _view(table, _key_at)
    return view if PY3 else list(view)


@per_site
def method_values(table):
    # type: (Any) -> Any
    view = _view(table, _value_at)
    return view if PY3 else list(view)


@per_site
def method_items(table):
    # type: (Any) -> Any
    view = _view(table, _pair_at)
    return view if PY3 else list(view)


@generic
def backwards(table, pick=_key_at):
    # type: (Any, Any) -> Iterator[Any]
    entry = table._used - 1
    while 0 <= entry < table._used:
        if tables.is_live(table, entry):
            yield pick(table, entry)
        entry = min(entry, table._used) - 1
