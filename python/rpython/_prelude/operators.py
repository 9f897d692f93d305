"""The functions of `operator`, as the operators that they stand for."""

from __future__ import division

from rpython._prelude.intrinsics import foldable, generic, inline, reject, we_are_translated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_OPERATORS = {
    "abs": lambda a: abs(a),
    "neg": lambda a: -a,
    "pos": lambda a: +a,
    "invert": lambda a: ~a,
    "not_": lambda a: not a,
    "truth": lambda a: bool(a),
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "truediv": lambda a, b: a / b,
    "floordiv": lambda a, b: a // b,
    "mod": lambda a, b: a % b,
    "pow": lambda a, b: a**b,
    "lshift": lambda a, b: a << b,
    "rshift": lambda a, b: a >> b,
    "and_": lambda a, b: a & b,
    "or_": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "lt": lambda a, b: a < b,
    "le": lambda a, b: a <= b,
    "eq": lambda a, b: a == b,
    "ne": lambda a, b: a != b,
    "ge": lambda a, b: a >= b,
    "gt": lambda a, b: a > b,
    "is_": lambda a, b: a is b,
    "is_not": lambda a, b: a is not b,
    "contains": lambda a, b: b in a,
    "getitem": lambda a, b: a[b],
}  # type: dict[str, Callable[..., Any]]

globals().update(("call_" + name, inline(generic(_OPERATORS[name]))) for name in _OPERATORS)


@inline
@generic
def call_div(a, b):
    # type: (Any, Any) -> Any
    """Python 2's `/`."""
    return a / b if isinstance(a, float) or isinstance(b, float) else a // b


_GETTERS = {}  # type: dict[object, Callable[[Any], Any]]


def _getter(keys, spelling):
    # type: (tuple[Any, ...], str) -> Callable[[Any], Any]
    source = "lambda it: (%s)" % ", ".join(spelling % (key,) for key in keys)
    if source not in _GETTERS:
        _GETTERS[source] = inline(generic(eval(source)))
    return _GETTERS[source]


def function_for(getter):
    # type: (Any) -> Callable[[Any], Any]
    """What stands for an `itemgetter` or an `attrgetter` that was made while importing."""
    cls, keys = getter.__reduce__()
    return _getter(keys, "it[%r]" if cls.__name__ == "itemgetter" else "it.%s")


def _getter_maker(spelling):
    # type: (str) -> Callable[..., Any]
    @foldable
    def make(*keys):
        # type: (*Any) -> Any
        if we_are_translated():
            reject("the arguments of a getter must be constants: use a lambda")
        return _getter(keys, spelling)

    return make


call_itemgetter = _getter_maker("it[%r]")
call_attrgetter = _getter_maker("it.%s")

