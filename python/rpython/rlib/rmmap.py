"""Memory-mapped files."""

import os
import stat

from rpython.rlib import _libc
from rpython.rtyper.lltypesystem import lltype, rffi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PROT_READ, PROT_WRITE, PROT_EXEC = 1, 2, 4
MAP_SHARED, MAP_PRIVATE, MAP_FIXED, MAP_ANONYMOUS, MAP_NORESERVE = 1, 2, 0x10, 0x20, 0x4000
MAP_ANON = MAP_ANONYMOUS
_ACCESS_DEFAULT, ACCESS_READ, ACCESS_WRITE, ACCESS_COPY = range(4)
PAGESIZE = ALLOCATIONGRANULARITY = os.sysconf("SC_PAGESIZE")
PTR = rffi.CCHARP
NULL = lltype.nullptr(PTR.TO)
MADV_NORMAL, MADV_RANDOM, MADV_SEQUENTIAL, MADV_WILLNEED, MADV_DONTNEED = range(5)
MADV_FREE, MADV_HUGEPAGE, MADV_NOHUGEPAGE = 8, 14, 15
has_madvise = has_mremap = True
_MS_SYNC = 4
_MREMAP_MAYMOVE = 1

c_mmap = c_mmap_safe = _libc.function("mmap", "pliiil", "p")
c_munmap = c_munmap_safe = _libc.function("munmap", "pl")
c_mprotect = _libc.function("mprotect", "pli")
c_msync = _libc.function("msync", "pli")
c_madvise = c_madvise_safe = _libc.function("madvise", "pli")
c_mremap = _libc.function("mremap", "plli", "p")
c_memmove = _libc.function("memmove", "ppl", "v")
_memmem = _libc.function("memmem", "plpl", "l")


class RMMapError(Exception):
    def __init__(self, message):
        # type: (str) -> None
        self.message = message


class RValueError(RMMapError):
    pass


class RTypeError(RMMapError):
    pass


def _mapped(pointer):
    # type: (Any) -> Any
    _libc.checked(rffi.cast(lltype.Signed, pointer))
    return pointer


class MMap(object):
    """`size` bytes at `data`, with a position. An item is a string of one byte."""

    def __init__(self, pointer, size, access, fd, offset):
        # type: (Any, int, int, int, int) -> None
        self.data = pointer
        self.size = size
        self.access = access
        self.fd = fd
        self.offset = offset
        self.pos = 0
        self.closed = False

    def __del__(self):
        # type: () -> None
        self.close()

    def close(self):
        # type: () -> None
        if not self.closed:
            self.closed = True
            c_munmap(self.data, self.size)
            if self.fd != -1:
                os.close(self.fd)

    def check_valid(self):
        # type: () -> None
        if self.closed:
            raise RValueError("map closed or invalid")

    def check_writeable(self):
        # type: () -> None
        if self.access == ACCESS_READ:
            raise RTypeError("mmap can't modify a readonly memory map.")

    def check_resizeable(self):
        # type: () -> None
        if self.access != ACCESS_WRITE and self.access != _ACCESS_DEFAULT:
            raise RTypeError("mmap can't resize a readonly or copy-on-write memory map.")

    def _span(self, start, length):
        # type: (int, int) -> Any
        self.check_valid()
        if start < 0 or not 0 <= length <= self.size - start:
            raise RValueError("data out of range")
        return self.getptr(start)

    def getptr(self, offset):
        # type: (int) -> Any
        return rffi.ptradd(self.data, offset)

    def len(self):
        # type: () -> int
        return self.size

    def file_size(self):
        # type: () -> int
        return self.size if self.fd == -1 else os.fstat(self.fd).st_size

    def getslice(self, start, length):
        # type: (int, int) -> bytes
        return _libc.read(self._span(start, length), length)

    def setslice(self, start, data):
        # type: (int, bytes) -> None
        self.check_writeable()
        _libc.write(self._span(start, len(data)), data)

    def getitem(self, index):
        # type: (int) -> bytes
        return self.getslice(index + self.size if index < 0 else index, 1)

    def setitem(self, index, data):
        # type: (int, bytes) -> None
        if len(data) != 1:
            raise RValueError("mmap assignment must be single-character string")
        self.setslice(index + self.size if index < 0 else index, data)

    def tell(self):
        # type: () -> int
        return self.pos

    def seek(self, offset, whence=0):
        # type: (int, int) -> None
        if not 0 <= whence <= 2:
            raise RValueError("unknown seek type")
        position = offset + [0, self.pos, self.size][whence]
        if not 0 <= position <= self.size:
            raise RValueError("seek out of range")
        self.pos = position

    def read(self, count=-1):
        # type: (int) -> bytes
        start = min(self.pos, self.size)
        data = self.getslice(
            start, self.size - start if count < 0 else min(count, self.size - start)
        )
        self.pos += len(data)
        return data

    def read_byte(self):
        # type: () -> bytes
        if self.pos >= self.size:
            raise RValueError("read byte out of range")
        return self.read(1)

    def readline(self):
        # type: () -> bytes
        end = self.find(b"\n", self.pos, self.size)
        return self.read(-1 if end < 0 else end + 1 - self.pos)

    def write(self, data):
        # type: (bytes) -> int
        self.setslice(self.pos, data)
        self.pos += len(data)
        return len(data)

    def write_byte(self, data):
        # type: (bytes) -> None
        self.setitem(self.pos, data)
        self.pos += 1

    def _bound(self, index):
        # type: (int) -> int
        return max(index + self.size, 0) if index < 0 else min(index, self.size)

    def find(self, sought, start, end, reverse=False):
        # type: (bytes, int, int, bool) -> int
        low = self._bound(start)
        length = self._bound(end) - low
        if length < 0:
            return -1
        if reverse:
            at = self.getslice(low, length).rfind(sought)
            return at if at < 0 else low + at
        found = _memmem(self._span(low, length), length, sought, len(sought))
        return found - rffi.cast(lltype.Signed, self.data) if found else -1

    def move(self, target, source, count):
        # type: (int, int, int) -> None
        self.check_writeable()
        c_memmove(self._span(target, count), self._span(source, count), count)

    def flush(self, offset=0, size=0):
        # type: (int, int) -> int
        length = size or self.size - offset
        return _libc.checked(c_msync(self._span(offset, length), length, _MS_SYNC))

    def madvise(self, flags, start, length):
        # type: (int, int, int) -> None
        length = min(length, self.size - start)
        _libc.checked(c_madvise(self._span(start, length), length, flags))

    def resize(self, size):
        # type: (int) -> None
        self.check_valid()
        self.check_resizeable()
        if self.fd != -1:
            os.ftruncate(self.fd, self.offset + size)
        self.data = _mapped(c_mremap(self.data, self.size, size, _MREMAP_MAYMOVE))
        self.size = size


def mmap(
    fileno, length, flags=MAP_SHARED, prot=PROT_READ | PROT_WRITE, access=_ACCESS_DEFAULT, offset=0
):
    # type: (int, int, int, int, int, int) -> MMap
    """Descriptor -1 maps fresh memory, and length 0 the rest of the file."""
    if length < 0 or offset < 0:
        raise RTypeError("memory mapped size and offset must be positive")
    if not _ACCESS_DEFAULT <= access <= ACCESS_COPY:
        raise RValueError("mmap invalid access parameter.")
    if access != _ACCESS_DEFAULT:
        if flags != MAP_SHARED or prot != PROT_READ | PROT_WRITE:
            raise RValueError("mmap can't specify both access and flags, prot.")
        flags = MAP_PRIVATE if access == ACCESS_COPY else MAP_SHARED
        prot = PROT_READ if access == ACCESS_READ else prot
    if fileno == -1:
        flags |= MAP_ANONYMOUS
    elif stat.S_ISREG(os.fstat(fileno).st_mode):
        available = os.fstat(fileno).st_size - offset
        length = length or available
        if not 0 < length <= available:
            raise RValueError("the file is too short to map")
    pointer = _mapped(c_mmap(NULL, length, prot, flags, fileno, offset))
    access = access if prot & PROT_WRITE else ACCESS_READ
    return MMap(pointer, length, access, -1 if fileno == -1 else os.dup(fileno), offset)


def alloc(size):
    # type: (int) -> Any
    """Memory that can be written and run."""
    access = PROT_READ | PROT_WRITE | PROT_EXEC
    return _mapped(c_mmap(NULL, size, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))


free = c_munmap
