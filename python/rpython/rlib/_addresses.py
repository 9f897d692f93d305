"""Socket addresses, names for them, and the errors of sockets. `rsocket` makes them public."""

import os
import struct

from rpython._c.calls import get_saved_errno
from rpython._prelude.intrinsics import PY3
from rpython.rlib import _libc
from rpython.rtyper.lltypesystem import rffi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

AF_UNSPEC, AF_UNIX, AF_INET, AF_INET6 = 0, 1, 2, 10
AI_PASSIVE, AI_CANONNAME, AI_NUMERICHOST = 1, 2, 4
NI_NUMERICHOST, NI_NUMERICSERV, NI_NOFQDN, NI_NAMEREQD, NI_DGRAM = 1, 2, 4, 8, 16

_getaddrinfo = _libc.function("getaddrinfo", "pppp")
_freeaddrinfo = _libc.function("freeaddrinfo", "p", "v")
_getnameinfo = _libc.function("getnameinfo", "pipipii")
_gai_strerror = _libc.function("gai_strerror", "i", "p")
_gethostname = _libc.function("gethostname", "pl")
_getservbyname = _libc.function("getservbyname", "pp", "p")
_getservbyport = _libc.function("getservbyport", "ip", "p")
_getprotobyname = _libc.function("getprotobyname", "p", "p")
_inet_pton = _libc.function("inet_pton", "ipp")
_inet_ntop = _libc.function("inet_ntop", "ippi", "p")
_NULL = rffi.cast(rffi.CCHARP, 0)
_NAME_SIZE = 1025
_PATH_SIZE = 108
_ADDRINFO = "iiiiIqqq"


class SocketError(Exception):
    def get_msg(self):
        # type: () -> str
        return ""

    def get_msg_unicode(self):
        # type: () -> Any
        return self.get_msg() if PY3 else self.get_msg().decode("latin-1")  # type: ignore[attr-defined]

    def __str__(self):
        # type: () -> str
        return self.get_msg()


class SocketErrorWithErrno(SocketError):
    def __init__(self, errno):
        # type: (int) -> None
        self.errno = errno


class RSocketError(SocketError):
    def __init__(self, message):
        # type: (str) -> None
        self.message = message

    def get_msg(self):
        # type: () -> str
        return self.message


class CSocketError(SocketErrorWithErrno):
    def get_msg(self):
        # type: () -> str
        return os.strerror(self.errno)


class GAIError(SocketErrorWithErrno):
    def get_msg(self):
        # type: () -> str
        return rffi.charp2str(_gai_strerror(self.errno))


class HSocketError(SocketError):
    def __init__(self, host):
        # type: (str) -> None
        self.host = host

    def get_msg(self):
        # type: () -> str
        return "host lookup failed: '%s'" % self.host


class SocketTimeout(SocketError):
    def get_msg(self):
        # type: () -> str
        return "timed out"


def last_error():
    # type: () -> CSocketError
    return CSocketError(get_saved_errno())


def htons(number):
    # type: (int) -> int
    return struct.unpack("=H", struct.pack("!H", number & 0xFFFF))[0]


def htonl(number):
    # type: (int) -> int
    return struct.unpack("=I", struct.pack("!I", number & 0xFFFFFFFF))[0]


ntohs, ntohl = htons, htonl


class Address(object):
    """`packed` is C's `sockaddr`."""

    family = AF_UNSPEC
    packed = b""

    def eq(self, other):
        # type: (Address) -> bool
        return self.packed == other.packed


class IPAddress(Address):
    def get_host(self):
        # type: () -> str
        return getnameinfo(self, NI_NUMERICHOST | NI_NUMERICSERV)[0]

    def get_port(self):
        # type: () -> int
        return struct.unpack_from("!H", self.packed, 2)[0]

    def _resolve(self, host, port):
        # type: (str, int) -> None
        if not 0 <= port <= 0xFFFF:
            raise RSocketError("port must be 0-65535")
        name = "255.255.255.255" if host == "<broadcast>" else host or None
        found = getaddrinfo(name, "0", self.family, 0, 0, AI_PASSIVE)[0][4].packed
        self.packed = found[:2] + struct.pack("!H", port) + found[4:]


class INETAddress(IPAddress):
    family = AF_INET

    def __init__(self, host, port):
        # type: (str, int) -> None
        """The host "" is every interface."""
        self._resolve(host, port)


class INET6Address(IPAddress):
    family = AF_INET6

    def __init__(self, host, port, flowinfo=0, scope_id=0):
        # type: (str, int, int, int) -> None
        self._resolve(host, port)
        start, middle = self.packed[:4], self.packed[8:24]
        self.packed = start + struct.pack("!I", flowinfo) + middle + struct.pack("=I", scope_id)

    def get_flowinfo(self):
        # type: () -> int
        return struct.unpack_from("!I", self.packed, 4)[0]

    def get_scope_id(self):
        # type: () -> int
        return struct.unpack_from("=I", self.packed, 24)[0]


class UNIXAddress(Address):
    family = AF_UNIX

    def __init__(self, path):
        # type: (Any) -> None
        name = path.encode("utf-8") if PY3 else path
        if len(name) >= _PATH_SIZE:
            raise RSocketError("AF_UNIX path too long")
        self.packed = struct.pack("=H", AF_UNIX) + name

    def get_path(self):
        # type: () -> Any
        # A name that starts with a zero is abstract, and has no zero at its end.
        name = self.packed[2:] if self.packed[2:3] == b"\0" else self.packed[2:].partition(b"\0")[0]
        return name.decode("utf-8") if PY3 else name


def unpack_address(packed):
    # type: (bytes) -> Address
    from rpython.rlib.objectmodel import instantiate

    family = struct.unpack_from("=H", packed)[0] if packed else AF_UNSPEC
    address = instantiate(_CLASSES.get(family, Address))
    address.packed = packed
    return address


_CLASSES = {cls.family: cls for cls in (INETAddress, INET6Address, UNIXAddress)}


def getaddrinfo(host, service, family=AF_UNSPEC, socktype=0, proto=0, flags=0):
    # type: (str | None, str | None, Any, int, int, int) -> list[tuple[int, int, int, str, Address]]
    """The family, socket type, protocol, canonical name and address of each match."""
    hints = struct.pack(_ADDRINFO, flags, family, socktype, proto, 0, 0, 0, 0)
    with _libc.scratch(8) as result:
        code = _getaddrinfo(host, service, hints, result)
        if code != 0:
            raise GAIError(code)
        first = entry = _libc.read_pointer(result)
    found = []
    while entry:
        fields = struct.unpack(_ADDRINFO, _libc.read(entry, len(hints)))
        _, family, socktype, proto, length, location, name, following = fields
        address = unpack_address(_libc.read(rffi.cast(rffi.CCHARP, location), length))
        canonical = rffi.charp2str(rffi.cast(rffi.CCHARP, name)) if name else ""
        found.append((family, socktype, proto, canonical, address))
        entry = rffi.cast(rffi.CCHARP, following)
    _freeaddrinfo(first)
    return found


def getnameinfo(address, flags):
    # type: (Address, int) -> tuple[str, str]
    with _libc.scratch(_NAME_SIZE) as host, _libc.scratch(_NAME_SIZE) as service:
        packed = address.packed
        code = _getnameinfo(packed, len(packed), host, _NAME_SIZE, service, _NAME_SIZE, flags)
        if code != 0:
            raise GAIError(code)
        return rffi.charp2str(host), rffi.charp2str(service)


def gethostname():
    # type: () -> str
    with _libc.scratch(_NAME_SIZE) as name:
        if _gethostname(name, _NAME_SIZE) < 0:
            raise last_error()
        return rffi.charp2str(name)


def gethostbyname(name):
    # type: (str) -> INETAddress
    return INETAddress(name, 0)


def gethostbyname_ex(name):
    # type: (str) -> tuple[str, list[str], list[Address]]
    """The canonical name, no aliases, and the addresses."""
    found = getaddrinfo(name, None, AF_INET, 1, 0, AI_CANONNAME)
    return found[0][3], [], [entry[4] for entry in found]


def gethostbyaddr(host):
    # type: (str) -> tuple[str, list[str], list[Address]]
    address = getaddrinfo(host, None)[0][4]
    try:
        return getnameinfo(address, NI_NAMEREQD)[0], [], [address]
    except GAIError:
        raise HSocketError(host)


def _entry(pointer, what):
    # type: (Any, str) -> Any
    if not pointer:
        raise RSocketError(what + " not found")
    return pointer


def getservbyname(name, proto=None):
    # type: (str, str | None) -> int
    return ntohs(_libc.read_int(_entry(_getservbyname(name, proto), "service/proto"), 16))


def getservbyport(port, proto=None):
    # type: (int, str | None) -> str
    entry = _entry(_getservbyport(htons(port), proto), "port/proto")
    return rffi.charp2str(_libc.read_pointer(entry))


def getprotobyname(name):
    # type: (str) -> int
    return _libc.read_int(_entry(_getprotobyname(name), "protocol"), 16)


def _packed_size(family):
    # type: (int) -> int
    if family != AF_INET and family != AF_INET6:
        raise RSocketError("unknown address family")
    return 4 if family == AF_INET else 16


def inet_pton(family, host):
    # type: (int, str) -> bytes
    with _libc.scratch(_packed_size(family)) as packed:
        if _inet_pton(family, host, packed) != 1:
            raise RSocketError("illegal IP address string passed to inet_pton")
        return _libc.read(packed, _packed_size(family))


def inet_ntop(family, packed):
    # type: (int, bytes) -> str
    if len(packed) != _packed_size(family):
        raise ValueError("packed IP wrong length for inet_ntop")
    with _libc.scratch(_NAME_SIZE) as host:
        return rffi.charp2str(_inet_ntop(family, packed, host, _NAME_SIZE))


def inet_aton(host):
    # type: (str) -> bytes
    return inet_pton(AF_INET, host)


def inet_ntoa(packed):
    # type: (bytes) -> str
    return inet_ntop(AF_INET, packed)
