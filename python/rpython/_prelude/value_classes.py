"""The methods of dataclasses, enums and named tuples. The host puts them in each such class.

`_keelback_plain_` gives the number, string or tuple that an instance stands for in operators.
"""

from rpython._prelude.intrinsics import class_name, generic, inline, is_kind, memo
from rpython.rlib.unroll import unrolling_iterable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


def _getter(names):
    # type: (list[str]) -> Callable[[Any], Any]
    """A function from an instance to the tuple of these attributes."""
    each = unrolling_iterable(names)

    @inline
    @generic
    def values(self):
        # type: (Any) -> Any
        result = ()  # type: Any
        for name in each:
            result += (getattr(self, name),)
        return result

    return values


def _representer(names):
    # type: (list[str]) -> Callable[[Any], str]
    labels = [(", " if index else "") + name + "=" for index, name in enumerate(names)]
    each = unrolling_iterable(zip(labels, names))

    @generic
    def represent(self):
        # type: (Any) -> str
        text = class_name(self) + "("
        for label, name in each:
            text += label + repr(getattr(self, name))
        return text + ")"

    return represent


def _hasher(values):
    # type: (Callable[[Any], Any]) -> Callable[[Any], int]
    return generic(lambda self: hash(values(self)))


def dataclass_members(cls, fields):
    # type: (Any, list[Any]) -> dict[str, object]
    compared = _getter([field.name for field in fields if field.compare])
    hashed = [it.name for it in fields if (it.compare if it.hash is None else it.hash)]

    @generic
    def equal(self, other):
        # type: (Any, Any) -> bool
        if isinstance(other, cls) and other.__class__ is self.__class__:
            return self is other or compared(self) == compared(other)
        return False

    return {
        "__repr__": _representer([field.name for field in fields if field.repr]),
        "__hash__": _hasher(_getter(hashed)),
        "__eq__": equal,
        "__lt__": generic(lambda self, other: compared(self) < compared(other)),
        "__le__": generic(lambda self, other: compared(self) <= compared(other)),
        "__gt__": generic(lambda self, other: compared(self) > compared(other)),
        "__ge__": generic(lambda self, other: compared(self) >= compared(other)),
    }


def named_tuple_members(fields):
    # type: (list[str]) -> dict[str, object]
    values = _getter(fields)
    return {
        "_keelback_plain_": values,
        "__repr__": _representer(fields),
        "__hash__": _hasher(values),
        "__eq__": generic(lambda self, other: values(self) == other),
    }


@inline
@generic
def _value(self):
    # type: (Any) -> Any
    return self._value_


def enum_members(cls):
    # type: (Any) -> dict[str, object]
    members, by_name = list(cls), dict(cls.__members__)
    is_plain = issubclass(cls, (int, float, str, bytes))

    @memo
    def by_value():
        # type: () -> dict[Any, Any]
        return {member.value: member for member in members}

    @generic
    def look_up(value):
        # type: (Any) -> Any
        if is_kind(value, "instance") and isinstance(value, cls):
            return value
        if value not in by_value():
            raise ValueError(repr(value) + " is not a valid " + cls.__name__)
        return by_value()[value]

    @generic
    def formatted(self, spec):
        # type: (Any, str) -> str
        if spec == "":
            return self._format_
        return format(self._value_ if is_plain else str(self), spec)

    result = {
        "_immutable_fields_": ["_name_", "_value_"],
        "_keelback_constructor_": look_up,
        "_keelback_members_": members,
        "_keelback_by_name_": by_name,
        "name": property(inline(generic(lambda self: self._name_))),
        "value": property(_value),
        "__str__": generic(lambda self: self._str_),
        "__repr__": generic(lambda self: self._repr_),
        "__format__": formatted,
    }  # type: dict[str, object]
    if is_plain:
        result.update(_keelback_plain_=_value, __int__=_value, __index__=_value, __float__=_value)
    return result
