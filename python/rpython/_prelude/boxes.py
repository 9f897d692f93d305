"""Built-in values as instances, so that those of different types can meet.

The compiler puts such a value in a box where it meets another, and takes it out where `isinstance`
has shown its type. In between, the special methods of the box do what the value's would.
"""

import functools

from rpython._prelude.intrinsics import fail, generic, has_method, inline, is_kind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    Function = Callable[..., Any]

_CLASSES = {
    "bool": bool,
    "int": int,
    "float": float,
    "text": str,
    "bytes": bytes,
    "tuple": tuple,
    "list": list,
    "dicts": dict,
}
_CALLABLES = {"partials": functools.partial, "caches": type(functools.lru_cache()(len))}


def box_class(kind):
    # type: (str) -> type
    """A new class, whose instances stand for their `_boxed_`."""
    cls = _CLASSES.get(kind) or _CALLABLES[kind]  # type: Any
    operations = _OPERATIONS if kind in _CLASSES else {"__call__": _call}
    members = {name: _method(operations[name]) for name in operations}  # type: dict[str, Any]
    members.update(_keelback_box_=cls, _immutable_fields_=["_boxed_"])
    return type(cls.__name__, (object,), members)


def _method(operation):
    # type: (Function) -> Function
    """Each class needs a function of its own, in which the value has one type."""
    return inline(generic(lambda self, *others: operation(self._boxed_, *others)))


def _small(function):
    # type: (Function) -> Function
    return inline(generic(function))


@_small
def _call(function, *arguments):
    # type: (Any, *Any) -> Any
    return function(*arguments)


@_small
def _is_number(value):
    # type: (Any) -> bool
    return is_kind(value, "bool", "int", "float")


@_small
def _is_sequence(value):
    # type: (Any) -> bool
    return is_kind(value, "char", "text", "byte", "bytes", "tuple", "long_tuple", "list")


@_small
def _are_like_sequences(left, right):
    # type: (Any, Any) -> bool
    if is_kind(left, "char", "text"):
        return is_kind(right, "char", "text")
    if is_kind(left, "byte", "bytes"):
        return is_kind(right, "byte", "bytes")
    if is_kind(left, "tuple", "long_tuple"):
        return is_kind(right, "tuple", "long_tuple")
    return is_kind(left, "list") and is_kind(right, "list")


@generic
def _refuse(template, *values):
    # type: (str, *Any) -> Any
    for name in _type_names(values):
        template = template.replace("{}", name, 1)
    raise TypeError(template)


@generic
def _type_names(values):
    # type: (Any) -> list[str]
    return [type(values[0]).__name__] + _type_names(values[1:]) if len(values) > 0 else []


def _binary(symbol, reflection):
    # type: (str, str) -> Function
    """Takes a value and any other. If that is a box, its method `reflection` comes back here."""
    operate = _small(eval("lambda left, right: left %s right" % symbol))
    mirrored = {"<": "__gt__", "<=": "__ge__", ">": "__lt__", ">=": "__le__"}.get(symbol, "")
    is_order = bool(mirrored)
    is_bitwise = symbol in ("&", "|", "^", "<<", ">>")
    mismatch = "unsupported operand type(s) for %s: '{}' and '{}'" % symbol
    if is_order:
        mismatch = "'%s' not supported between instances of '{}' and '{}'" % symbol

    @_small
    def apply(left, right):
        # type: (Any, Any) -> Any
        if symbol == "%" and is_kind(left, "char", "text", "byte", "bytes"):
            fail("value", "the format on the left of `%` must be a constant")
        if left is None or right is None:
            return _refuse(mismatch, left, right)
        if has_method(left, "_keelback_plain_") and hasattr(left, "_keelback_plain_"):
            return apply(left._keelback_plain_(), right)
        if is_kind(right, "instance"):
            if hasattr(right, reflection):
                return getattr(right, reflection)(left)
            if is_order and hasattr(right, mirrored):
                return getattr(right, mirrored)(left)
            if hasattr(right, "_keelback_plain_"):
                return apply(left, right._keelback_plain_())
            return _refuse(mismatch, left, right)
        if is_bitwise:
            if isinstance(left, int) and isinstance(right, int):
                return operate(left, right)
        elif _is_number(left) and _is_number(right):
            return operate(left, right)
        elif (is_order or symbol == "+") and _are_like_sequences(left, right):
            return operate(left, right)
        elif symbol == "+" and is_kind(left, "char", "text", "tuple", "long_tuple", "list"):
            _refuse('can only concatenate {} (not "{}") to {}', left, right, left)
        elif symbol == "*" and _is_sequence(left) and isinstance(right, int):
            return operate(left, right)
        elif symbol == "*" and _is_sequence(right) and isinstance(left, int):
            return operate(left, right)
        return _refuse(mismatch, left, right)

    return apply


def _reflected(operation):
    # type: (Function) -> Function
    return _small(lambda right, left: operation(left, right))


def _for_numbers(operation, complaint):
    # type: (Function, str) -> Function

    @_small
    def apply(value, *others):
        # type: (Any, *Any) -> Any
        return operation(value, *others) if _is_number(value) else _refuse(complaint, value)

    return apply


def _for_containers(operation, complaint):
    # type: (Function, str) -> Function
    operation = _small(operation)

    @_small
    def apply(value, *others):
        # type: (Any, *Any) -> Any
        return _refuse(complaint, value) if _is_number(value) else operation(value, *others)

    return apply


@_small
def _index(value):
    # type: (Any) -> int
    if is_kind(value, "bool", "int"):
        return int(value)
    return _refuse("'{}' object cannot be interpreted as an integer", value)


@_small
def _hash(value):
    # type: (Any) -> int
    if is_kind(value, "list", "dicts"):
        return _refuse("unhashable type: '{}'", value)
    return hash(value)


@_small
def _add_in_place(left, right):
    # type: (Any, Any) -> Any
    if not is_kind(left, "list"):
        return _add(left, right)
    if _is_number(right):
        return _refuse("'{}' object is not iterable", right)
    left.extend(right)
    return left


def _items(container):
    # type: (Any) -> Any
    for item in container:
        yield item


@_small
def _takes(container, key):
    # type: (Any, Any) -> bool
    return is_kind(container, "dicts") or is_kind(key, "bool", "int", "instance", "slice_objects")


def _get_item(container, key):
    # type: (Any, Any) -> Any
    if _takes(container, key):
        return container[key]
    return _refuse("{} indices must be integers or slices, not {}", container, key)


@_small
def _set_item(container, key, value):
    # type: (Any, Any, Any) -> None
    if not is_kind(container, "list", "dicts"):
        _refuse("'{}' object does not support item assignment", container)
    elif _takes(container, key):
        container[key] = value
    else:
        _refuse("{} indices must be integers or slices, not {}", container, key)


@_small
def _delete_item(container, key):
    # type: (Any, Any) -> None
    if not is_kind(container, "list", "dicts"):
        _refuse("'{}' object doesn't support item deletion", container)
    elif _takes(container, key):
        del container[key]
    else:
        _refuse("{} indices must be integers or slices, not {}", container, key)


def _contains(container, item):
    # type: (Any, Any) -> bool
    if is_kind(container, "text"):
        if isinstance(item, str):
            return item in container
        return _refuse("'in <string>' requires string as left operand, not {}", item)
    if is_kind(container, "bytes"):
        if isinstance(item, bytes):
            return item in container
        if isinstance(item, int):
            return int(item) in container
        return _refuse("a bytes-like object is required, not '{}'", item)
    return item in container


_OPERATIONS = {
    "__bool__": bool,
    "__str__": str,
    "__repr__": repr,
    "__format__": format,
    "__hash__": _hash,
    "__eq__": _small(lambda left, right: right is not None and left == right),
    "__int__": _for_numbers(int, "int() argument must be a string or a real number, not '{}'"),
    "__float__": _for_numbers(float, "must be real number, not {}"),
    "__index__": _index,
    "__round__": _for_numbers(round, "type {} doesn't define __round__ method"),
    "__abs__": _for_numbers(abs, "bad operand type for abs(): '{}'"),
    "__neg__": _for_numbers(_small(lambda it: -it), "bad operand type for unary -: '{}'"),
    "__pos__": _for_numbers(_small(lambda it: +it), "bad operand type for unary +: '{}'"),
    "__invert__": _small(lambda it: ~_index(it)),
    "__iadd__": _add_in_place,
    "__len__": _for_containers(lambda it: len(it), "object of type '{}' has no len()"),
    "__iter__": _for_containers(_items, "'{}' object is not iterable"),
    "__contains__": _for_containers(_contains, "argument of type '{}' is not iterable"),
    "__getitem__": _for_containers(_get_item, "'{}' object is not subscriptable"),
    "__setitem__": _set_item,
    "__delitem__": _delete_item,
}  # type: dict[str, Function]


def _define_binary_operators():
    # type: () -> None
    names = "add sub mul truediv floordiv mod pow lshift rshift and or xor lt le gt ge".split()
    for name, symbol in zip(names, "+ - * / // % ** << >> & | ^ < <= > >=".split()):
        reflection = "__r%s__" % name
        _OPERATIONS["__%s__" % name] = operation = _binary(symbol, reflection)
        _OPERATIONS[reflection] = _reflected(operation)


_define_binary_operators()
_add = _OPERATIONS["__add__"]
