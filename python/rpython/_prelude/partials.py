"""`functools`. A `partial` is a record with the `_function` and its first `_arguments`."""

from rpython._prelude.intrinsics import generic, inline, new_record, per_site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


@per_site
def new(function, *arguments):
    # type: (Any, *Any) -> Any
    partial = new_record("partials")
    partial._function = function
    partial._arguments = arguments
    return partial


call_partial = new


@per_site
def op_call(partial, *arguments, **keywords):
    # type: (Any, *Any, **Any) -> Any
    return partial._function(*(partial._arguments + arguments), **keywords)


def function_for(partial):
    # type: (Any) -> Callable[..., Any]
    """What stands for a `partial` that was made while importing."""
    scope = {"given_" + name: value for name, value in partial.keywords.items()}
    scope.update(function=partial.func, first=partial.args)
    given = "".join("%s=given_%s, " % (name, name) for name in partial.keywords)
    source = "lambda *rest, **named: function(*(first + rest), %s**named)" % given
    return generic(eval(source, scope))


@per_site
def call_lru_cache(maxsize=128):
    # type: (Any) -> Any
    from rpython._prelude.caches import decorator

    return decorator(maxsize)


@per_site
def call_cache(function):
    # type: (Any) -> Any
    from rpython._prelude.caches import new

    return new(None, function)


@inline
@generic
def unchanged(value):
    # type: (Any) -> Any
    return value


@generic
def call_wraps(wrapped):
    # type: (Any) -> Any
    """A function that is made at run time has no attributes to set."""
    return unchanged


@generic
def call_reduce(function, iterable, *initial):
    # type: (Callable[..., Any], Any, *Any) -> Any
    values = iter(iterable)
    try:
        result = next(values) if len(initial) == 0 else initial[0]
    except StopIteration:
        raise TypeError("reduce() of empty iterable with no initial value")
    for value in values:
        result = function(result, value)
    return result


@per_site
def call_cmp_to_key(compare):
    # type: (Any) -> Any
    return new(_keyed, compare)


@per_site
def _keyed(compare, value):
    # type: (Any, Any) -> Any
    key = new_record("partials")
    key._function = compare
    key._arguments = (value,)
    return key


@generic
def op_lt(left, right):
    # type: (Any, Any) -> bool
    """Orders the keys that `cmp_to_key` gives."""
    return left._function(left._arguments[0], right._arguments[0]) < 0
