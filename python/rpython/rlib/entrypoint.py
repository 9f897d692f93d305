"""Functions for C to call in a shared library. Only executables are built, which export none."""

from rpython._prelude.intrinsics import mark

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


def entrypoint_highlevel(key, argtypes, c_name=None, relax=False):
    # type: (str, list[Any], str | None, bool) -> Callable[[Any], Any]
    return mark(c_name=c_name)


entrypoint_lowlevel = entrypoint_highlevel
