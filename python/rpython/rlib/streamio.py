"""Files as streams of bytes, in layers: a descriptor, buffers, and translation of line ends."""

import errno
import os

from rpython.rlib.rstring import BytesBuilder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_BUFFER_SIZE = 1 << 16


class StreamError(Exception):
    def __init__(self, message):
        # type: (str) -> None
        self.message = message


class MyNotImplementedError(Exception):
    """The stream cannot do that."""


StreamErrors = (OSError, StreamError)


class Stream(object):
    """`read(n)` gives at most `n` bytes, and none only at the end."""

    def read(self, n):
        # type: (int) -> bytes
        raise MyNotImplementedError

    def write(self, data):
        # type: (bytes) -> None
        raise MyNotImplementedError

    def tell(self):
        # type: () -> int
        raise MyNotImplementedError

    def seek(self, offset, whence):
        # type: (int, int) -> None
        raise MyNotImplementedError

    def truncate(self, size):
        # type: (int) -> None
        raise MyNotImplementedError

    def readall(self):
        # type: () -> bytes
        chunks = [self.read(_BUFFER_SIZE)]
        try:
            while chunks[-1]:
                chunks.append(self.read(_BUFFER_SIZE))
        except OSError as error:
            # A descriptor that does not block has given all that it has for now.
            if error.errno != errno.EAGAIN:
                raise
        return b"".join(chunks)

    def readline(self):
        # type: () -> bytes
        chunks = [self.read(1)]
        while chunks[-1] and chunks[-1] != b"\n":
            chunks.append(self.read(1))
        return b"".join(chunks)

    def peek(self):
        # type: () -> tuple[int, bytes]
        """A position and a string: what follows the position can be read without waiting."""
        return 0, b""

    def count_buffered_bytes(self):
        # type: () -> int
        position, data = self.peek()
        return len(data) - position

    def flush_buffers(self):
        # type: () -> None
        """Brings the layer below to this one's position."""

    def flush(self):
        # type: () -> None
        pass

    def flushable(self):
        # type: () -> bool
        return False

    def close(self):
        # type: () -> None
        self.close1(True)

    def close1(self, closefileno):
        # type: (bool) -> None
        pass

    def try_to_find_file_descriptor(self):
        # type: () -> int
        return -1

    def getnewlines(self):
        # type: () -> int
        """The line ends that have been translated: 1 for CR, 2 for LF and 4 for both together."""
        return 0


class DiskFile(Stream):
    """A call that a signal interrupts is made again, once `signal_checker` has had its say."""

    def __init__(self, fd, signal_checker=None):
        # type: (int, Callable[[], None] | None) -> None
        self.fd = fd
        self.signal_checker = signal_checker

    def _check_signals(self):
        # type: () -> None
        if self.signal_checker is not None:
            self.signal_checker()

    def read(self, n):
        # type: (int) -> bytes
        while True:
            try:
                return os.read(self.fd, n)
            except OSError as error:
                if error.errno != errno.EINTR:
                    raise
            self._check_signals()

    def write(self, data):
        # type: (bytes) -> None
        while data:
            try:
                data = data[os.write(self.fd, data) :]
            except OSError as error:
                if error.errno != errno.EINTR:
                    raise
                self._check_signals()

    def tell(self):
        # type: () -> int
        return os.lseek(self.fd, 0, os.SEEK_CUR)

    def seek(self, offset, whence):
        # type: (int, int) -> None
        os.lseek(self.fd, offset, whence)

    def truncate(self, size):
        # type: (int) -> None
        os.ftruncate(self.fd, size)

    def close1(self, closefileno):
        # type: (bool) -> None
        if closefileno:
            os.close(self.fd)

    def try_to_find_file_descriptor(self):
        # type: () -> int
        return self.fd


class _Layer(Stream):
    """Passes everything on to `base`, once its own buffers are out of the way."""

    def __init__(self, base):
        # type: (Stream) -> None
        self.base = base

    def read(self, n):
        # type: (int) -> bytes
        self.flush_buffers()
        return self.base.read(n)

    def readline(self):
        # type: () -> bytes
        self.flush_buffers()
        return self.base.readline()

    def write(self, data):
        # type: (bytes) -> None
        self.flush_buffers()
        self.base.write(data)

    def tell(self):
        # type: () -> int
        self.flush_buffers()
        return self.base.tell()

    def seek(self, offset, whence):
        # type: (int, int) -> None
        self.flush_buffers()
        self.base.seek(offset, whence)

    def truncate(self, size):
        # type: (int) -> None
        self.flush_buffers()
        self.base.truncate(size)

    def flush(self):
        # type: () -> None
        self.base.flush()

    def flushable(self):
        # type: () -> bool
        return self.base.flushable()

    def close1(self, closefileno):
        # type: (bool) -> None
        self.base.close1(closefileno)

    def try_to_find_file_descriptor(self):
        # type: () -> int
        return self.base.try_to_find_file_descriptor()


class BufferingInputStream(_Layer):
    def __init__(self, base, bufsize=-1):
        # type: (Stream, Any) -> None
        self.base = base
        self.bufsize = bufsize if bufsize > 0 else _BUFFER_SIZE
        self.buf = b""
        self.pos = 0

    def _refill(self):
        # type: () -> bool
        self.buf = self.base.read(self.bufsize)
        self.pos = 0
        return len(self.buf) > 0

    def _take(self, count):
        # type: (int) -> bytes
        data = self.buf[self.pos : self.pos + min(count, len(self.buf) - self.pos)]
        self.pos += len(data)
        return data

    def read(self, n=-1):
        # type: (int) -> bytes
        if n < 0:
            return self.readall()
        data = self._take(n)
        if len(data) == n:
            return data
        chunks = [data]
        missing = n - len(data)
        while missing > 0 and self._refill():
            chunks.append(self._take(missing))
            missing -= len(chunks[-1])
        return b"".join(chunks)

    def readline(self):
        # type: () -> bytes
        end = self.buf.find(b"\n", self.pos)
        if end >= 0:
            return self._take(end + 1 - self.pos)
        chunks = [self._take(len(self.buf))]
        while end < 0 and self._refill():
            end = self.buf.find(b"\n")
            chunks.append(self._take(len(self.buf) if end < 0 else end + 1))
        return b"".join(chunks)

    def peek(self):
        # type: () -> tuple[int, bytes]
        return self.pos, self.buf

    def tell(self):
        # type: () -> int
        return self.base.tell() - self.count_buffered_bytes()

    def flush_buffers(self):
        # type: () -> None
        if self.count_buffered_bytes() > 0:
            try:
                self.base.seek(-self.count_buffered_bytes(), os.SEEK_CUR)
            except (OSError, MyNotImplementedError):
                # What was read from a pipe cannot be put back, so it stays here.
                return
        self.buf = b""
        self.pos = 0


class BufferingOutputStream(_Layer):
    def __init__(self, base, bufsize=-1):
        # type: (Stream, Any) -> None
        self.base = base
        self.bufsize = bufsize if bufsize > 0 else _BUFFER_SIZE
        self.pending = BytesBuilder()

    def write(self, data):
        # type: (bytes) -> None
        if len(data) >= self.bufsize - self.pending.used:
            self.flush_buffers()
        if len(data) >= self.bufsize:
            self.base.write(data)
        else:
            self.pending.append(data)

    def flush_buffers(self):
        # type: () -> None
        if self.pending.used > 0:
            data = self.pending.build()
            self.pending = BytesBuilder(len(data))
            self.base.write(data)

    def flush(self):
        # type: () -> None
        self.flush_buffers()
        self.base.flush()

    def flushable(self):
        # type: () -> bool
        return True

    def close1(self, closefileno):
        # type: (bool) -> None
        try:
            self.flush_buffers()
        finally:
            self.base.close1(closefileno)


class LineBufferingOutputStream(BufferingOutputStream):
    def write(self, data):
        # type: (bytes) -> None
        end = data.rfind(b"\n") + 1
        if end > 0:
            BufferingOutputStream.write(self, data[:end])
            self.flush_buffers()
        BufferingOutputStream.write(self, data[end:])


def replace_crlf_with_lf(data):
    # type: (bytes) -> bytes
    return data.replace(b"\r\n", b"\n")


class TextInputFilter(_Layer):
    """Reads every kind of line end as a line feed."""

    def __init__(self, base):
        # type: (Stream) -> None
        self.base = base
        self.newlines = 0
        # Whether the last byte read was a CR, to which a line feed may belong.
        self.after_cr = False

    def read(self, n):
        # type: (int) -> bytes
        data = self.base.read(n)
        if self.after_cr and n != 0:
            self.after_cr = False
            self.newlines |= 4 if data.startswith(b"\n") else 1
            if data.startswith(b"\n"):
                data = data[1:] + self.base.read(1)
        self.after_cr = data.endswith(b"\r") or (self.after_cr and n == 0)
        pairs = data.count(b"\r\n")
        self.newlines |= 1 if data[:-1].count(b"\r") > pairs else 0
        self.newlines |= (2 if data.count(b"\n") > pairs else 0) | (4 if pairs else 0)
        return replace_crlf_with_lf(data).replace(b"\r", b"\n")

    def readline(self):
        # type: () -> bytes
        return Stream.readline(self)

    def seek(self, offset, whence):
        # type: (int, int) -> None
        self.after_cr = False
        self.base.seek(offset, whence)

    def getnewlines(self):
        # type: () -> int
        return self.newlines


def decode_mode(mode):
    # type: (str) -> tuple[int, bool, bool, bool, str, bool]
    """The flags for `os.open`; whether it is universal, reads, writes; its letter; if binary."""
    letter = "r" if mode.startswith("U") else mode[:1]
    if letter == "r":
        flags = 0
    elif letter == "w":
        flags = os.O_CREAT | os.O_TRUNC
    elif letter == "a":
        flags = os.O_CREAT | os.O_APPEND
    else:
        raise StreamError("the mode must start with r, w, a or U")
    reading = letter == "r" or "+" in mode
    writing = letter != "r" or "+" in mode
    flags |= os.O_RDWR if "+" in mode else os.O_RDONLY if reading else os.O_WRONLY
    return flags, "U" in mode, reading, writing, letter, "b" in mode


def fdopen_as_stream(fd, mode, buffering=-1, signal_checker=None):
    # type: (int, str, int, Any) -> Stream
    """`buffering` is 0 for none, 1 for lines, or the buffer's size."""
    _, universal, reading, writing, _, _ = decode_mode(mode)
    stream = DiskFile(fd, signal_checker)  # type: Stream
    if writing and buffering == 1:
        stream = LineBufferingOutputStream(stream)
    elif writing and buffering != 0:
        stream = BufferingOutputStream(stream, buffering)
    if reading and buffering != 0:
        stream = BufferingInputStream(stream, -1 if buffering == 1 else buffering)
    return TextInputFilter(stream) if reading and universal else stream


def open_file_as_stream(path, mode="r", buffering=-1, signal_checker=None):
    # type: (str, str, int, Any) -> Stream
    fd = os.open(path, decode_mode(mode)[0], 0o666)
    if mode.startswith("a"):
        try:
            os.lseek(fd, 0, os.SEEK_END)
        except OSError:
            # A pipe has no end to go to.
            pass
    return fdopen_as_stream(fd, mode, buffering, signal_checker)
