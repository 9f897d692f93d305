"""Making functions at import time."""

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


def func_with_new_name(function, name, globals=None):
    # type: (Any, str, dict[str, Any] | None) -> Any
    """A copy of a function, which is typed apart from it."""
    namespace = function.__globals__ if globals is None else globals
    copy = type(function)(
        function.__code__, namespace, name, function.__defaults__, function.__closure__
    )
    copy.__dict__.update(function.__dict__)
    for attribute in ("__doc__", "__module__", "__kwdefaults__", "__annotations__"):
        if hasattr(function, attribute):
            setattr(copy, attribute, getattr(function, attribute))
    return copy


def func_renamer(name):
    # type: (str) -> Callable[[Any], Any]
    return lambda function: func_with_new_name(function, name)


def compile2(source, filename="", mode="exec", flags=0, dont_inherit=False):
    # type: (Any, str, str, int, bool) -> Any
    return compile(str(source) + "\n", filename or "<generated>", mode, flags, dont_inherit)


def valid_identifier(thing):
    # type: (Any) -> str
    name = re.sub("[^0-9A-Za-z]", "_", str(thing))
    return name if name[:1].isalpha() or name.startswith("_") else "_" + name


def has_varargs(function):
    # type: (Any) -> bool
    return bool(getattr(function, "__code__", function).co_flags & 4)


def has_varkeywords(function):
    # type: (Any) -> bool
    return bool(getattr(function, "__code__", function).co_flags & 8)
