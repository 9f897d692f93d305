"""Classes as RPython sees them: one base, with the members of mixins copied in."""

from __future__ import absolute_import

import sys

from keelback_agent import c_classes, class_kinds
from keelback_agent.handles import FunctionType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _OldStyle:
    pass


class _Slotted(object):
    __slots__ = ("slot",)


CLASS_TYPES = (type, type(_OldStyle))
OldStyleInstance = type(_OldStyle()) if sys.version_info[0] == 2 else None
SlotType = type(vars(_Slotted)["slot"])
BUILTIN_MODULES = ("builtins", "__builtin__", "exceptions")
_BUILTINS = sys.modules["__builtin__" if sys.version_info[0] == 2 else "builtins"]
_HEAP_TYPE = 1 << 9
_IMMUTABLE_TYPE = 1 << 8 if sys.version_info >= (3, 10) else 0
_BOOKKEEPING = frozenset(
    "__dict__ __weakref__ __doc__ __module__ __firstlineno__ __static_attributes__".split()
)

# The copy of a mixin's function, by the `id` of the class that it was made for and of the function.
_copies = {}  # type: dict[tuple[int, int], object]
# The class is held so that its `id` stays its own.
_members = {}  # type: dict[int, tuple[Any, dict[str, Any]]]


def class_of(instance):
    # type: (Any) -> Any
    kind = type(instance)
    return instance.__class__ if kind is OldStyleInstance else kind


def is_builtin(cls):
    # type: (Any) -> bool
    if not isinstance(cls, type):
        return False
    if vars(_BUILTINS).get(cls.__name__) is cls:
        return True
    return cls.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) != _HEAP_TYPE


def resolution_order(cls):
    # type: (Any) -> list[Any]
    if isinstance(cls, type):
        return list(cls.__mro__)
    order = [cls]
    for base in cls.__bases__:
        order += [ancestor for ancestor in resolution_order(base) if ancestor not in order]
    return order


def is_mixin(cls):
    # type: (Any) -> bool
    return bool(vars(cls).get("_mixin_"))


def bases_of(cls):
    # type: (Any) -> list[Any]
    if c_classes.is_data(cls):
        return [c_classes.base_of(cls)]
    bases = [base for base in cls.__bases__ if base is not object and not is_mixin(base)]
    if class_kinds.is_enum(cls) or class_kinds.is_named_tuple(cls):
        bases = [base for base in bases if not is_builtin(base)]
    return (
        bases[:1] if is_builtin(cls) else [it for it in bases if not class_kinds.is_transparent(it)]
    )


def members_of(cls):
    # type: (Any) -> dict[str, Any]
    if id(cls) not in _members:
        _members[id(cls)] = (cls, {} if is_builtin(cls) else _collect_members(cls))
    return _members[id(cls)][1]


def _collect_members(cls):
    # type: (Any) -> dict[str, Any]
    members = dict(vars(cls))
    if any(is_mixin(base) for base in cls.__bases__):
        inherited = [ancestor for base in bases_of(cls) for ancestor in resolution_order(base)]
        seen = set(members) | {"_mixin_"}
        for ancestor in resolution_order(cls)[1:]:
            if ancestor is not object and ancestor not in inherited:
                for name in set(vars(ancestor)) - seen:
                    members[name] = _copy_member(cls, vars(ancestor)[name])
            seen.update(vars(ancestor))
    class_kinds.adapt(cls, members)
    return {
        name: value
        for name, value in members.items()
        if isinstance(name, str) and name not in _BOOKKEEPING and type(value) is not SlotType
    }


def _copy_member(cls, member):
    # type: (Any, Any) -> Any
    kind = type(member)
    if kind is property:
        return property(_copy_member(cls, member.fget), _copy_member(cls, member.fset))
    if kind is staticmethod or kind is classmethod:
        return kind(_copy_member(cls, member.__func__))
    if kind is not FunctionType:
        return member
    code, scope, name = member.__code__, member.__globals__, member.__name__
    copy = FunctionType(code, scope, name, member.__defaults__, member.__closure__)
    copy.__dict__.update(member.__dict__)
    copy.__doc__ = member.__doc__
    if sys.version_info[0] > 2:
        copy.__kwdefaults__ = member.__kwdefaults__
    return _copies.setdefault((id(cls), id(member)), copy)


def function_for(cls, function):
    # type: (Any, Any) -> Any
    """The copy of a mixin's function that the class has or inherits, or else the function."""
    order = resolution_order(cls)
    if any(is_mixin(ancestor) for ancestor in order[1:]):
        for ancestor in order:
            members_of(ancestor)
            if (id(ancestor), id(function)) in _copies:
                return _copies[id(ancestor), id(function)]
    return function
