"""`os.environ`, which is the environment of the running program and not that of its build."""

from rpython._prelude import system
from rpython._prelude.intrinsics import generic, native, per_site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@generic
def method_get(environment, name, default=None):
    # type: (Any, str, Any) -> str | None
    return system.call_getenv(name, default)


@generic
def op_contains(environment, name):
    # type: (Any, str) -> bool
    return system.call_getenv(name) is not None


@generic
def op_getitem(environment, name):
    # type: (Any, str) -> str
    value = system.call_getenv(name)
    if value is None:
        raise KeyError(name)
    return value


@generic
def op_setitem(environment, name, value):
    # type: (Any, str, str) -> None
    system.call_putenv(name, value)


@generic
def op_delitem(environment, name):
    # type: (Any, str) -> None
    op_getitem(environment, name)
    system.call_unsetenv(name)


@per_site
def method_copy(environment):
    # type: (Any) -> dict[str, str]
    variables = {}
    for line in system.unpacked(native("os_environ")):
        name, _, value = line.partition("=")
        variables[name] = value
    return variables


@per_site
def method_keys(environment):
    # type: (Any) -> Any
    return method_copy(environment).keys()


@per_site
def method_values(environment):
    # type: (Any) -> Any
    return method_copy(environment).values()


@per_site
def method_items(environment):
    # type: (Any) -> Any
    return method_copy(environment).items()
