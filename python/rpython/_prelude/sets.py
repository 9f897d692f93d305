"""Sets and frozen sets. Each operation visits the keys in the order in which CPython's does."""

from rpython._prelude import set_tables, tables
from rpython._prelude.intrinsics import generic, inline, is_kind, item, per_site, reject, scalar
from rpython._prelude.set_tables import add, lookup, next_held

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

new = set_tables.new
op_len = tables.op_len


@per_site
def made_of(keys, is_frozen):
    # type: (Any, bool) -> Any
    table = new()
    if not is_kind(keys, "none"):
        _update(table, keys)
    table._is_frozen = is_frozen
    return table


@inline
@generic
def _changing(table, method):
    # type: (Any, str) -> Any
    if table._is_frozen:
        raise AttributeError("'frozenset' object has no attribute '%s'" % method)
    return table


@inline
@generic
def method_add(table, key):
    # type: (Any, Any) -> None
    add(_changing(table, "add"), key)


@generic
def _discard(table, key):
    # type: (Any, Any) -> bool
    at = lookup(table, key)
    if at >= 0:
        set_tables.remove(table, at)
    return at >= 0


@generic
def method_discard(table, key):
    # type: (Any, Any) -> None
    _discard(_changing(table, "discard"), key)


@generic
def method_remove(table, key):
    # type: (Any, Any) -> None
    if not _discard(_changing(table, "remove"), key):
        tables.missing(key)


@generic
def method_pop(table):
    # type: (Any) -> Any
    if len(_changing(table, "pop")) == 0:
        raise KeyError("pop from an empty set")
    set_tables.prove(table)
    at = next_held(table._marks, table._finger & (len(table._marks) - 1))
    if at == len(table._marks):
        at = next_held(table._marks, 0)
    key = item(table._keys, at)
    set_tables.remove(table, at)
    table._finger = at + 1
    return key


@generic
def method_clear(table):
    # type: (Any) -> None
    set_tables.clear(_changing(table, "clear"))


@per_site
def method_copy(table):
    # type: (Any) -> Any
    return table if table._is_frozen else made_of(table, False)


@generic
def _update(table, keys):
    # type: (Any, Any) -> None
    if is_kind(keys, "sets"):
        set_tables.merge(table, keys)
        return
    if is_kind(keys, "dicts"):
        set_tables.reserve(table, len(keys))
    for key in keys:
        add(table, key)


@generic
def _subtract(table, keys):
    # type: (Any, Any) -> None
    if keys is table:
        set_tables.clear(table)
    for key in keys:
        _discard(table, key)
    set_tables.tidy(table)


@generic
def _intersect(table, keys):
    # type: (Any, Any) -> None
    set_tables.take_over(table, _intersection(table, keys))


@generic
def _toggle(table, keys):
    # type: (Any, Any) -> None
    if keys is table:
        set_tables.clear(table)
    for key in keys if is_kind(keys, "sets", "dicts") else made_of(keys, False):
        if not _discard(table, key):
            add(table, key)


@per_site
def _union(table, keys):
    # type: (Any, Any) -> Any
    result = made_of(table, table._is_frozen)
    if keys is not table:
        _update(result, keys)
    return result


@generic
def _keep(result, keys, tested, wanted):
    # type: (Any, Any, Any, bool) -> None
    for key in keys:
        if (key in tested) == wanted:
            add(result, key)


@per_site
def _intersection(table, keys):
    # type: (Any, Any) -> Any
    result = made_of(None, table._is_frozen)
    if keys is table:
        _update(result, table)
    elif is_kind(keys, "sets") and len(keys) > len(table):
        _keep(result, table, keys, True)
    else:
        _keep(result, keys, table, True)
    return result


@per_site
def _difference(table, keys):
    # type: (Any, Any) -> Any
    result = made_of(None, table._is_frozen)
    if is_kind(keys, "sets", "dicts") and len(table) >> 2 <= len(keys):
        _keep(result, table, keys, False)
    else:
        _update(result, table)
        _subtract(result, keys)
    return result


@per_site
def method_symmetric_difference(table, keys):
    # type: (Any, Any) -> Any
    result = made_of(keys, table._is_frozen)
    _toggle(result, table)
    return result


@per_site
def method_union(table, *others):
    # type: (Any, *Any) -> Any
    result = made_of(table, False)
    method_update(result, *others)
    result._is_frozen = table._is_frozen
    return result


def _with_each(combine):
    # type: (Callable[[Any, Any], Any]) -> Callable[..., Any]
    @per_site
    def method(table, *others):
        # type: (Any, *Any) -> Any
        if is_kind(others, "long_tuple"):
            result = made_of(table, table._is_frozen)
            for at, keys in enumerate(others):
                result = combine(result if at else table, keys)
            return result
        if len(others) == 0:
            return made_of(table, table._is_frozen)
        result = combine(table, others[0])
        if len(others) > 1:
            for keys in others[1:]:
                result = combine(result, keys)
        return result

    return method


def _in_place_with_each(change):
    # type: (Callable[[Any, Any], None]) -> Callable[..., None]
    @generic
    def method(table, *others):
        # type: (Any, *Any) -> None
        if is_kind(others, "long_tuple"):
            for keys in others:
                change(_changing(table, "update"), keys)
        elif len(others) > 0:
            change(_changing(table, "update"), others[0])
            method(table, *others[1:])

    return method


method_intersection = _with_each(_intersection)
method_difference = _with_each(_difference)
method_update = _in_place_with_each(_update)
method_intersection_update = _in_place_with_each(_intersect)
method_difference_update = _in_place_with_each(_subtract)
method_symmetric_difference_update = _in_place_with_each(_toggle)


@inline
@generic
def _operand(keys):
    # type: (Any) -> Any
    if not is_kind(keys, "sets", "views"):
        reject("this operator of a set needs another set")
    return keys


def _operators(combine, change):
    # type: (Any, Any) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]
    @per_site
    def in_place(table, keys):
        # type: (Any, Any) -> Any
        if table._is_frozen:
            return combine(table, keys)
        change(table, _operand(keys))
        return table

    return per_site(lambda table, keys: combine(table, _operand(keys))), in_place


op_or, op_ior = _operators(_union, _update)
op_and, op_iand = _operators(_intersection, _intersect)
op_sub, op_isub = _operators(_difference, _subtract)
op_xor, op_ixor = _operators(method_symmetric_difference, _toggle)


@generic
def method_issuperset(table, keys):
    # type: (Any, Any) -> bool
    for key in keys:
        if key not in table:
            return False
    return True


@generic
def method_issubset(table, keys):
    # type: (Any, Any) -> bool
    return method_issuperset(keys if is_kind(keys, "sets") else made_of(keys, False), table)


@generic
def method_isdisjoint(table, keys):
    # type: (Any, Any) -> bool
    for key in keys:
        if key in table:
            return False
    return True


@generic
def op_eq(table, other):
    # type: (Any, Any) -> bool
    if not is_kind(other, "sets", "views"):
        return False
    if table is None or other is None:
        return table is None and other is None
    return len(table) == len(other) and method_issuperset(table, other)


@generic
def op_lt(table, other):
    # type: (Any, Any) -> bool
    return len(table) < len(other) and method_issuperset(other, table)


op_le = method_issubset


@generic
def op_type(table):
    # type: (Any) -> Any
    return frozenset if table._is_frozen else set


@generic
def method___repr__(table):
    # type: (Any) -> str
    text = "{" + ", ".join([repr(key) for key in table]) + "}" if table else ""
    if table._is_frozen:
        return "frozenset(" + text + ")"
    return text or "set()"


@inline
@generic
def op_contains(table, key):
    # type: (Any, Any) -> bool
    return lookup(table, key) >= 0


# A cursor has above its slot the size that the set must keep.
_SLOT = 0xFFFFFFFF


@inline
@generic
def op_iter_start(table):
    # type: (Any) -> int
    set_tables.prove(table)
    return scalar("int_shl", table._live, 32) | next_held(table._marks, 0)


@inline
@generic
def op_iter_more(table, cursor):
    # type: (Any, int) -> bool
    return cursor & _SLOT < len(table._marks)


@inline
@generic
def op_iter_item(table, cursor):
    # type: (Any, int) -> Any
    return item(table._keys, cursor & _SLOT)


@inline
@generic
def op_iter_step(table, cursor):
    # type: (Any, int) -> int
    if cursor >> 32 != table._live:
        raise RuntimeError("Set changed size during iteration")
    return cursor & ~_SLOT | next_held(table._marks, (cursor & _SLOT) + 1)
