"""Buffered files of bytes, which raise IOError. Those left open are flushed at exit."""

import atexit
import errno
import os
import stat

from rpython._prelude import files, unflushed
from rpython.rlib import streamio
from rpython.rlib.rstring import BytesBuilder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BUFSIZ = 8192
EOF = -1


def _failure(code):
    # type: (int) -> IOError
    return IOError(code, os.strerror(code))


class RFile(object):
    def __init__(self, stream, mode, owns_descriptor=True, child=0):
        # type: (streamio.Stream, str, bool, int) -> None
        self._stream = stream  # type: streamio.Stream | None
        self._reads = mode[:1] in "rU" or "+" in mode
        self._writes = mode[:1] in "wa" or "+" in mode
        self._owns_descriptor = owns_descriptor
        self._child = child
        unflushed.remember(stream)

    def __del__(self):
        # type: () -> None
        if self._owns_descriptor:
            self.close()

    def __enter__(self):
        # type: () -> RFile
        return self

    def __exit__(self, *failure):
        # type: (*Any) -> None
        self.close()

    @property
    def closed(self):
        # type: () -> bool
        return self._stream is None

    def _open(self, is_allowed=True):
        # type: (bool) -> streamio.Stream
        if self._stream is None:
            raise ValueError("I/O operation on closed file")
        if not is_allowed:
            raise _failure(errno.EBADF)
        return self._stream

    def close(self):
        # type: () -> int
        """Gives the wait status of a command, and otherwise 0."""
        stream, self._stream = self._stream, None
        if stream is None:
            return 0
        unflushed.forget(stream)
        try:
            stream.close1(self._owns_descriptor)
            return os.waitpid(self._child, 0)[1] if self._child else 0
        except OSError as error:
            raise _failure(error.errno or 0)

    def read(self, size=-1):
        # type: (int) -> bytes
        stream = self._open(self._reads)
        try:
            data = stream.readall() if size < 0 else stream.read(size)
            more = data
            while more and len(data) < size:
                more = stream.read(size - len(data))
                data += more
            return data
        except OSError as error:
            raise _failure(error.errno or 0)

    def readline(self, size=-1):
        # type: (int) -> bytes
        stream = self._open(self._reads)
        try:
            if size < 0:
                return stream.readline()
            line = BytesBuilder()
            byte = b"?"
            while line.getlength() < size and byte and byte != b"\n":
                byte = stream.read(1)
                line.append(byte)
            return line.build()
        except OSError as error:
            raise _failure(error.errno or 0)

    def write(self, data):
        # type: (bytes) -> None
        try:
            self._open(self._writes).write(data)
        except OSError as error:
            raise _failure(error.errno or 0)

    def flush(self):
        # type: () -> None
        try:
            self._open().flush()
        except OSError as error:
            raise _failure(error.errno or 0)

    def truncate(self, size=-1):
        # type: (int) -> None
        try:
            self._open().truncate(self.tell() if size == -1 else size)
        except OSError as error:
            raise _failure(error.errno or 0)

    def seek(self, offset, whence=0):
        # type: (int, int) -> None
        try:
            self._open().seek(offset, whence)
        except OSError as error:
            raise _failure(error.errno or 0)

    def tell(self):
        # type: () -> int
        try:
            return self._open().tell()
        except OSError as error:
            raise _failure(error.errno or 0)

    def fileno(self):
        # type: () -> int
        return self._open().try_to_find_file_descriptor()

    def isatty(self):
        # type: () -> bool
        return os.isatty(self.fileno())


def _check_mode(mode):
    # type: (str) -> None
    if mode[:1] not in ("r", "w", "a", "U") or ("U" in mode and mode[0] in "wa"):
        raise ValueError("the mode must start with r, w, a or U, and U only reads")


def _wrap(stream, mode):
    # type: (streamio.Stream, str) -> RFile
    file = RFile(stream, mode)
    if stat.S_ISDIR(os.fstat(file.fileno()).st_mode):
        file.close()
        raise _failure(errno.EISDIR)
    return file


def create_file(path, mode="r", buffering=-1):
    # type: (str, str, int) -> RFile
    _check_mode(mode)
    try:
        return _wrap(streamio.open_file_as_stream(path, mode, buffering), mode)
    except OSError as error:
        raise _failure(error.errno or 0)


def create_fdopen_rfile(fd, mode="r", buffering=-1):
    # type: (int, str, int) -> RFile
    _check_mode(mode)
    os.fstat(fd)
    return _wrap(streamio.fdopen_as_stream(fd, mode, buffering), mode)


def create_temp_rfile():
    # type: () -> RFile
    """A file with no name."""
    path = files.unlikely_path()
    fd = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
    os.unlink(path)
    return create_fdopen_rfile(fd, "w+")


def create_popen_file(command, mode):
    # type: (str, str) -> RFile
    """Reads what a shell command prints, or writes what it reads."""
    reading, writing = os.pipe()
    ours, theirs, standard = (
        (reading, writing, 1) if mode.startswith("r") else (writing, reading, 0)
    )
    child = os.fork()
    if child == 0:
        try:
            os.close(ours)
            os.dup2(theirs, standard)
            os.close(theirs)
            os.execv("/bin/sh", ["sh", "-c", command])
        finally:
            os._exit(127)
    os.close(theirs)
    return RFile(streamio.fdopen_as_stream(ours, mode), mode, True, child)


def create_stdio():
    # type: () -> tuple[RFile, RFile, RFile]
    """Standard input, output and error. Closing one leaves its descriptor open."""
    output, error = files.Console(1), files.Console(2)
    return (
        RFile(files.STANDARD_INPUT, "r", False),
        RFile(output, "w", False),
        RFile(error, "w", False),
    )


atexit.register(unflushed.flush_all)
