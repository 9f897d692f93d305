"""A file of bytes in memory."""


class RStringIO(object):
    def __init__(self):
        # type: () -> None
        self.init()

    def init(self):
        # type: () -> None
        self._content = bytearray(0)
        self._position = 0
        self._is_closed = False

    def close(self):
        # type: () -> None
        self.init()
        self._is_closed = True

    def is_closed(self):
        # type: () -> bool
        return self._is_closed

    def getvalue(self):
        # type: () -> bytes
        return bytes(self._content)

    def getsize(self):
        # type: () -> int
        return len(self._content)

    def tell(self):
        # type: () -> int
        return self._position

    def seek(self, position, mode=0):
        # type: (int, int) -> None
        origin = self._position if mode == 1 else self.getsize() if mode == 2 else 0
        self._position = max(origin + position, 0)

    def write(self, data):
        # type: (bytes) -> None
        if self._position > self.getsize():
            self._content += bytearray(self._position - self.getsize())
        overlap = min(len(data), self.getsize() - self._position)
        if overlap > 0:
            self._content[self._position : self._position + overlap] = data[:overlap]
        self._content += data[overlap:] if overlap > 0 else data
        self._position += len(data)

    def _limit(self, size):
        # type: (int) -> int
        left = max(self.getsize() - self._position, 0)
        return left if size < 0 else min(size, left)

    def read(self, size=-1):
        # type: (int) -> bytes
        start = self._position
        self._position += self._limit(size)
        return bytes(self._content[start : self._position])

    def readline(self, size=-1):
        # type: (int) -> bytes
        for count in range(self._limit(size)):
            if self._content[self._position + count] == 10:
                return self.read(count + 1)
        return self.read(size)

    def truncate(self, size):
        # type: (int) -> None
        del self._content[size:]
        self._position = self.getsize()
