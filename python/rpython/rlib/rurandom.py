"""The operating system's random bytes."""

import os

from rpython._prelude.intrinsics import generic


def init_urandom():
    # type: () -> None
    """The context of `urandom`, which needs none."""


@generic
def urandom(context, n, signal_checker=None):
    # type: (object, int, object) -> bytes
    return os.urandom(n)
