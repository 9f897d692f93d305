"""Positions in the host's bytecode."""

from __future__ import absolute_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def offset2lineno(code, stopat):
    # type: (Any, int) -> int
    """The line of the instruction at an offset, from the code's `co_lnotab`."""
    steps = code.co_lnotab
    line, offset = code.co_firstlineno, 0
    for at in range(0, len(steps), 2):
        offset += ord(steps[at : at + 1])
        if offset > stopat:
            break
        line += ord(steps[at + 1 : at + 2])
    return line
