"""The constants of sockets, and their C structs as Linux lays them out."""

from __future__ import absolute_import

import _socket

from rpython.rlib import _libc
from rpython.rtyper.lltypesystem import lltype, rffi

_PREFIXES = "AF_ AI_ EAI_ INADDR_ IPPROTO_ IPV6_ IP_ MSG_ NI_ SHUT_ SOCK_ SOL_ SOMAXCONN SO_ TCP_"
constants = {
    name: int(getattr(_socket, name))
    for name in dir(_socket)
    if name.startswith(tuple(_PREFIXES.split()))
}
globals().update(constants)
F_GETFL, F_SETFL = 3, 4
INET_ADDRSTRLEN, INET6_ADDRSTRLEN = 16, 46

socklen_t = rffi.UINT
in_addr = rffi.CStruct("in_addr", ("s_addr", rffi.UINT))
in6_addr = rffi.CStruct("in6_addr", ("s6_addr", rffi.CFixedArray(rffi.UCHAR, 16)))
sockaddr = rffi.CStruct(
    "sockaddr", ("sa_family", rffi.USHORT), ("sa_data", rffi.CFixedArray(rffi.CHAR, 14))
)
sockaddr_ptr = lltype.Ptr(sockaddr)
sockaddr_in = rffi.CStruct(
    "sockaddr_in",
    ("sin_family", rffi.USHORT),
    ("sin_port", rffi.USHORT),
    ("sin_addr", in_addr),
    ("sin_zero", rffi.CFixedArray(rffi.UCHAR, 8)),
)
sockaddr_in6 = rffi.CStruct(
    "sockaddr_in6",
    ("sin6_family", rffi.USHORT),
    ("sin6_port", rffi.USHORT),
    ("sin6_flowinfo", rffi.UINT),
    ("sin6_addr", in6_addr),
    ("sin6_scope_id", rffi.UINT),
)
addrinfo = lltype.ForwardReference()
addrinfo_ptr = lltype.Ptr(addrinfo)
addrinfo.become(
    rffi.CStruct(
        "addrinfo",
        ("ai_flags", rffi.INT),
        ("ai_family", rffi.INT),
        ("ai_socktype", rffi.INT),
        ("ai_protocol", rffi.INT),
        ("ai_addrlen", socklen_t),
        ("ai_addr", sockaddr_ptr),
        ("ai_canonname", rffi.CCHARP),
        ("ai_next", addrinfo_ptr),
    )
)

fcntl = _libc.function("fcntl", "iii", natural_arity=2)
htons = ntohs = rffi.llexternal("htons", [rffi.USHORT], rffi.USHORT)
htonl = ntohl = rffi.llexternal("htonl", [rffi.UINT], rffi.UINT)
