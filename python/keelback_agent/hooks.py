"""The methods by which a Python 3 class changes what attributes, calls and `isinstance` mean.

Each is compiled or refused. To pass one over would give a wrong result.
"""

from __future__ import absolute_import

from keelback_agent import importer, sources
from rpython._prelude.intrinsics import generic, reject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def adapt(cls, members):
    # type: (Any, dict[str, Any]) -> None
    for name, member in list(members.items()):
        if _is_written(type(member), "__get__"):
            members[name] = _as_property(member)
    if _is_written(type(cls), "__call__"):
        reason = "the `__call__` of the metaclass of `%s` cannot be compiled" % cls.__name__
        members["_keelback_constructor_"] = generic(lambda *_, **__: reject(reason))
    for owner, name in [(cls, "__getattribute__"), (type(cls), "__instancecheck__")]:
        if _is_written(owner, name):
            members["_keelback_unsupported_"] = "the `%s` of `%s`" % (name, owner.__name__)
    if _has_virtual_subclasses(cls):
        members["_keelback_virtual_"] = True


def _is_written(cls, name):
    # type: (type, str) -> bool
    """Whether the class has such a method, and it is the program's own."""
    method = next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None)
    code = getattr(method, "__code__", None)
    source = sources.of_code(code) if code and not importer.is_standard(code) else None
    return source is not None and not source.is_library


def _as_property(descriptor):
    # type: (Any) -> property
    read = generic(lambda instance: descriptor.__get__(instance, type(instance)))
    assign = generic(lambda instance, value: descriptor.__set__(instance, value))
    return property(read, assign if hasattr(descriptor, "__set__") else None)


def _has_virtual_subclasses(cls):
    # type: (Any) -> bool
    """Whether `isinstance` can be true of a class that does not extend it."""
    if "_abc_impl" not in vars(cls):
        return False
    registered = __import__("_abc")._get_dump(cls)[0]
    below = type.__subclasses__(cls)  # type: list[type]
    is_open = bool(registered) or "__subclasshook__" in vars(cls)
    return is_open or any(map(_has_virtual_subclasses, below))
