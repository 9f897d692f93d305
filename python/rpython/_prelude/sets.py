"""Sets, which keep their insertion order."""

from rpython._prelude import tables
from rpython._prelude.intrinsics import as_item, generic, is_kind, item, new_record, per_site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

op_len = tables.op_len
op_contains = tables.op_contains
op_iter_start = tables.op_iter_start
op_iter_more = tables.op_iter_more
op_iter_item = tables.op_iter_item
op_iter_step = tables.op_iter_step
method_clear = tables.method_clear


@per_site
def new():
    # type: () -> Any
    table = new_record("sets")
    table._equal = table._hasher = None
    tables.reset(table)
    return table


@generic
def method_add(table, key):
    # type: (Any, Any) -> None
    stored = as_item(table._keys, key)
    hashed = tables.hash_for(table, stored)
    if tables.find(table, stored, hashed) < 0:
        tables.add(table, stored, hashed)


@generic
def _discard(table, key):
    # type: (Any, Any) -> bool
    entry = tables.lookup(table, key)
    if entry >= 0:
        tables.remove(table, entry)
    return entry >= 0


@generic
def method_discard(table, key):
    # type: (Any, Any) -> None
    _discard(table, key)


@generic
def method_remove(table, key):
    # type: (Any, Any) -> None
    if not _discard(table, key):
        tables.missing(key)


@generic
def method_pop(table):
    # type: (Any) -> Any
    entry = tables.end_entry(table, False)
    key = item(table._keys, entry)
    tables.remove(table, entry)
    return key


@generic
def op_ior(table, keys):
    # type: (Any, Any) -> Any
    for key in keys:
        method_add(table, key)
    return table


@generic
def op_isub(table, keys):
    # type: (Any, Any) -> Any
    for key in list(keys):
        _discard(table, key)
    return table


@generic
def op_iand(table, keys):
    # type: (Any, Any) -> Any
    return op_isub(table, method_difference(table, keys))


@generic
def op_ixor(table, keys):
    # type: (Any, Any) -> Any
    for key in method_copy(keys):
        if not _discard(table, key):
            method_add(table, key)
    return table


@generic
def method_update(table, keys):
    # type: (Any, Any) -> None
    op_ior(table, keys)


@generic
def method_difference_update(table, keys):
    # type: (Any, Any) -> None
    op_isub(table, keys)


@generic
def method_intersection_update(table, keys):
    # type: (Any, Any) -> None
    op_iand(table, keys)


@per_site
def method_copy(keys):
    # type: (Any) -> Any
    return op_ior(new(), keys)


@per_site
def method_union(table, keys):
    # type: (Any, Any) -> Any
    return op_ior(method_copy(table), keys)


@per_site
def method_difference(table, keys):
    # type: (Any, Any) -> Any
    return op_isub(method_copy(table), keys)


@per_site
def method_intersection(table, keys):
    # type: (Any, Any) -> Any
    common = new()
    for key in keys:
        if key in table:
            method_add(common, key)
    return common


@per_site
def method_symmetric_difference(table, keys):
    # type: (Any, Any) -> Any
    return op_ixor(method_copy(table), keys)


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
    return method_issuperset(keys if is_kind(keys, "sets") else method_copy(keys), table)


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
    if not is_kind(other, "sets"):
        return False
    if table is None or other is None:
        return table is None and other is None
    return len(table) == len(other) and method_issuperset(table, other)


@generic
def op_lt(table, other):
    # type: (Any, Any) -> bool
    return len(table) < len(other) and method_issuperset(other, table)


op_le = method_issubset
op_or = method_union
op_and = method_intersection
op_sub = method_difference
op_xor = method_symmetric_difference
