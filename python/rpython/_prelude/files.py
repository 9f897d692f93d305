"""Python 3's `open` and the standard streams. Python 2's `open` gives an RFile."""

import errno
import os
import stat
import sys

from rpython._prelude import printing, unflushed
from rpython._prelude.codecs import normal_name, to_system
from rpython._prelude.intrinsics import PY3, generic, generic_on, native, we_are_translated
from rpython._prelude.startup import OUTPUT
from rpython.rlib import streamio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable, NoReturn


class LineFile(object):
    """What follows from `readline`, `write` and `close`."""

    _mixin_ = True

    if TYPE_CHECKING:

        def __getattr__(self, name):
            # type: (Any, str) -> Any
            """The class that takes the mixin has the rest."""

    def __enter__(self):
        # type: () -> Any
        return self

    def __exit__(self, *failure):
        # type: (*Any) -> None
        self.close()

    def __iter__(self):
        # type: () -> Any
        return self

    def __next__(self):
        # type: () -> Any
        line = self.readline()
        if not line:
            raise StopIteration
        return line

    def readlines(self):
        # type: () -> list[Any]
        return [line for line in self]

    @generic
    def writelines(self, lines):
        # type: (Iterable[Any]) -> None
        for line in lines:
            self.write(line)


def _unsupported(message):
    # type: (str) -> NoReturn
    raise OSError(message)


class BinaryFile(LineFile):
    def __init__(self, stream, name, mode):
        # type: (streamio.Stream, str, str) -> None
        self._stream = stream
        self.name = name
        self.mode = mode
        self.closed = False
        self._reads = "r" in mode or "+" in mode
        self._writes = "r" not in mode or "+" in mode

    def _open(self):
        # type: () -> streamio.Stream
        if self.closed:
            raise ValueError("I/O operation on closed file.")
        return self._stream

    def _for_reading(self):
        # type: () -> streamio.Stream
        return self._open() if self._reads or self.closed else _unsupported("not readable")

    def read(self, size=-1):
        # type: (int) -> bytes
        return self._for_reading().readall() if size < 0 else self._for_reading().read(size)

    def readline(self):
        # type: () -> bytes
        return self._for_reading().readline()

    def readinto(self, buffer):
        # type: (bytearray) -> int
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    @generic
    def write(self, data):
        # type: (bytes) -> int
        stream = self._open() if self._writes or self.closed else _unsupported("not writable")
        stream.write(bytes(data))
        return len(data)

    def flush(self):
        # type: () -> None
        self._open().flush()

    def tell(self):
        # type: () -> int
        return self._open().tell()

    def seek(self, offset, whence=0):
        # type: (int, int) -> int
        self._open().seek(offset, whence)
        return self.tell()

    def truncate(self, size=-1):
        # type: (int) -> int
        length = self.tell() if size < 0 else size
        self._open().truncate(length)
        return length

    def fileno(self):
        # type: () -> int
        return self._open().try_to_find_file_descriptor()

    def isatty(self):
        # type: () -> bool
        return os.isatty(self.fileno())

    def close(self):
        # type: () -> None
        if not self.closed:
            self.closed = True
            unflushed.forget(self._stream)
            self._stream.close()


class _OpenedFile(BinaryFile):
    def __del__(self):
        # type: () -> None
        self.close()


class TextFile(LineFile):
    """`_text` from `_position` on has been decoded but not yet read."""

    def __init__(self, buffer, encoding, errors, newline):
        # type: (BinaryFile, str, str, str | None) -> None
        self.buffer = buffer
        self.name = buffer.name
        self.mode = buffer.mode
        self.encoding = encoding
        self.errors = errors
        self._newline = newline
        self._text = ""
        self._position = 0
        self._is_wide = normal_name(encoding)[:5] in ("utf16", "utf32")
        # Otherwise the byte of a line feed always ends a line.
        self._reads_at_once = self._is_wide or newline == "\r" or newline == "\r\n"

    def _more(self, everything):
        # type: (bool) -> str
        """Whole lines that follow `_text`, or nothing at the end."""
        data = self.buffer.read() if everything or self._reads_at_once else self.buffer.readline()
        text = data.decode(self.encoding, self.errors) if PY3 else str(data)
        if self._newline is None and "\r" in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
        return text

    def _take(self, stop):
        # type: (int) -> str
        start, self._position = self._position, min(stop, len(self._text))
        return self._text if start == 0 and stop >= len(self._text) else self._text[start:stop]

    def _refill(self):
        # type: () -> bool
        more = self._more(False)
        if more:
            self._text, self._position = more, 0
        return len(more) > 0

    def readline(self):
        # type: () -> str
        if self._position >= len(self._text):
            self._refill()
        return self._take(self._end_of_line())

    def _end_of_line(self):
        # type: () -> int
        text, ending = self._text, self._newline or "\n"
        if self._newline == "":
            for at in range(self._position, len(text)):
                if text[at] in "\r\n":
                    return at + 2 if text.startswith("\r\n", at) else at + 1
        at = text.find(ending, self._position)
        return len(text) if at < 0 else at + len(ending)

    def read(self, size=-1):
        # type: (int) -> str
        if size < 0:
            return self._take(len(self._text)) + self._more(True)
        pieces = [self._take(self._position + min(size, len(self._text)))]
        missing = size - len(pieces[0])
        while missing > 0 and self._refill():
            pieces.append(self._take(missing))
            missing -= len(pieces[-1])
        return "".join(pieces)

    def write(self, text):
        # type: (str) -> int
        ending = self._newline or "\n"
        spelled = text if ending == "\n" else text.replace("\n", ending)
        self.buffer.write(self._encoded(spelled, self._is_wide and self.buffer.tell() == 0))
        return len(text)

    def _encoded(self, text, is_first):
        # type: (str, bool) -> bytes
        """Only the start of a file has a byte order mark."""
        if not PY3:
            return to_system(text)
        data = text.encode(self.encoding, self.errors)
        return data[len("".encode(self.encoding)) :] if self._is_wide and not is_first else data

    @property
    def closed(self):
        # type: () -> bool
        return self.buffer.closed

    def flush(self):
        # type: () -> None
        self.buffer.flush()

    def close(self):
        # type: () -> None
        self._text, self._position = "", 0
        self.buffer.close()

    def fileno(self):
        # type: () -> int
        return self.buffer.fileno()

    def isatty(self):
        # type: () -> bool
        return self.buffer.isatty()

    def tell(self):
        # type: () -> int
        unread = self._text[self._position :]
        return self.buffer.tell() - len(self._encoded(unread, False))

    def seek(self, offset, whence=0):
        # type: (int, int) -> int
        self._text, self._position = "", 0
        return self.buffer.seek(offset, whence)


class Console(streamio.DiskFile):
    """Standard output or error, in order with what `print` has buffered."""

    def write(self, data):
        # type: (bytes) -> None
        if not we_are_translated():
            sys.stdout.flush()
            return streamio.DiskFile.write(self, data)
        OUTPUT.owes_space = OUTPUT.owes_space and self.fd != 1
        printing.write(self.fd, data)

    def flush(self):
        # type: () -> None
        if we_are_translated():
            OUTPUT.flush()


STANDARD_INPUT = streamio.fdopen_as_stream(0, "r")
# By the names that they have in `sys`.
STANDARD = {
    name: TextFile(BinaryFile(stream, "<%s>" % name, mode), "utf-8", "surrogateescape", "\n")
    for name, stream, mode in [
        ("stdin", STANDARD_INPUT, "r"),
        ("stdout", Console(1), "w"),
        ("stderr", Console(2), "w"),
    ]
}


def unlikely_path():
    # type: () -> str
    name = "".join(["%02x" % code for code in bytearray(os.urandom(12))])
    return os.path.join(os.getenv("TMPDIR") or "/tmp", "file" + name)


def _flags(mode):
    # type: (str) -> int
    letters = [letter for letter in "rwax" if letter in mode]
    expected = 1 + int("+" in mode) + int("b" in mode or "t" in mode)
    if len(letters) != 1 or len(mode) != expected:
        raise ValueError("invalid mode: '%s'" % mode)
    flags = streamio.decode_mode(letters[0].replace("x", "w") + "+" * ("+" in mode))[0]
    return flags | os.O_EXCL if "x" in mode else flags


def _open_binary(path, mode, buffering):
    # type: (str, str, int) -> BinaryFile
    # Python would have closed a file that was dropped, and its content would be there to read.
    unflushed.flush_all()
    try:
        descriptor = os.open(path, _flags(mode), 0o666)
    except OSError as error:
        if error.errno != errno.EMFILE:
            raise
        native("gc_collect")
        descriptor = os.open(path, _flags(mode), 0o666)
    status = os.fstat(descriptor)
    if stat.S_ISDIR(status.st_mode):
        os.close(descriptor)
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), path)
    if "a" in mode and stat.S_ISREG(status.st_mode):
        os.lseek(descriptor, 0, os.SEEK_END)
    access = "r+" if "+" in mode else "r" if "r" in mode else "w"
    stream = streamio.fdopen_as_stream(descriptor, access, buffering)
    unflushed.remember(stream)
    return _OpenedFile(stream, path, mode)


@generic_on(1)
def call_open(file, mode="r", buffering=-1, encoding=None, errors=None, newline=None):
    # type: (str, str, int, str | None, str | None, str | None) -> Any
    binary = _open_binary(file, mode, buffering)
    if "b" in mode:
        return binary
    return TextFile(binary, encoding or "utf-8", errors or "strict", newline)


@generic
def read_line(prompt):
    # type: (Any) -> str
    printing.write(1, str(prompt))
    line = _STDIN.readline()
    if not line:
        raise EOFError("EOF when reading a line")
    return line.removesuffix("\n")


_STDIN = STANDARD["stdin"]
