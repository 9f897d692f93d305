"""What the compiler asks the host about functions and methods.

One that meets a closure, which is an instance, must become an instance too.
"""

from rpython._prelude.intrinsics import generic, inline, is_kind, per_site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def wrap_function(function):
    # type: (Any) -> object
    """The one instance of a new class, which stands for the function."""
    members = {"__call__": staticmethod(function)}  # type: dict[str, Any]
    members.update({"__name__": function.__name__} if hasattr(function, "__name__") else {})
    if not isinstance(function, type):
        return type("function", (object,), members)()
    members.update(__repr__=lambda self: repr(function), _keelback_box_=type)
    return type("type", (object,), members)()


def method_class(name):
    # type: (str) -> type
    """A new class, whose instances stand for the method of their `receiver`."""

    @inline
    def call(self, *arguments, **keywords):
        # type: (Any, *Any, **Any) -> Any
        return getattr(self.receiver, name)(*arguments, **keywords)

    @generic
    def equals(self, other):
        # type: (Any, Any) -> bool
        return isinstance(other, cls) and self.receiver is other.receiver

    def hash_of(self):
        # type: (Any) -> int
        return id(self.receiver) if is_kind(self.receiver, "instance") else 0

    members = {"__call__": call, "__eq__": equals, "__hash__": hash_of}  # type: dict[str, Any]
    members.update(__name__=name, _immutable_fields_=["receiver"])
    cls = type("method " + name, (object,), members)  # type: Any
    return cls


def unbound_method(name):
    # type: (str) -> Any
    """What stands for a method of a built-in type, such as `str.lower`."""

    @inline
    @per_site
    def call(*arguments):
        # type: (*Any) -> Any
        return getattr(arguments[0], name)(*arguments[1:])

    return call
