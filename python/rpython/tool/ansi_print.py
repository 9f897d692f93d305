"""Messages on standard error, while a target is imported."""

from __future__ import absolute_import

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


def ansi_print(text, esc=None, file=None, newline=True, flush=False):
    # type: (str, object, Any, bool, bool) -> None
    """`esc` is a terminal's colour code, or a tuple of them."""
    stream = file or sys.stderr
    if esc and stream.isatty():
        codes = esc if isinstance(esc, tuple) else (esc,)
        text = "\x1b[%sm%s\x1b[0m" % (";".join(map(str, codes)), text)
    stream.write(text + "\n" if newline else text)
    if flush:
        stream.flush()


class AnsiLogger(object):
    """`log(text)` prints under the log's name, and `log.anything(text)` adds that word to it."""

    def __init__(self, name):
        # type: (str) -> None
        self.name = name

    def __call__(self, text):
        # type: (object) -> None
        ansi_print("[%s] %s" % (self.name, text))

    def __getattr__(self, level):
        # type: (str) -> Callable[[object], None]
        if level.startswith("_"):
            raise AttributeError(level)
        return AnsiLogger("%s:%s" % (self.name, level))
