"""Instances, generators, classes, functions and weak references.

Python 2 programs get only the special methods that the original calls: those of containers and
iterators. Their other special methods are often not RPython.
"""

from rpython._prelude import generators
from rpython._prelude.intrinsics import (
    PY3,
    fail,
    generic,
    generic_on,
    has_method,
    inline,
    is_kind,
    new_weakref,
    reject,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator


@inline
@generic
def init(instance):
    # type: (Any) -> None
    """`object.__init__`."""


@inline
@generic_on(1)
def set_attribute(instance, name, value):
    # type: (Any, str, Any) -> None
    """`object.__setattr__`."""
    setattr(instance, name, value)


@inline
@generic
def still_holds(found, expected):
    # type: (bool, bool) -> None
    """An attribute passes the `isinstance` test that it passed a moment ago."""
    if found != expected:
        fail("attribute", "an attribute changed its class after `isinstance` had tested it")


@generic
def weak_reference(target):
    # type: (Any) -> Any
    return new_weakref(target)


@generic
def method_next(generator):
    # type: (Any) -> Any
    for value in generator:
        return value
    stop = StopIteration()  # type: Any
    if PY3:
        stop._result = generators.take_result(None)
    raise stop


method___next__ = method_next
method_send = generators.send
method_throw = generators.throw
method_close = generators.close


@generic
def advance(iterator):
    # type: (Any) -> Any
    if not is_kind(iterator, "instance"):
        return method_next(iterator)
    return iterator.__next__() if PY3 else iterator.next()


@generic
def op_iter(iterable):
    # type: (Any) -> Iterator[Any]
    if PY3 and not has_method(iterable, "__iter__") and has_method(iterable, "__getitem__"):
        at = 0
        while True:
            try:
                value = iterable[at]
            except IndexError:
                return
            yield value
            at += 1
    iterator = iterable.__iter__()
    if not is_kind(iterator, "instance"):
        for value in iterator:
            yield value
        return
    while True:
        try:
            value = advance(iterator)
        except StopIteration:
            return
        yield value


@inline
@generic
def op_eq(left, right):
    # type: (Any, Any) -> bool
    if is_kind(left, "instance") and is_kind(right, "instance"):
        if has_method(left, "_keelback_equal_") and left is not None and right is not None:
            return left._keelback_equal_(right)
    if PY3 and is_kind(left, "instance") and has_method(left, "__eq__"):
        if left is not None and hasattr(left, "__eq__"):
            return left.__eq__(right)
    if has_method(left, "_equals_plainly_"):
        if left is not None and hasattr(left, "_equals_plainly_"):
            return left._equals_plainly_(right)
    if PY3 and is_kind(right, "instance") and has_method(right, "__eq__"):
        if right is not None and hasattr(right, "__eq__"):
            return right.__eq__(left)
    if is_kind(right, "bool", "int", "uint", "float", "byte", "char"):
        return False
    return left is right


@inline
@generic
def is_false(value):
    # type: (Any) -> bool
    return not value


@inline
@generic
def op_ne(left, right):
    # type: (Any, Any) -> bool
    if PY3 and is_kind(left, "instance") and has_method(left, "__ne__"):
        if left is not None and hasattr(left, "__ne__"):
            return left.__ne__(right)
    if PY3 and is_kind(right, "instance") and has_method(right, "__ne__"):
        if left is None and right is not None and hasattr(right, "__ne__"):
            return right.__ne__(None)
    return not op_eq(left, right)


@inline
@generic
def op_bool(instance):
    # type: (Any) -> bool
    if hasattr(instance, "__bool__"):
        return instance.__bool__()
    if hasattr(instance, "_is_true_plainly_"):
        return instance._is_true_plainly_()
    return not hasattr(instance, "__len__") or instance.__len__() != 0


@generic
def op_len(container):
    # type: (Any) -> int
    if not is_kind(container, "instance"):
        reject("this value has no length")
    return container.__len__()


@inline
@generic
def op_getitem(container, key):
    # type: (Any, Any) -> Any
    return container.__getitem__(key)


@inline
@generic
def op_setitem(container, key, value):
    # type: (Any, Any, Any) -> None
    container.__setitem__(key, value)


@generic
def op_delitem(container, key):
    # type: (Any, Any) -> None
    container.__delitem__(key)


@generic
def op_getslice(container, start, stop, step):
    # type: (Any, Any, Any, Any) -> Any
    if has_method(container, "_keelback_slice_") and step is None:
        return container._keelback_slice_(start, stop)
    if PY3:
        return container.__getitem__(slice(start, stop, step))
    if step is not None:
        reject("an instance cannot be sliced this way")
    return container.__getslice__(0 if start is None else start, _END if stop is None else stop)


@generic
def op_setslice(container, start, stop, step, values):
    # type: (Any, Any, Any, Any, Any) -> None
    if has_method(container, "_keelback_set_slice_") and step is None:
        return container._keelback_set_slice_(start, stop, values)
    if PY3:
        return container.__setitem__(slice(start, stop, step), values)
    if step is not None:
        reject("an instance cannot be sliced this way")
    container.__setslice__(0 if start is None else start, _END if stop is None else stop, values)


_END = 0x7FFFFFFFFFFFFFFF


@generic
def array_of(array_type, items):
    # type: (Any, Any) -> Any
    """`array_type(*items)`, for an array of `ctypes`."""
    array = array_type()
    for at, value in enumerate(items):
        array[at] = value
    return array


@generic
def op_contains(container, value):
    # type: (Any, Any) -> bool
    if is_kind(container, "instance") and has_method(container, "__contains__"):
        return bool(container.__contains__(value))
    for other in container:
        if other == value:
            return True
    return False


def _operator(name, fallback):
    # type: (str, str) -> Callable[..., Any]
    """Calls a special method, or else another."""

    @generic
    def apply(operand, *others):
        # type: (Any, *Any) -> Any
        if is_kind(operand, "instance") and has_method(operand, name):
            return getattr(operand, name)(*others)
        if is_kind(operand, "instance") and has_method(operand, fallback):
            return getattr(operand, fallback)(*others)
        if is_kind(operand, "class") and name == "__mul__":
            from rpython._c.c_types.members import array_type_class

            return array_type_class(operand)(*others)
        reject("this operator is not defined for the value")

    return apply


def _comparison(name, mirrored):
    # type: (str, str) -> Callable[..., Any]
    @generic
    def compare(left, right):
        # type: (Any, Any) -> Any
        if is_kind(left, "instance") and has_method(left, name):
            return getattr(left, name)(right)
        if is_kind(right, "instance") and has_method(right, mirrored):
            return getattr(right, mirrored)(left)
        reject("these values have no order")

    return compare


def _define_operators():
    # type: () -> None
    for name in "add sub mul truediv floordiv mod pow lshift rshift and or xor".split():
        globals()["op_" + name] = _operator("__%s__" % name, "__%s__" % name)
        globals()["op_i" + name] = _operator("__i%s__" % name, "__%s__" % name)
    for name in "neg pos invert abs".split():
        globals()["op_" + name] = _operator("__%s__" % name, "__%s__" % name)
    for name, mirrored in [("lt", "gt"), ("gt", "lt"), ("le", "ge"), ("ge", "le")]:
        globals()["op_" + name] = _comparison("__%s__" % name, "__%s__" % mirrored)


_define_operators()
