"""Catching a stack overflow."""

import sys

from rpython._prelude.intrinsics import we_are_translated

if sys.version_info[0] >= 3:
    StackOverflow = RecursionError
else:
    StackOverflow = RuntimeError


def check_stack_overflow():
    # type: () -> None
    """Call it first in `except StackOverflow`. Untranslated, it passes on any other error."""
    if not we_are_translated():
        error = sys.exc_info()[1]
        if type(error) is not StackOverflow or "recursion" not in str(error):
            raise
