"""Sequences of bytes behind one interface. An item is a string of one byte."""

from rpython._prelude.intrinsics import PY3


class CannotRead(Exception):
    pass


class CannotWrite(Exception):
    pass


class Buffer(object):
    """A subclass has at least `getlength`, `getitem` and, if it can change, `setitem`."""

    readonly = True

    def getlength(self):
        # type: () -> int
        raise NotImplementedError

    def getitem(self, index):
        # type: (int) -> bytes
        raise NotImplementedError

    def setitem(self, index, byte):
        # type: (int, bytes) -> None
        raise NotImplementedError

    def __len__(self):
        # type: () -> int
        return self.getlength()

    def __getitem__(self, index):
        # type: (int) -> bytes
        return self.getitem(index)

    def __setitem__(self, index, byte):
        # type: (int, bytes) -> None
        self.setitem(index, byte)

    def as_str(self):
        # type: () -> bytes
        return self.getslice(0, 1, self.getlength())

    def getslice(self, start, step, size):
        # type: (int, int, int) -> bytes
        return b"".join([self.getitem(start + at * step) for at in range(size)])

    def setslice(self, start, data):
        # type: (int, bytes) -> None
        for at in range(len(data)):
            self.setitem(start + at, data[at : at + 1])

    def setzeros(self, start, count):
        # type: (int, int) -> None
        self.setslice(start, b"\0" * count)


class StringBuffer(Buffer):
    def __init__(self, value):
        # type: (bytes) -> None
        self.value = value

    def getlength(self):
        # type: () -> int
        return len(self.value)

    def getitem(self, index):
        # type: (int) -> bytes
        return self.value[index : index + 1] if PY3 else self.value[index]  # type: ignore[return-value]

    def as_str(self):
        # type: () -> bytes
        return self.value


class ByteBuffer(Buffer):
    readonly = False

    def __init__(self, size):
        # type: (int) -> None
        self.data = bytearray(size)

    def getlength(self):
        # type: () -> int
        return len(self.data)

    def getitem(self, index):
        # type: (int) -> bytes
        return bytes([self.data[index]]) if PY3 else chr(self.data[index])  # type: ignore[return-value]

    def setitem(self, index, byte):
        # type: (int, bytes) -> None
        self.data[index] = ord(byte)


class SubBuffer(Buffer):
    """Part of another buffer. A negative size reaches to its end."""

    def __init__(self, buffer, offset, size):
        # type: (Buffer, int, int) -> None
        self.buffer = buffer
        self.offset = offset
        self.size = size
        self.readonly = buffer.readonly

    def getlength(self):
        # type: () -> int
        available = max(self.buffer.getlength() - self.offset, 0)
        return available if self.size < 0 else min(self.size, available)

    def getitem(self, index):
        # type: (int) -> bytes
        return self.buffer.getitem(self.offset + index)

    def setitem(self, index, byte):
        # type: (int, bytes) -> None
        self.buffer.setitem(self.offset + index, byte)
