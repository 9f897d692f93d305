"""Dicts, which keep their insertion order.

In Python 3, `_class` is None or one of those in `collections`. A `defaultdict` has a `_factory`.
"""

import sys

from rpython._prelude import counters, tables
from rpython._prelude.counters import library_class
from rpython._prelude.hashing import same
from rpython._prelude.intrinsics import (
    PY3,
    as_item,
    generic,
    inline,
    is_kind,
    is_mixed,
    item,
    items_have,
    keywords_of,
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
method_most_common = counters.most_common
method_elements = counters.elements
method_subtract = counters.subtract
method_total = counters.total
op_add, op_iadd = counters.add, counters.add_in_place
op_sub, op_isub = counters.sub, counters.sub_in_place
op_and, op_iand = counters.meet, counters.meet_in_place
op_pos, op_neg = counters.positive, counters.negative


def prebuilt(pairs, factory=None, equal=None, hasher=None):
    # type: (list[tuple[Any, Any]], Any, Any, Any) -> dict[str, object]
    fields = tables.prebuilt([key for key, _ in pairs], equal, hasher)
    fields["_values"] = [value for _, value in pairs]
    fields["_factory"] = factory
    fields["_class"] = None
    return fields


@per_site
def new(key_eq=None, key_hash=None, force_non_null=False, simple_hash_eq=False, cls=None):
    # type: (Any, Any, bool, bool, Any) -> Any
    table = new_record("dicts")
    table._equal = key_eq
    table._hasher = key_hash
    table._is_prebuilt = False
    table._factory = None
    table._class = cls
    method_clear(table)
    return table


@per_site
def from_pairs(pairs=None, cls=None):
    # type: (Any, Any) -> Any
    table = new(cls=cls if PY3 else None)
    if not is_kind(pairs, "none"):
        _store_all(table, pairs)
    return table


@generic
def updated(table, more):
    # type: (Any, Any) -> Any
    """A step of a display with `**`, and `|=` of any dict but a `Counter`."""
    _store_all(table, more)
    return table


@per_site
def without(table, *keys):
    # type: (Any, *Any) -> Any
    """What `**rest` takes in a pattern."""
    return {key: value for key, value in table.items() if key not in keys}


@per_site
def call_OrderedDict(pairs=None, **keywords):
    # type: (Any, **Any) -> Any
    table = from_pairs(pairs, library_class("OrderedDict"))
    if PY3:
        _store_all(table, dict(**keywords))
    return table


@per_site
def call_OrderedDict_fromkeys(keys, value=None):
    # type: (Any, Any) -> Any
    return call_OrderedDict([(key, value) for key in keys])


@per_site
def call_Counter(source=None, **keywords):
    # type: (Any, **Any) -> Any
    counter = counters.new(source)
    counters.count(counter, dict(**keywords), 1)
    return counter


@per_site
def call_defaultdict(factory=None, pairs=None):
    # type: (Any, Any) -> Any
    table = from_pairs(pairs, library_class("defaultdict"))
    table._factory = factory
    return table


@per_site
def call_deque(iterable=None, maxlen=None):
    # type: (Any, Any) -> Any
    from rpython._prelude.deques import new

    return new(iterable, maxlen)


call_r_dict = call_r_ordereddict = new


@inline
@generic
def _is_counter(table):
    # type: (Any) -> bool
    return table._class is not None and table._class is library_class("Counter")


@inline
@generic
def op_getitem(table, key):
    # type: (Any, Any) -> Any
    entry = tables.lookup(table, key)
    if entry < 0:
        if _is_counter(table):
            return 0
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
    if entry >= 0:
        tables.remove(table, entry)
    elif not _is_counter(table):
        tables.missing(key)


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
    if len(table) == 0:
        raise KeyError(("popitem(): " if table._class is None else "") + "dictionary is empty")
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
    hashed = tables.hash_for(table, stored)
    tables.remove(table, entry)
    entry = tables.add(table, stored, hashed) if last else tables.add_first(table, stored, hashed)
    set_item(table._values, entry, value)


@generic
def reserve(table, count):
    # type: (Any, int) -> None
    tables.ensure_index(table)
    if table._room < count:
        tables.rebuild(table, table._live + (count if count > table._live else table._live))


@generic
def method_update(table, pairs=None, **keywords):
    # type: (Any, Any, **Any) -> None
    if not is_kind(pairs, "none"):
        if _is_counter(table):
            counters.count(table, pairs, 1)
        else:
            _store_all(table, pairs)
    if len(keywords_of(**keywords)[0]) > 0:
        method_update(table, dict(**keywords))


@generic
def _store_all(table, pairs):
    # type: (Any, Any) -> None
    if is_kind(pairs, "dicts"):
        if len(table) == 0:
            reserve(table, len(pairs))
        for key, value in _view(pairs, _pair_at):
            op_setitem(table, key, value)
    elif is_mixed(pairs) and isinstance(pairs, dict):
        _store_all(table, pairs)
    else:
        for key, value in pairs:
            op_setitem(table, key, value)


@per_site
def method_copy(table):
    # type: (Any) -> Any
    copy = new(table._equal, table._hasher)
    copy._factory = table._factory
    copy._class = table._class
    _store_all(copy, table)
    return copy


@per_site
def op_or(table, other):
    # type: (Any, Any) -> Any
    return op_ior(method_copy(table), other)


@generic
def op_ior(table, other):
    # type: (Any, Any) -> Any
    if _is_counter(table):
        return counters.union_in_place(table, other)
    return updated(table, other)


@generic
def op_type(table):
    # type: (Any) -> Any
    return dict if table._class is None else table._class


@generic
def method___repr__(table):
    # type: (Any) -> str
    if _is_counter(table):
        return "Counter(" + (_braced(table.most_common()) if table else "") + ")"
    if table._class is None and PY3 and items_have(table._values, "__repr__"):
        from rpython._prelude.formatting import unless_nested

        return unless_nested(_plain_repr, table, "{...}")
    if table._class is None:
        return _plain_repr(table)
    if table._class is library_class("defaultdict"):
        return "defaultdict(" + repr(table._factory) + ", " + _braced(table.items()) + ")"
    text = _braced(table.items()) if _SHOWS_ORDER_IN_BRACES else repr(list(table.items()))
    return "OrderedDict(" + (text if table else "") + ")"


_MISSING_COUNTS_ARE_ZERO = sys.version_info >= (3, 10)
_SHOWS_ORDER_IN_BRACES = sys.version_info >= (3, 12)


@generic
def _plain_repr(table):
    # type: (Any) -> str
    return _braced(table.items())


@generic
def _braced(pairs):
    # type: (Any) -> str
    from rpython._prelude.formatting import shown

    return "{" + ", ".join([shown(key) + ": " + shown(value) for key, value in pairs]) + "}"


@generic
def op_eq(table, other):
    # type: (Any, Any) -> bool
    if not is_kind(other, "dicts"):
        return False
    if table is None or other is None:
        return table is None and other is None
    if _MISSING_COUNTS_ARE_ZERO and _is_counter(table) and _is_counter(other):
        return not (table - other) and not (other - table)
    if len(table) != len(other):
        return False
    if table._class is not None and table._class is other._class is library_class("OrderedDict"):
        return list(table.items()) == list(other.items())
    for key, value in _view(table, _pair_at):
        entry = tables.lookup(other, key)
        if entry < 0 or not same(value, item(other._values, entry)):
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
def part_shown(view):
    # type: (Any) -> str
    return "keys" if view._pick is _key_at else "values" if view._pick is _value_at else "items"


@generic
def is_in_view(view, value):
    # type: (Any, Any) -> bool
    if view._pick is _key_at:
        return value in view._table
    if view._pick is _pair_at and is_kind(value, "tuple") and len(value) == 2:
        entry = tables.lookup(view._table, value[0])
        return entry >= 0 and same(_value_at(view._table, entry), value[1])
    for other in view:
        if same(other, value):
            return True
    return False


@generic
def backwards(table, pick=_key_at):
    # type: (Any, Any) -> Iterator[Any]
    entry = table._used - 1
    while table._first <= entry < table._used:
        if tables.is_live(table, entry):
            yield pick(table, entry)
        entry = min(entry, table._used) - 1
