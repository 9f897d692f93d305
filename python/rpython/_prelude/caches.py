"""`functools.lru_cache`, `cache` and `cached_property`.

A cache is a record with the `_function`, the `_results` from least to most recently used, and a
`_limit` on their number, or -1.
"""

import functools

from rpython._prelude import partials
from rpython._prelude.intrinsics import generic, is_kind, new_record, per_site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_Info = getattr(functools, "_CacheInfo", None)  # type: Any


def prebuilt(wrapper):
    # type: (Any) -> dict[str, object]
    limit = wrapper.cache_info().maxsize
    fields = {"_function": wrapper.__wrapped__, "_results": {}, "_hits": 0, "_misses": 0}
    return dict(fields, _limit=-1 if limit is None else limit)


def class_members(name, member):
    # type: (str, Any) -> dict[str, object]
    """What stands for a cached method or property in a class."""
    if hasattr(member, "cache_info"):
        return {name: generic(lambda *arguments: member(*arguments))}
    compute, value, is_known = member.func, "_value_of_" + name, "_knows_" + name

    @generic
    def assign(instance, result):
        # type: (Any, Any) -> None
        setattr(instance, value, result)
        setattr(instance, is_known, True)

    @generic
    def read(instance):
        # type: (Any) -> Any
        if not getattr(instance, is_known):
            assign(instance, compute(instance))
        return getattr(instance, value)

    return {name: property(read, assign), is_known: False}


@per_site
def new(limit, function):
    # type: (int | None, Any) -> Any
    cache = new_record("caches")
    cache._function = function
    cache._results = {}
    cache._hits = cache._misses = 0
    cache._limit = -1 if limit is None else max(limit, 0)
    return cache


@per_site
def decorator(maxsize):
    # type: (Any) -> Any
    return partials.new(new, maxsize) if is_kind(maxsize, "none", "int") else new(128, maxsize)


@generic
def op_call(cache, *arguments):
    # type: (Any, *Any) -> Any
    results = cache._results
    if arguments in results:
        cache._hits += 1
        if cache._limit >= 0:
            results.move_to_end(arguments)
        return results[arguments]
    cache._misses += 1
    result = results[arguments] = cache._function(*arguments)
    if 0 <= cache._limit < len(results):
        results.popitem(False)
    return result


@generic
def method_cache_clear(cache):
    # type: (Any) -> None
    cache._results.clear()
    cache._hits = cache._misses = 0


@generic
def method_cache_info(cache):
    # type: (Any) -> Any
    limit = None if cache._limit < 0 else cache._limit
    return _Info(cache._hits, cache._misses, limit, len(cache._results))
