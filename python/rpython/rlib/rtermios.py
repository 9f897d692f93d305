"""Terminals. Their attributes are a tuple: the input, output, control and local flags, the input
and output speeds, and a list of the control characters."""

from __future__ import absolute_import

import struct
import termios

from rpython._prelude.intrinsics import generic
from rpython.rlib import _libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

all_constants = {name: int(getattr(termios, name)) for name in dir(termios) if name.isupper()}
globals().update(all_constants)

# The C library's `struct termios`: flags, line discipline, control characters and speeds.
_LAYOUT = "4IB32s2I"
_SIZE = struct.calcsize(_LAYOUT)

_tcgetattr = _libc.function("tcgetattr", "ip")
_tcsetattr = _libc.function("tcsetattr", "iip")
_cfgetispeed = _libc.function("cfgetispeed", "p")
_cfgetospeed = _libc.function("cfgetospeed", "p")
_cfsetispeed = _libc.function("cfsetispeed", "pi")
_cfsetospeed = _libc.function("cfsetospeed", "pi")

tcdrain = _libc.procedure("tcdrain", "i")
tcflow = _libc.procedure("tcflow", "ii")
tcflush = _libc.procedure("tcflush", "ii")
tcsendbreak = _libc.procedure("tcsendbreak", "ii")


def tcgetattr(fd):
    # type: (int) -> tuple[int, int, int, int, int, int, list[bytes]]
    with _libc.scratch(_SIZE) as raw:
        _libc.checked(_tcgetattr(fd, raw))
        inputs, outputs, control, local, _, keys, _, _ = struct.unpack(
            _LAYOUT, _libc.read(raw, _SIZE)
        )
        characters = [keys[at : at + 1] for at in range(len(keys))]
        return inputs, outputs, control, local, _cfgetispeed(raw), _cfgetospeed(raw), characters


@generic
def tcsetattr(fd, when, attributes):
    # type: (int, int, Any) -> None
    inputs, outputs, control, local, input_speed, output_speed, characters = attributes
    keys = b"".join([character[:1] for character in characters])
    with _libc.copied(struct.pack(_LAYOUT, inputs, outputs, control, local, 0, keys, 0, 0)) as raw:
        _libc.checked(_cfsetispeed(raw, input_speed))
        _libc.checked(_cfsetospeed(raw, output_speed))
        _libc.checked(_tcsetattr(fd, when, raw))
