"""`sys.stdout` and `sys.stderr`."""

from rpython._prelude import printing
from rpython._prelude.intrinsics import generic, native
from rpython._prelude.startup import OUTPUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@generic
def method_write(console, string):
    # type: (Any, Any) -> int
    OUTPUT.owes_space = False
    printing.write(console._descriptor, string)
    return len(string)


@generic
def method_flush(console):
    # type: (Any) -> None
    OUTPUT.flush()


@generic
def method_fileno(console):
    # type: (Any) -> int
    return console._descriptor


@generic
def method_isatty(console):
    # type: (Any) -> bool
    return native("os_isatty", console._descriptor)


@generic
def op_bool(console):
    # type: (Any) -> bool
    return True
