"""How a program starts and ends."""

import sys

from rpython._prelude.characters import whole
from rpython._prelude.intrinsics import PY3, cast_int, generic, is_kind, memo, native, reject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, NoReturn


class _Output(object):
    def __init__(self):
        # type: () -> None
        # Whether a `print` statement has left its line unfinished.
        self.owes_space = False
        # Set once the program has a buffered file of its own.
        self.flush_files = None  # type: Callable[[], None] | None

    def flush(self):
        # type: () -> None
        if native("stdout_flush") < 0:
            self.fail()

    def fail(self):
        # type: () -> NoReturn
        raise IOError(native("os_errno"), "cannot write the output")


OUTPUT = _Output()


@memo
def _takes_arguments(entry_point):
    # type: (Any) -> bool
    """That of an extension module does not, and it runs for every call."""
    return not hasattr(entry_point, "_keelback_serves_calls_")


def without_arguments(function):
    # type: (Callable[[], Any]) -> Callable[[list[str]], Any]
    """The entry point for a `main()` that reads `sys.argv`."""
    return lambda argv: function()


def call_setrecursionlimit(limit):
    # type: (int) -> None
    """The size of the stack is what limits a built program."""


def _arguments():
    # type: () -> list[str]
    arguments = []
    for index in range(native("argument_count")):
        data = native("argument", index)
        arguments.append(native("decode", data, 0x10FFFF, b"surrogateescape") if PY3 else data)
    return arguments


@memo
def _sys_argv():
    # type: () -> list[str]
    """The list that `sys.argv` is in the built program, which must not keep the build's own."""
    del sys.argv[:]
    return sys.argv


@generic
def _status(result):
    # type: (Any) -> int
    if is_kind(result, "none"):
        return 0
    if not is_kind(result, "bool", "int", "uint"):
        reject("the entry point must return an integer or None")
    return cast_int(result, 64, True)


def _requested_status(request):
    # type: (Any) -> int
    if request._complaint is not None:
        native("stderr_write", request._complaint)
    return request._status


@generic
def main(entry_point):
    # type: (Any) -> int
    if PY3 and _takes_arguments(entry_point):
        _sys_argv().extend(_arguments())
    try:
        arguments = _arguments() if _takes_arguments(entry_point) else None
        status = _status(entry_point(arguments))
    except SystemExit as request:
        status = _requested_status(request)
    if OUTPUT.flush_files is not None:
        OUTPUT.flush_files()
    if OUTPUT.owes_space:
        native("stdout_write", whole(b"\n"))
    return status


@generic
def call_exit(status=None):
    # type: (Any) -> NoReturn
    raise SystemExit(status)


def explain(error):
    # type: (Any) -> None
    """Runs in Python 3 just before an exception stops the program."""
    if error._message:
        native("explain_exception", native("encode", error._message, 0x10FFFF, b"replace"))
