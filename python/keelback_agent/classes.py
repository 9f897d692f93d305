"""Classes as RPython sees them: one base, with the members of mixins copied in."""

from __future__ import absolute_import

import sys

from keelback_agent import c_classes, class_kinds, variables
from keelback_agent.handles import MethodType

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

# The class is held so that its `id` stays its own.
_own = {}  # type: dict[int, tuple[Any, dict[str, Any]]]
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


def bases_of(cls):
    # type: (Any) -> list[Any]
    from keelback_agent import mixins

    if "_keelback_copy_" in vars(cls):
        return []
    if c_classes.is_data(cls):
        return [c_classes.base_of(cls)]
    bases = mixins.real_bases(cls)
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


def own_members(cls):
    # type: (Any) -> dict[str, Any]
    """What the class itself defines, with stand-ins for what is not RPython."""
    if id(cls) not in _own:
        members = dict(vars(cls))
        variables.put_in_cells(cls, members)
        class_kinds.adapt(cls, members)
        _own[id(cls)] = (cls, members)
    return _own[id(cls)][1]


def _collect_members(cls):
    # type: (Any) -> dict[str, Any]
    from keelback_agent import mixins

    members = dict(own_members(cls))
    mixins.copy_into(cls, members)
    if mixins.is_mixin(cls):
        members["_mixin_"] = True
    return {
        name: value
        for name, value in members.items()
        if isinstance(name, str) and name not in _BOOKKEEPING and type(value) is not SlotType
    }


def copy_of(cls, number):
    # type: (Any, int) -> Any
    """A class that the compiler sees with all the members of this one, and no base."""
    names = {"_keelback_copy_": number, "__module__": cls.__module__, "__slots__": ()}
    copy = type(cls)(cls.__name__, (cls,), names)
    lineage = [cls]
    while bases_of(lineage[-1]):
        lineage.append(bases_of(lineage[-1])[0])
    members = {name: it for base in reversed(lineage) for name, it in members_of(base).items()}
    _members[id(copy)] = (copy, members)
    return copy


def is_kind_of(kind, base):
    # type: (str, Any) -> bool
    """Whether a `generator` or a `method` is an instance of the class."""
    return issubclass(MethodType if kind == "method" else type(it for it in ""), base)


def is_subclass(cls, base):
    # type: (Any, Any) -> bool
    """Python can tell only of an instance whether it has the attributes of a protocol."""
    try:
        return issubclass(getattr(cls, "_keelback_box_", cls), base)
    except TypeError:
        if not getattr(base, "_is_runtime_protocol", False):
            raise
    code = getattr(cls.__init__, "__code__", None)
    wanted = set(base.__annotations__).union(it for it in vars(base) if it[0] != "_")
    return all(hasattr(cls, name) or name in getattr(code, "co_names", ()) for name in wanted)


def may_decline(method):
    # type: (object) -> bool
    """Whether an operator's method may return `NotImplemented`, or is not the program's own."""
    code = getattr(method, "__code__", None)
    if code is None or "NotImplemented" in code.co_names:
        return True
    return getattr(method, "__module__", "").startswith(("rpython.", "keelback_agent."))
