"""The constants of sockets."""

from __future__ import absolute_import

import _socket

_PREFIXES = "AF_ AI_ EAI_ INADDR_ IPPROTO_ IPV6_ IP_ MSG_ NI_ SHUT_ SOCK_ SOL_ SOMAXCONN SO_ TCP_"
constants = {
    name: int(getattr(_socket, name))
    for name in dir(_socket)
    if name.startswith(tuple(_PREFIXES.split()))
}
globals().update(constants)
