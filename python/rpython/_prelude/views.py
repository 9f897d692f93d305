"""The keys, values or items of a dict: a view in Python 3, an iterator in Python 2.

`_pick(table, entry)` gives the item. An iterator has consumed the entries before `_next`.
"""

from rpython._prelude import counters, dicts, reversals, tables
from rpython._prelude.intrinsics import PY3, generic, inline, is_kind, per_site, scalar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@generic
def op_len(view):
    # type: (Any) -> int
    return view._table._live


op_contains = dicts.is_in_view
method_next = reversals.method_next
op_and = per_site(lambda view, other: set(view).intersection(other))
op_or = per_site(lambda view, other: set(view).union(other))
op_sub = per_site(lambda view, other: set(view).difference(list(other)))
op_xor = per_site(lambda view, other: set(view).symmetric_difference(other))
op_le = generic(lambda view, other: set(view) <= set(other))
op_lt = generic(lambda view, other: set(view) < set(other))
method_isdisjoint = generic(lambda view, other: set(view).isdisjoint(other))


@generic
def op_eq(view, other):
    # type: (Any, Any) -> bool
    if dicts.part_shown(view) == "values":
        return view is other
    if not is_kind(other, "sets", "views") or len(view) != len(other):
        return False
    return all([value in other for value in view])


@generic
def method___repr__(view):
    # type: (Any) -> str
    is_ordered = view._table._class is counters.library_class("OrderedDict")
    return "%sdict_%s(%r)" % ("o" if is_ordered else "", dicts.part_shown(view), list(view))


@inline
@generic
def op_iter_start(view):
    # type: (Any) -> int
    if PY3:
        return tables.op_iter_start(view._table)
    first = view._table._first
    return tables.live_from(view._table, view._next if view._next > first else first)


@inline
@generic
def op_iter_more(view, cursor):
    # type: (Any, int) -> bool
    return tables.op_iter_more(view._table, cursor)


@inline
@generic
def op_iter_item(view, cursor):
    # type: (Any, int) -> Any
    if not PY3:
        view._next = scalar("int_add", cursor, 1)
    return view._pick(view._table, tables.entry_at(cursor))


@inline
@generic
def op_iter_step(view, cursor):
    # type: (Any, int) -> int
    if PY3:
        return tables.op_iter_step(view._table, cursor)
    return tables.live_from(view._table, view._next)
