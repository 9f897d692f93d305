"""What the compiler asks the host about functions and methods.

One that meets a closure, which is an instance, must become an instance too.
"""

from rpython._prelude.intrinsics import inline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def wrap_function(function):
    # type: (Any) -> object
    """The one instance of a new class, which stands for the function."""
    return type("function", (object,), {"__call__": staticmethod(function)})()


def method_class(name):
    # type: (str) -> type
    """A new class, whose instances stand for the method of their `receiver`."""

    @inline
    def call(self, *arguments):
        # type: (Any, *Any) -> Any
        return getattr(self.receiver, name)(*arguments)

    members = {"__call__": call, "_immutable_fields_": ["receiver"]}
    return type("method " + name, (object,), members)


def inherited_from_mixin(cls, name):
    # type: (type, str) -> object
    """What `super(cls, ...)` finds, if a mixin has it."""
    for base in getattr(cls, "__mro__", [cls])[1:]:
        if name in vars(base):
            return vars(base)[name] if vars(base).get("_mixin_") else None
    return None
