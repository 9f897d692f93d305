"""`io.StringIO` and `io.BytesIO`."""

import os

from rpython._prelude.characters import EMPTY_BYTES, EMPTY_TEXT, alike, recast
from rpython._prelude.files import LineFile
from rpython._prelude.intrinsics import copy_items, generic, init_items, new_string
from rpython._prelude.lists import extend_with_slice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _MemoryFile(LineFile):
    """`_items` is a list of characters, of the type of the string `_EMPTY`."""

    _mixin_ = True

    @generic
    def _start_with(self, initial):
        # type: (Any) -> None
        self._items = []  # type: list[Any]
        self.closed = False
        self._at = 0
        self.write(initial)
        self._at = 0

    def _open(self):
        # type: () -> list[Any]
        if self.closed:
            raise ValueError(self._CLOSED)
        return self._items

    def _part(self, start, stop):
        # type: (int, int) -> Any
        part = new_string(self._EMPTY, max(stop - start, 0))
        if len(part) > 0:
            init_items(self._items, start, part, 0, len(part))
        return part

    def getvalue(self):
        # type: () -> Any
        return self._part(0, len(self._open()))

    def read(self, size=-1):
        # type: (int) -> Any
        left = len(self._open()) - self._at
        data = self._part(self._at, self._at + (left if size < 0 else min(size, left)))
        self._at += len(data)
        return data

    def readline(self, size=-1):
        # type: (int) -> Any
        items, end = self._open(), self._at
        while end < len(items) and end - self._at != size:
            end += 1
            if ord(items[end - 1]) == ord("\n"):
                break
        return self.read(end - self._at)

    @generic
    def write(self, data):
        # type: (Any) -> int
        items, string = self._open(), alike(self._EMPTY, data)
        if self._at == len(items):
            extend_with_slice(items, string, 0, len(string))
        elif len(string) > 0:
            padding = recast(string, "\0") * (self._at + len(string) - len(items))
            extend_with_slice(items, padding, 0, len(padding))
            copy_items(string, 0, items, self._at, len(string))
        self._at += len(string)
        return len(string)

    def tell(self):
        # type: () -> int
        self._open()
        return self._at

    def seek(self, offset, whence=os.SEEK_SET):
        # type: (int, int) -> int
        origins = 0, self._at, len(self._open())
        self._check_seek(offset, whence)
        self._at = max(origins[whence] + offset, 0)
        return self._at

    def truncate(self, size=None):
        # type: (int | None) -> int
        length = self._at if size is None else size
        if length < 0:
            raise ValueError("negative size value %d" % length)
        del self._open()[length:]
        return length

    def flush(self):
        # type: () -> None
        pass

    def isatty(self):
        # type: () -> bool
        return False

    def close(self):
        # type: () -> None
        self.closed = True
        del self._items[:]


class StringFile(_MemoryFile):
    _EMPTY = EMPTY_TEXT
    _CLOSED = "I/O operation on closed file"

    @generic
    def __init__(self, initial_value=EMPTY_TEXT):
        # type: (str) -> None
        self._start_with(initial_value)

    def _check_seek(self, offset, whence):
        # type: (int, int) -> None
        if whence == os.SEEK_SET and offset < 0:
            raise ValueError("Negative seek position %d" % offset)
        if whence != os.SEEK_SET and offset != 0:
            raise IOError("Can't do nonzero cur-relative seeks")


class BytesFile(_MemoryFile):
    _EMPTY = EMPTY_BYTES
    _CLOSED = "I/O operation on closed file."

    @generic
    def __init__(self, initial_bytes=EMPTY_BYTES):
        # type: (bytes) -> None
        self._start_with(initial_bytes)

    def _check_seek(self, offset, whence):
        # type: (int, int) -> None
        if whence == os.SEEK_SET and offset < 0:
            raise ValueError("negative seek value %d" % offset)


call_StringIO = StringFile
call_BytesIO = BytesFile
