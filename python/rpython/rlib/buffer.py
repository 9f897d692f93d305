"""Sequences of bytes behind one interface. An item is a string of one byte."""

from rpython._prelude.intrinsics import PY3, generic_on
from rpython.rlib.rutf8 import byte_string
from rpython.rtyper.lltypesystem import lltype, rffi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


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

    def __getslice__(self, start, stop):
        # type: (int, int) -> bytes
        return self.getslice(start, 1, max(min(stop, self.getlength()) - start, 0))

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

    @generic_on(1)
    def typed_read(self, of_type, offset):
        # type: (Any, int) -> Any
        """The number that C would find at this offset."""
        data = self.getslice(offset, 1, rffi.sizeof(of_type))
        with rffi.scoped_str2charp(data) as raw:
            return rffi.cast(rffi.CArrayPtr(of_type), raw)[0]

    @generic_on(1)
    def typed_write(self, of_type, offset, value):
        # type: (Any, int, Any) -> None
        if self.readonly:
            raise CannotWrite
        with lltype.scoped_alloc(rffi.CArray(of_type), 1) as raw:
            raw[0] = rffi.cast(of_type, value)
            self.setslice(offset, rffi.charpsize2bytes(raw, rffi.sizeof(of_type)))

    def get_raw_address(self):
        # type: () -> Any
        raise ValueError("this buffer has no raw address")


class GCBuffer(Buffer):
    """The original's base for a buffer in the collector's heap, where any buffer may be."""

    @staticmethod
    def decorate(subclass):
        # type: (type) -> type
        return subclass


class RawBuffer(Buffer):
    """A subclass has `get_raw_address` too."""

    @generic_on(1)
    def typed_read(self, of_type, offset):
        # type: (Any, int) -> Any
        return rffi.cast(rffi.CArrayPtr(of_type), rffi.ptradd(self.get_raw_address(), offset))[0]

    @generic_on(1)
    def typed_write(self, of_type, offset, value):
        # type: (Any, int, Any) -> None
        if self.readonly:
            raise CannotWrite
        place = rffi.cast(rffi.CArrayPtr(of_type), rffi.ptradd(self.get_raw_address(), offset))
        place[0] = rffi.cast(of_type, value)


class LLBuffer(RawBuffer):
    """Raw memory that it does not own."""

    readonly = False

    def __init__(self, raw_cdata, size):
        # type: (Any, int) -> None
        self.raw_cdata = raw_cdata
        self.size = size

    def getlength(self):
        # type: () -> int
        return self.size

    def getitem(self, index):
        # type: (int) -> bytes
        return byte_string(ord(self.raw_cdata[index]))

    def getslice(self, start, step, size):
        # type: (int, int, int) -> bytes
        if step != 1:
            return Buffer.getslice(self, start, step, size)
        return rffi.charpsize2bytes(rffi.ptradd(self.raw_cdata, start), size)

    def setitem(self, index, byte):
        # type: (int, bytes) -> None
        self.raw_cdata[index] = rffi.cast(rffi.CHAR, ord(byte[0:1]))

    def get_raw_address(self):
        # type: () -> Any
        return self.raw_cdata


class RawByteBuffer(LLBuffer):
    """Zeroed raw memory, which is freed with it."""

    def __init__(self, length):
        # type: (int) -> None
        LLBuffer.__init__(self, lltype.malloc(rffi.CCHARP.TO, length, "raw", zero=True), length)

    def __del__(self):
        # type: () -> None
        lltype.free(self.raw_cdata, flavor="raw")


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
        return byte_string(self.data[index])

    def getslice(self, start, step, size):
        # type: (int, int, int) -> bytes
        if step != 1:
            return Buffer.getslice(self, start, step, size)
        return bytes(self.data[start : start + size])

    def setitem(self, index, byte):
        # type: (int, bytes) -> None
        self.data[index] = ord(byte)


class SubBuffer(Buffer):
    """Part of another buffer. A negative size reaches to its end."""

    def __init__(self, buffer, offset, size):
        # type: (Buffer, int, int) -> None
        if isinstance(buffer, SubBuffer):
            available = max(buffer.size - offset, 0) if buffer.size >= 0 else size
            size = available if size < 0 else min(size, available)
            offset += buffer.offset
            buffer = buffer.buffer
        self.buffer = buffer  # type: Buffer
        self.offset = offset  # type: int
        self.size = size  # type: int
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

    def get_raw_address(self):
        # type: () -> Any
        return rffi.ptradd(self.buffer.get_raw_address(), self.offset)


def get_gc_data_for_list_of_chars(characters):
    # type: (Any) -> Any
    """With the next, what a subclass of `GCBuffer` gives the original. Neither is called here."""
    raise NotImplementedError


def get_gc_data_offset_for_list_of_chars():
    # type: () -> int
    raise NotImplementedError
