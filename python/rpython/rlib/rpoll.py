"""Waiting until descriptors are ready."""

import errno
import os
import struct

from rpython._c.calls import get_saved_errno
from rpython.rlib import _libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

POLLIN, POLLPRI, POLLOUT, POLLERR, POLLHUP, POLLNVAL = [1 << bit for bit in range(6)]
POLLRDNORM, POLLRDBAND, POLLWRNORM, POLLWRBAND, POLLMSG = [1 << bit for bit in range(6, 11)]
eventnames = [name for name in dir() if name.startswith("POLL")]

_poll = _libc.function("poll", "pli")
_REQUEST_SIZE = 8


class _Failure(Exception):
    def __init__(self, errno):
        # type: (int) -> None
        self.errno = errno

    def get_msg(self):
        # type: () -> str
        return os.strerror(self.errno)


class PollError(_Failure):
    pass


class SelectError(_Failure):
    pass


def poll(fddict, timeout=-1):
    # type: (dict[int, int], Any) -> list[tuple[int, int]]
    """The descriptors that have one of the events asked of them, with those. In milliseconds."""
    packed = b"".join([struct.pack("iHH", fd, events, 0) for fd, events in fddict.items()])
    with _libc.copied(packed) as requests:
        if _poll(requests, len(fddict), timeout) < 0:
            raise PollError(get_saved_errno())
        packed = _libc.read(requests, len(packed))
    answers = [struct.unpack_from("iHH", packed, at * _REQUEST_SIZE) for at in range(len(fddict))]
    return [(fd, events) for fd, _, events in answers if events]


def _having(descriptors, found, events):
    # type: (list[int], dict[int, int], int) -> list[int]
    return [fd for fd in descriptors if found.get(fd, 0) & events]


def select(reading, writing, urgent, timeout=-1.0, handle_eintr=False):
    # type: (list[int], list[int], list[int], float, bool) -> tuple[list[int], list[int], list[int]]
    """Those of each list that are ready. In seconds."""
    wanted = {}  # type: dict[int, int]
    for descriptors, event in [(reading, POLLIN), (writing, POLLOUT), (urgent, POLLPRI)]:
        for fd in descriptors:
            wanted[fd] = wanted.get(fd, 0) | event
    try:
        found = dict(poll(wanted, -1 if timeout < 0.0 else int(timeout * 1000.0 + 0.999)))
    except PollError as error:
        if error.errno != errno.EINTR or not handle_eintr:
            raise SelectError(error.errno)
        if timeout < 0.0:
            return select(reading, writing, urgent, timeout, True)
        found = {}
    if _having(list(found), found, POLLNVAL):
        raise SelectError(errno.EBADF)
    readable = _having(reading, found, POLLIN | POLLHUP | POLLERR)
    return readable, _having(writing, found, POLLOUT | POLLERR), _having(urgent, found, POLLPRI)
