"""The `gc` module."""

from rpython._prelude.intrinsics import native


def call_collect(generation=2):
    # type: (int) -> int
    """Unlike Python's, it does not count what it frees."""
    if generation <= 0:
        native("gc_collect_young")
    else:
        native("gc_collect")
    return 0


def call_enable():
    # type: () -> None
    native("gc_set_enabled", True)


def call_disable():
    # type: () -> None
    native("gc_set_enabled", False)


def call_isenabled():
    # type: () -> bool
    return native("gc_is_enabled")
