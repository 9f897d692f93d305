"""Hooks for the vmprof profiler, which is not supported. Only `enable` says so."""

from rpython._prelude.intrinsics import generic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


class VMProfError(Exception):
    def __init__(self, msg):
        # type: (str) -> None
        self.msg = msg


@generic
def register_code_object_class(code_class, full_name_func):
    # type: (type, Callable[[Any], str]) -> None
    pass


@generic
def register_code(code, name):
    # type: (Any, Any) -> None
    pass


def vmprof_execute_code(name, get_code_fn, result_class=None, **options):
    # type: (str, Callable[..., Any], Any, **Any) -> Callable[[Any], Any]
    return lambda function: function


@generic
def get_unique_id(code):
    # type: (Any) -> int
    return 0


def enable(fileno, interval, memory=0, native=0, real_time=0):
    # type: (int, float, int, int, int) -> None
    raise VMProfError("vmprof is not supported")


def disable():
    # type: () -> None
    pass


def is_enabled():
    # type: () -> bool
    return False
