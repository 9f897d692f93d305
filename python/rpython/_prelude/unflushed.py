"""The streams whose buffers must be written out at exit if nothing closes them."""

import os

from rpython._prelude.intrinsics import we_are_translated
from rpython._prelude.startup import OUTPUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STREAMS = {}  # type: dict[Any, None]


def remember(stream):
    # type: (Any) -> None
    if stream.flushable():
        _STREAMS[stream] = None
        if we_are_translated():
            OUTPUT.flush_files = flush_all


def forget(stream):
    # type: (Any) -> None
    _STREAMS.pop(stream, None)


def flush_all():
    # type: () -> None
    for stream in list(_STREAMS):
        try:
            stream.flush()
        except OSError:
            os.write(2, b"a file that was left open could not be written\n")
