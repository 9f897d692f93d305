"""What MD5 and SHA-1 share: blocks of 64 bytes, and the padding of the last."""

from rpython.rlib.rstruct.ieee import word_from_bytes, word_to_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MASK = 0xFFFFFFFF


def rotated(word, count):
    # type: (int, int) -> int
    return ((word & MASK) << count | (word & MASK) >> (32 - count)) & MASK


class Digest(object):
    """A class that takes this has `START`, `BIG_ENDIAN` and `_mix(words)`."""

    _mixin_ = True

    if TYPE_CHECKING:

        def __getattr__(self, name):
            # type: (Any, str) -> Any
            """See above."""

    def __init__(self, initialdata=b"", usedforsecurity=True):
        # type: (Any, bool) -> None
        self.state = self.START[:]
        self.count = 0
        self.pending = b""
        self.update(initialdata)

    def update(self, data):
        # type: (bytes) -> None
        self.count += len(data)
        data = self.pending + data
        whole = len(data) & ~63
        for start in range(0, whole, 64):
            words = [word_from_bytes(data, start + 4 * at, 4, self.BIG_ENDIAN) for at in range(16)]
            for at, word in enumerate(self._mix(words)):
                self.state[at] = (self.state[at] + word) & MASK
        self.pending = data[whole:]

    def copy(self):
        # type: () -> Any
        other = self.__class__()
        other.state, other.count, other.pending = self.state[:], self.count, self.pending
        return other

    def digest(self):
        # type: () -> bytes
        ended = self.copy()
        length = word_to_bytes(8 * self.count, 8, self.BIG_ENDIAN)
        ended.update(b"\x80" + b"\0" * ((55 - self.count) % 64) + length)
        return b"".join([word_to_bytes(word, 4, self.BIG_ENDIAN) for word in ended.state])

    def hexdigest(self):
        # type: () -> str
        return "".join(["%02x" % code for code in bytearray(self.digest())])
