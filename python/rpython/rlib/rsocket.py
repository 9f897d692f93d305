"""Sockets. A timeout is in seconds, and a negative one is none."""

import errno
import os
import struct

from rpython._c.calls import get_saved_errno
from rpython.rlib import _libc, rpoll, rposix
from rpython.rlib._addresses import *  # noqa: F403
from rpython.rlib._addresses import (
    AF_INET,
    AF_UNIX,
    Address,
    CSocketError,
    SocketTimeout,
    last_error,
    unpack_address,
)
from rpython.rlib._rsocket_rffi import constants

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

globals().update(constants)
SOCK_STREAM = constants["SOCK_STREAM"]
SOL_SOCKET = constants["SOL_SOCKET"]
SO_ERROR = constants["SO_ERROR"]
INVALID_SOCKET = -1
HAS_AF_UNIX = True
_ADDRESS_SIZE = 128

_socket = _libc.function("socket", "iii")
_socketpair = _libc.function("socketpair", "iiip")
_bind = _libc.function("bind", "ipi")
_connect = _libc.function("connect", "ipi")
_listen = _libc.function("listen", "ii")
_shutdown = _libc.function("shutdown", "ii")
_accept = _libc.function("accept", "ipp")
_getsockname = _libc.function("getsockname", "ipp")
_getpeername = _libc.function("getpeername", "ipp")
_getsockopt = _libc.function("getsockopt", "iiipp")
_setsockopt = _libc.function("setsockopt", "iiipi")
_recvfrom = _libc.function("recvfrom", "iplipp", "l")
_send = _libc.function("send", "ipli", "l")
_sendto = _libc.function("sendto", "iplipi", "l")


class _Defaults(object):
    timeout = -1.0


_DEFAULTS = _Defaults()


def rsocket_startup():
    # type: () -> None
    """Only Windows needs it."""


def getdefaulttimeout():
    # type: () -> float
    return _DEFAULTS.timeout


def setdefaulttimeout(timeout):
    # type: (float) -> None
    _DEFAULTS.timeout = -1.0 if timeout < 0.0 else timeout


def _checked(result):
    # type: (int) -> int
    if result < 0:
        raise last_error()
    return result


def _room(size):
    # type: (int) -> Any
    """For a `with`: the length that a call is given and changes."""
    return _libc.copied(struct.pack("i", size))


def _address_in(location, length):
    # type: (Any, Any) -> Address
    return unpack_address(_libc.read(location, min(_libc.read_int(length), _ADDRESS_SIZE)))


class RSocket(object):
    fd = INVALID_SOCKET

    def __init__(
        self, family=AF_INET, type=SOCK_STREAM, proto=0, fd=INVALID_SOCKET, inheritable=True
    ):
        # type: (int, int, int, int, bool) -> None
        self.fd = _checked(_socket(family, type, proto)) if fd == INVALID_SOCKET else fd
        self.family = family
        self.type = type
        self.proto = proto
        self.timeout = -1.0
        if not inheritable:
            rposix.set_inheritable(self.fd, False)
        if _DEFAULTS.timeout >= 0.0:
            self.settimeout(_DEFAULTS.timeout)

    def __del__(self):
        # type: () -> None
        self.close()

    def detach(self):
        # type: () -> int
        fd, self.fd = self.fd, INVALID_SOCKET
        return fd

    def dup(self):
        # type: () -> RSocket
        return fromfd(self.fd, self.family, self.type, self.proto)

    def close(self):
        # type: () -> None
        if self.fd != INVALID_SOCKET:
            try:
                os.close(self.detach())
            except OSError as error:
                raise CSocketError(error.errno or 0)

    def gettimeout(self):
        # type: () -> float
        return self.timeout

    def settimeout(self, timeout):
        # type: (float) -> None
        self.timeout = -1.0 if timeout < 0.0 else timeout
        try:
            flags = rposix.get_status_flags(self.fd) & ~os.O_NONBLOCK
            rposix.set_status_flags(self.fd, flags if timeout < 0.0 else flags | os.O_NONBLOCK)
        except OSError as error:
            raise CSocketError(error.errno or 0)

    def setblocking(self, blocks):
        # type: (bool) -> None
        self.settimeout(-1.0 if blocks else 0.0)

    def wait_for_data(self, for_writing):
        # type: (bool) -> None
        if self.timeout > 0.0 and self.fd != INVALID_SOCKET:
            event = rpoll.POLLOUT if for_writing else rpoll.POLLIN
            try:
                if not rpoll.poll({self.fd: event}, int(self.timeout * 1000.0 + 0.999)):
                    raise SocketTimeout
            except rpoll.PollError as error:
                raise CSocketError(error.errno)

    def bind(self, address):
        # type: (Address) -> None
        _checked(_bind(self.fd, address.packed, len(address.packed)))

    def listen(self, backlog):
        # type: (int) -> None
        _checked(_listen(self.fd, max(backlog, 1)))

    def accept(self, inheritable=True):
        # type: (bool) -> tuple[int, Address]
        """The new connection's descriptor, and its peer."""
        self.wait_for_data(False)
        with _libc.scratch(_ADDRESS_SIZE) as address, _room(_ADDRESS_SIZE) as length:
            fd = _checked(_accept(self.fd, address, length))
            rposix.set_inheritable(fd, inheritable)
            return fd, _address_in(address, length)

    def connect(self, address):
        # type: (Address) -> None
        if _connect(self.fd, address.packed, len(address.packed)) < 0:
            code = get_saved_errno()
            if code == errno.EINPROGRESS and self.timeout > 0.0:
                self.wait_for_data(True)
                code = self.getsockopt_int(SOL_SOCKET, SO_ERROR)
            if code != 0:
                raise CSocketError(code)

    def connect_ex(self, address):
        # type: (Address) -> int
        try:
            self.connect(address)
        except CSocketError as error:
            return error.errno
        except SocketTimeout:
            return errno.EWOULDBLOCK
        return 0

    def getsockname(self):
        # type: () -> Address
        with _libc.scratch(_ADDRESS_SIZE) as address, _room(_ADDRESS_SIZE) as length:
            _checked(_getsockname(self.fd, address, length))
            return _address_in(address, length)

    def getpeername(self):
        # type: () -> Address
        with _libc.scratch(_ADDRESS_SIZE) as address, _room(_ADDRESS_SIZE) as length:
            _checked(_getpeername(self.fd, address, length))
            return _address_in(address, length)

    def getsockopt(self, level, option, size):
        # type: (int, int, int) -> bytes
        with _libc.scratch(size) as value, _room(size) as length:
            _checked(_getsockopt(self.fd, level, option, value, length))
            return _libc.read(value, min(size, _libc.read_int(length)))

    def getsockopt_int(self, level, option):
        # type: (int, int) -> int
        return struct.unpack("i", self.getsockopt(level, option, 4).ljust(4, b"\0"))[0]

    def setsockopt(self, level, option, data):
        # type: (int, int, bytes) -> None
        _checked(_setsockopt(self.fd, level, option, data, len(data)))

    def setsockopt_int(self, level, option, value):
        # type: (int, int, int) -> None
        self.setsockopt(level, option, struct.pack("i", value))

    def recvfrom(self, size, flags=0):
        # type: (int, int) -> tuple[bytes, Address | None]
        self.wait_for_data(False)
        with _libc.scratch(_ADDRESS_SIZE) as address, _room(_ADDRESS_SIZE) as length:
            with _libc.scratch(size) as buffer:
                count = _checked(_recvfrom(self.fd, buffer, size, flags, address, length))
                sender = _address_in(address, length) if _libc.read_int(length) else None
                return _libc.read(buffer, min(count, size)), sender

    def recv(self, size, flags=0):
        # type: (int, int) -> bytes
        return self.recvfrom(size, flags)[0]

    def recvinto(self, buffer, size, flags=0):
        # type: (Any, int, int) -> int
        data = self.recv(size, flags)
        buffer.setslice(0, data)
        return len(data)

    def send(self, data, flags=0):
        # type: (bytes, int) -> int
        self.wait_for_data(True)
        return _checked(_send(self.fd, data, len(data), flags))

    def sendall(self, data, flags=0, signal_checker=None):
        # type: (bytes, int, Callable[[], None] | None) -> None
        while data:
            try:
                data = data[self.send(data, flags) :]
            except CSocketError as error:
                if error.errno != errno.EINTR:
                    raise
            if signal_checker is not None:
                signal_checker()

    def sendto(self, data, length, flags, address):
        # type: (bytes, int, int, Address) -> int
        self.wait_for_data(True)
        count = min(length, len(data))
        return _checked(_sendto(self.fd, data, count, flags, address.packed, len(address.packed)))

    def shutdown(self, how):
        # type: (int) -> None
        _checked(_shutdown(self.fd, how))


def make_socket(fd, family, type, proto, SocketClass=RSocket):
    # type: (int, int, int, int, type[RSocket]) -> RSocket
    return SocketClass(family, type, proto, fd)


def dup(fd, inheritable=True):
    # type: (int, bool) -> int
    copy = os.dup(fd)
    rposix.set_inheritable(copy, inheritable)
    return copy


def fromfd(fd, family, type, proto=0):
    # type: (int, int, int, int) -> RSocket
    return RSocket(family, type, proto, dup(fd))


def socketpair(family=AF_UNIX, type=SOCK_STREAM, proto=0):
    # type: (int, int, int) -> tuple[RSocket, RSocket]
    with _libc.scratch(8) as ends:
        _checked(_socketpair(family, type, proto, ends))
        first, second = _libc.read_int(ends), _libc.read_int(ends, 4)
    return RSocket(family, type, proto, first), RSocket(family, type, proto, second)
