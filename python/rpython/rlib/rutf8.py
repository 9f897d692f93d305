"""Byte strings that hold UTF-8. Only the `check_*` functions take one that may be invalid."""

from rpython._prelude.intrinsics import PY3, generic, inline, native, to_byte, we_are_translated
from rpython.rlib.rarithmetic import intmask
from rpython.rlib.rstring import BytesBuilder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

MAXUNICODE = 0x10FFFF
_END = 0x7FFFFFFFFFFFFFFF

if PY3:
    unichr = chr


class OutOfRange(Exception):
    def __init__(self, code):
        # type: (int) -> None
        self.code = code


class CheckError(Exception):
    def __init__(self, pos):
        # type: (int) -> None
        self.pos = pos


@inline
def byte_at(data, position):
    # type: (Any, int) -> int
    return data[position] if PY3 else ord(data[position])


@inline
def byte_string(code):
    # type: (int) -> Any
    """The one byte, whose code is below 256."""
    return to_byte(code) if we_are_translated() else bytes(bytearray([code]))


@generic
def unichr_as_utf8(code, allow_surrogates=False):
    # type: (int, bool) -> bytes
    point = intmask(code)
    if not 0 <= point <= MAXUNICODE or (0xD800 <= point <= 0xDFFF and not allow_surrogates):
        raise OutOfRange(point)
    if point < 0x80:
        return byte_string(point)
    last = byte_string(0x80 | point & 0x3F)
    if point < 0x800:
        return byte_string(0xC0 | point >> 6) + last
    middle = byte_string(0x80 | point >> 6 & 0x3F)
    if point < 0x10000:
        return byte_string(0xE0 | point >> 12) + middle + last
    second = byte_string(0x80 | point >> 12 & 0x3F)
    return byte_string(0xF0 | point >> 18) + second + middle + last


@generic
def unichr_as_utf8_append(builder, code, allow_surrogates=False):
    # type: (Any, int, bool) -> None
    builder.append(unichr_as_utf8(code, allow_surrogates))


@inline
def sequence_length(lead):
    # type: (int) -> int
    return 1 if lead < 0x80 else 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4


def next_codepoint_pos(data, position):
    # type: (bytes, int) -> int
    return position + sequence_length(byte_at(data, position))


def prev_codepoint_pos(data, position):
    # type: (bytes, int) -> int
    position -= 1
    while position < len(data) and byte_at(data, position) & 0xC0 == 0x80:
        position -= 1
    return position


def codepoint_at_pos(data, position):
    # type: (bytes, int) -> int
    code = byte_at(data, position)
    if code < 0x80:
        return code
    length = sequence_length(code)
    code = (code & 0x7F >> length) << 6 | byte_at(data, position + 1) & 0x3F
    if length > 2:
        code = code << 6 | byte_at(data, position + 2) & 0x3F
    return code << 6 | byte_at(data, position + 3) & 0x3F if length > 3 else code


def codepoint_before_pos(data, position):
    # type: (bytes, int) -> int
    return codepoint_at_pos(data, prev_codepoint_pos(data, position))


def valid_length(data, position, stop, allow_surrogates):
    # type: (bytes, int, int, bool) -> int
    """How many bytes from a position, up to `stop`, can be the start of one character."""
    lead = byte_at(data, position)
    if lead < 0x80 or not 0xC2 <= lead <= 0xF4:
        return int(lead < 0x80)
    low = 0xA0 if lead == 0xE0 else 0x90 if lead == 0xF0 else 0x80
    high = 0x9F if lead == 0xED and not allow_surrogates else 0x8F if lead == 0xF4 else 0xBF
    count = 1
    while count < sequence_length(lead) and position + count < stop:
        if not low <= byte_at(data, position + count) <= high:
            break
        low, high = 0x80, 0xBF
        count += 1
    return count


def check_utf8(data, allow_surrogates, start=0, stop=-1):
    # type: (bytes, bool, int, Any) -> int
    """The number of code points. Raises `CheckError` at the first that is not valid."""
    end = len(data) if stop < 0 else stop
    count = 0
    while start < end:
        length = sequence_length(byte_at(data, start))
        if length > 1 and valid_length(data, start, end, allow_surrogates) < length:
            raise CheckError(start)
        start += length
        count += 1
    return count


def first_non_ascii_char(data):
    # type: (bytes) -> int
    if not (we_are_translated() and native("str_isascii", data)):
        for position in range(len(data)):
            if byte_at(data, position) > 0x7F:
                return position
    return -1


def check_ascii(data):
    # type: (bytes) -> None
    position = first_non_ascii_char(data)
    if position >= 0:
        raise CheckError(position)


def codepoints_in_utf8(data, start=0, end=_END):
    # type: (bytes, int, int) -> int
    count = 0
    for position in range(start, min(end, len(data))):
        count += int(byte_at(data, position) & 0xC0 != 0x80)
    return count


def get_utf8_length(data, start=0, end=-1):
    # type: (bytes, int, Any) -> int
    return codepoints_in_utf8(data, start, _END if end < 0 else end)


def surrogate_in_utf8(data):
    # type: (bytes) -> int
    """The position of the first surrogate, or -1."""
    position = data.find(b"\xed")
    while position >= 0 and byte_at(data, position + 1) < 0xA0:
        position = data.find(b"\xed", position + 1)
    return position


def has_surrogates(data):
    # type: (bytes) -> bool
    return surrogate_in_utf8(data) >= 0


def isspace(data, position):
    # type: (bytes, int) -> bool
    code = codepoint_at_pos(data, position)
    return code <= 0xFFFF and unichr(code).isspace()


def islinebreak(data, position):
    # type: (bytes, int) -> bool
    return codepoint_at_pos(data, position) in (10, 11, 12, 13, 28, 29, 30, 0x85, 0x2028, 0x2029)


def utf8_in_chars(data, position, characters):
    # type: (bytes, int, bytes) -> bool
    return data[position : next_codepoint_pos(data, position)] in characters


def decode_latin_1(data):
    # type: (bytes) -> bytes
    return data.decode("latin-1").encode("utf-8")


# An index has the position of every this many code points.
_INDEX_STRIDE = 16


def null_storage():
    # type: () -> list[int] | None
    return None


def create_utf8_index_storage(data, length):
    # type: (bytes, int) -> list[int]
    positions = [0]
    for _ in range(length // _INDEX_STRIDE):
        positions.append(_advance(data, positions[-1], _INDEX_STRIDE))
    return positions


def _advance(data, position, count):
    # type: (bytes, int, int) -> int
    for _ in range(count):
        position = next_codepoint_pos(data, position)
    return position


def codepoint_position_at_index(data, storage, index):
    # type: (bytes, list[int], int) -> int
    return _advance(data, storage[index // _INDEX_STRIDE], index % _INDEX_STRIDE)


def codepoint_at_index(data, storage, index):
    # type: (bytes, list[int], int) -> int
    return codepoint_at_pos(data, codepoint_position_at_index(data, storage, index))


def codepoint_index_at_byte_position(data, storage, position, length):
    # type: (bytes, list[int], int, int) -> int
    low, high = 0, len(storage)
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if storage[middle] <= position else (low, middle)
    return low * _INDEX_STRIDE + codepoints_in_utf8(data, storage[low], position)


class Utf8StringBuilder(object):
    """Its length is in code points."""

    def __init__(self, size=0):
        # type: (int) -> None
        self._bytes = BytesBuilder(size)
        self._length = 0

    def append_utf8_slice(self, data, start, stop, length):
        # type: (bytes, int, int, int) -> None
        self._bytes.append_slice(data, start, stop)
        self._length += length

    def append_utf8(self, data, length):
        # type: (bytes, int) -> None
        self.append_utf8_slice(data, 0, len(data), length)

    def append_slice(self, data, start, stop):
        # type: (bytes, int, int) -> None
        self.append_utf8_slice(data, start, stop, codepoints_in_utf8(data, start, stop))

    def append(self, data):
        # type: (bytes) -> None
        self.append_slice(data, 0, len(data))

    def append_char(self, data):
        # type: (bytes) -> None
        self.append_utf8(data, 1)

    def append_code(self, code):
        # type: (int) -> None
        self.append_utf8(unichr_as_utf8(code, True), 1)

    def append_multiple_char(self, data, times):
        # type: (bytes, int) -> None
        self.append_utf8(data * times, times)

    def build(self):
        # type: () -> bytes
        return self._bytes.build()

    def getlength(self):
        # type: () -> int
        return self._length


class _Cursor(object):
    _mixin_ = True

    def __init__(self, data):
        # type: (bytes) -> None
        self._data = data
        self._position = 0

    def __iter__(self):
        # type: () -> Any
        return self

    def get_pos(self):
        # type: () -> int
        return self._position

    def done(self):
        # type: () -> bool
        return self._position == len(self._data)

    def _next_with_position(self):
        # type: () -> tuple[int, int]
        if self.done():
            raise StopIteration
        position = self._position
        self._position = next_codepoint_pos(self._data, position)
        return codepoint_at_pos(self._data, position), position


class Utf8StringIterator(_Cursor):
    def next(self):
        # type: () -> int
        return self._next_with_position()[0]

    __next__ = next


class Utf8StringPosIterator(_Cursor):
    def next(self):
        # type: () -> tuple[int, int]
        return self._next_with_position()

    __next__ = next


def make_utf8_escape_function(pass_printable=False, quotes=False, prefix=None, unicodedb=None):
    # type: (bool, bool, Any, Any) -> Callable[[bytes], bytes]
    """A function that spells UTF-8 as a Python literal does. With `pass_printable`, what
    `unicodedb` calls printable stays as it is."""

    def escape(data):
        # type: (bytes) -> bytes
        quote = b""
        if quotes:
            quote = b'"' if b"'" in data and b'"' not in data else b"'"
        parts = [prefix if quotes and prefix else b"", quote]
        for code in Utf8StringIterator(data):
            if code == ord("\\") or (quotes and code == ord(quote)):
                parts.append(b"\\" + unichr_as_utf8(code))
            elif 32 <= code < 127 or (pass_printable and unicodedb.isprintable(code)):
                parts.append(unichr_as_utf8(code))
            else:
                parts.append(escape_sequence(code))
        return b"".join(parts) + quote

    return escape


def escape_sequence(code):
    # type: (int) -> bytes
    if code == 9 or code == 10 or code == 13:
        return b"\\t" if code == 9 else b"\\n" if code == 10 else b"\\r"
    if code < 0x100:
        return b"\\x%02x" % code
    return b"\\u%04x" % code if code < 0x10000 else b"\\U%08x" % code
