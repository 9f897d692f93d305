"""Classes whose members are copied into each class that extends them.

A mixin says so with `_mixin_`. In Python 3, so is every ancestor of a class with several bases.
"""

from __future__ import absolute_import

import sys

from keelback_agent import class_kinds, classes
from keelback_agent.handles import FunctionType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The copy of a mixin's member, by the `id` of the class that it was made for and of the member.
_copies = {}  # type: dict[tuple[int, int], object]
_is_shared = {}  # type: dict[type, bool]


def is_mixin(cls):
    # type: (Any) -> bool
    if vars(cls).get("_mixin_"):
        return True
    if sys.version_info[0] == 2 or classes.is_builtin(cls) or class_kinds.is_transparent(cls):
        return False
    if cls not in _is_shared:
        below = type.__subclasses__(cls)  # type: list[type]
        _is_shared[cls] = any(_has_several_bases(it) or _is_implicit(it) for it in below)
    return _is_shared[cls]


def _is_implicit(cls):
    # type: (Any) -> bool
    return not vars(cls).get("_mixin_") and is_mixin(cls)


def _has_several_bases(cls):
    # type: (Any) -> bool
    bases = [it for it in cls.__bases__ if it is not object and not vars(it).get("_mixin_")]
    return sum(not class_kinds.is_transparent(base) for base in bases) > 1


def real_bases(cls):
    # type: (Any) -> list[Any]
    """Its bases, with the built-in ancestors of implicit mixins in their place."""
    bases = []  # type: list[Any]
    for base in cls.__bases__:
        if base is not object and not vars(base).get("_mixin_"):
            bases += real_bases(base) if is_mixin(base) else [base]
    unique = [base for at, base in enumerate(bases) if base not in bases[:at]]
    return [
        base
        for base in unique
        if not any(it is not base and base in classes.resolution_order(it) for it in unique)
    ]


def copy_into(cls, members):
    # type: (Any, dict[str, Any]) -> None
    if not any(is_mixin(base) for base in cls.__bases__):
        return
    inherited = [it for base in classes.bases_of(cls) for it in classes.resolution_order(base)]
    seen = set(members) | {"_mixin_"}
    for ancestor in classes.resolution_order(cls)[1:]:
        if ancestor not in inherited and is_compiled(ancestor):
            own = classes.own_members(ancestor)
            members.update({it: _copy(cls, ancestor, own[it]) for it in set(own) - seen})
        seen.update(vars(ancestor))


def is_compiled(ancestor):
    # type: (Any) -> bool
    return not classes.is_builtin(ancestor) and not class_kinds.is_transparent(ancestor)


def _copy(cls, mixin, member):
    # type: (Any, Any, Any) -> Any
    kind = type(member)
    if kind is property:
        return property(_copy(cls, mixin, member.fget), _copy(cls, mixin, member.fset))
    if kind is staticmethod or kind is classmethod:
        return kind(_copy(cls, mixin, member.__func__))
    if kind is not FunctionType:
        return member
    code, cells = member.__code__, member.__closure__
    if "__class__" in code.co_freevars:
        at = code.co_freevars.index("__class__")
        cells = cells[:at] + (type(cells[at])((cls, mixin)),) + cells[at + 1 :]
    copy = FunctionType(code, member.__globals__, member.__name__, member.__defaults__, cells)
    copy.__dict__.update(member.__dict__)
    copy.__doc__ = member.__doc__
    if sys.version_info[0] > 2:
        copy.__kwdefaults__ = member.__kwdefaults__
        copy.__annotations__ = member.__annotations__
    return _copies.setdefault((id(cls), id(member)), copy)


def function_for(cls, function):
    # type: (Any, Any) -> Any
    """The copy of a mixin's function that the class has or inherits, or else the function."""
    order = classes.resolution_order(cls)
    if any(is_mixin(ancestor) for ancestor in order[1:]):
        for ancestor in order:
            classes.members_of(ancestor)
            if (id(ancestor), id(function)) in _copies:
                return _copies[id(ancestor), id(function)]
    return function


def owner_of(place):
    # type: (Any) -> Any
    """The class whose instances a method serves, given its `__class__`.

    In a copy that is a pair: the class that it was made for, and the mixin.
    """
    if type(place) is tuple:
        return place[0]
    return None if vars(place).get("_mixin_") else place


def inherited(place, name):
    # type: (Any, str) -> object
    """What `super()` finds, if a mixin has it."""
    cls, definer = place if type(place) is tuple else (place, place)
    order = classes.resolution_order(cls)
    for base in order[order.index(definer) + 1 :] if owner_of(place) else []:
        if name in vars(base):
            # A real base has its own copy of what it takes from a mixin.
            is_own = not any(base in classes.resolution_order(it) for it in classes.bases_of(cls))
            own = classes.own_members(base) if is_mixin(base) and is_own else {}
            return _copy(cls, base, own[name]) if name in own else None
    return None
