"""The methods of dataclasses, enums and named tuples. The host puts them in each such class.

`_keelback_plain_` gives the number, string or tuple that an instance stands for in operators.
"""

from rpython._prelude.formatting import unless_nested
from rpython._prelude.intrinsics import (
    allocate,
    generic,
    generic_on,
    has_method,
    inline,
    is_kind,
    memo,
    per_site,
    reject,
)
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


def _representer(names, title):
    # type: (list[str], str) -> Callable[[Any], str]
    labels = [(", " if index else "") + name + "=" for index, name in enumerate(names)]
    each = unrolling_iterable(zip(labels, names))

    @generic
    def represent(self):
        # type: (Any) -> str
        text = getattr(self.__class__, title) + "("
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
    represent = _representer([field.name for field in fields if field.repr], "__qualname__")
    hashed = [it.name for it in fields if (it.compare if it.hash is None else it.hash)]

    @generic
    def equal(self, other):
        # type: (Any, Any) -> bool
        if isinstance(other, cls) and other.__class__ is self.__class__:
            return self is other or compared(self) == compared(other)
        return False

    return {
        "__repr__": generic(lambda self: unless_nested(represent, self, "...")),
        "__hash__": _hasher(_getter(hashed)),
        "__eq__": equal,
        "__lt__": generic(lambda self, other: compared(self) < compared(other)),
        "__le__": generic(lambda self, other: compared(self) <= compared(other)),
        "__gt__": generic(lambda self, other: compared(self) > compared(other)),
        "__ge__": generic(lambda self, other: compared(self) >= compared(other)),
    }


def _dict_maker(names):
    # type: (list[str]) -> Callable[[Any], Any]
    each = unrolling_iterable(names)
    return generic(lambda self: {name: getattr(self, name) for name in each})


def dataclass_views(fields):
    # type: (list[Any]) -> dict[str, object]
    names = [field.name for field in fields]
    each = unrolling_iterable(names)

    @generic
    def copy(self):
        # type: (Any) -> Any
        made = allocate(self.__class__)
        for name in each:
            setattr(made, name, getattr(self, name))
        return made

    return {"_as_tuple_": _getter(names), "_as_dict_": _dict_maker(names), "_copy_": copy}


@generic
def call_replace(instance, **changes):
    # type: (Any, **Any) -> Any
    return instance.__replace__(**changes)


@generic_on(1)
def _exported(value, as_dict):
    # type: (Any, bool) -> Any
    """A field as `astuple` or `asdict` gives it."""
    if has_method(value, "_as_tuple_"):
        return None if value is None else call_asdict(value) if as_dict else call_astuple(value)
    if is_kind(value, "tuple") and len(value) > 0:
        return (_exported(value[0], as_dict),) + _exported(value[1:], as_dict)
    if is_kind(value, "list"):
        return [_exported(each, as_dict) for each in value]
    if is_kind(value, "dicts"):
        return {key: _exported(value[key], as_dict) for key in value}
    return value


@generic
def call_astuple(instance):
    # type: (Any) -> Any
    return _exported(instance._as_tuple_(), False)


@generic
def call_asdict(instance):
    # type: (Any) -> Any
    return _exported(instance._as_dict_(), True)


@per_site
def call_copy(value):
    # type: (Any) -> Any
    if is_kind(value, "list", "dicts", "sets", "deques", "bytearrays"):
        return value.copy()
    if has_method(value, "__copy__"):
        return value.__copy__()
    if has_method(value, "_copy_"):
        return value._copy_()
    if is_kind(value, "instance") and not has_method(value, "_keelback_frozen_"):
        reject("only a dataclass or a class with `__copy__` can be copied")
    return value


def named_tuple_members(fields):
    # type: (list[str]) -> dict[str, object]
    values = _getter(fields)
    return {
        "_keelback_plain_": values,
        "_asdict": _dict_maker(fields),
        "_make": classmethod(generic(lambda cls, values: cls(*values))),
        "__repr__": _representer(fields, "__name__"),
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
    is_flag = any(base.__name__ == "Flag" and base.__module__ == "enum" for base in cls.__mro__)

    has_fallback = cls._missing_.__module__ != "enum"

    @memo
    def by_value():
        # type: () -> dict[Any, Any]
        if is_flag:
            return {bits: cls(bits) for bits in _combinations(by_name.values())}
        return {member.value: member for member in members}

    @generic
    def look_up(value):
        # type: (Any) -> Any
        if is_kind(value, "instance") and isinstance(value, cls):
            return value
        if value not in by_value():
            found = cls._missing_(value) if has_fallback else None
            if found is not None:
                return found
            raise ValueError(repr(value) + " is not a valid " + cls.__name__)
        return by_value()[value]

    @generic
    def formatted(self, spec):
        # type: (Any, str) -> str
        if spec == "":
            return self._format_
        return format(self._value_ if is_plain else str(self), spec)

    families = [(int, float), str, bytes]  # type: list[Any]
    alike = tuple(it for it in families if issubclass(cls, it))

    @generic
    def equals(self, other):
        # type: (Any, Any) -> bool
        """For where it meets instances of other classes."""
        if is_kind(other, "instance"):
            return other is not None and other == self._value_
        return isinstance(other, alike) and self._value_ == other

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
        result["_equals_plainly_"] = equals
        result["_is_true_plainly_"] = generic(lambda self: bool(self._value_))
        result["__hash__"] = generic(lambda self: hash(self._value_))
    if is_flag:
        result.update(_flag_members(cls, look_up))
    return result


# Every combination of a `Flag` is prebuilt, so that `is` works.
_FLAG_BITS_LIMIT = 12


def _combinations(members):
    # type: (Any) -> list[int]
    used = [1 << at for at in range(64) if any(it.value >> at & 1 for it in members)]
    if len(used) > _FLAG_BITS_LIMIT:
        raise ValueError("a Flag may have at most %d bits" % _FLAG_BITS_LIMIT)
    combinations = [0]
    for bit in used:
        combinations += [known | bit for known in combinations]
    return combinations


def _flag_members(cls, look_up):
    # type: (Any, Callable[[int], Any]) -> dict[str, object]
    singles = [it for it in cls if it.value and it.value & (it.value - 1) == 0]
    every_bit = sum(it.value for it in singles)

    @generic
    def bits(flag):
        # type: (Any) -> int
        return flag._value_ if is_kind(flag, "instance") else flag

    members = {
        "__or__": lambda self, other: look_up(self._value_ | bits(other)),
        "__and__": lambda self, other: look_up(self._value_ & bits(other)),
        "__xor__": lambda self, other: look_up(self._value_ ^ bits(other)),
        "__invert__": lambda self: look_up(self._value_ ^ every_bit),
        "__bool__": lambda self: self._value_ != 0,
        "__contains__": lambda self, other: bits(other) & ~self._value_ == 0,
        "__iter__": lambda self: iter([it for it in singles if it in self]),
        "__len__": lambda self: self._value_.bit_count(),
    }  # type: dict[str, Any]
    members.update({"__r" + name[2:]: members[name] for name in ("__or__", "__and__", "__xor__")})
    return {name: generic(members[name]) for name in members}
