"""Values in the format of Python 2's `marshal`.

A type is described by an example: `int`, `float`, `bool`, `str`, `None`, a tuple of types, a list
of one type, or a dict of one type to another.
"""

from __future__ import absolute_import

import struct

from rpython._prelude.intrinsics import PY3, generic, per_site
from rpython.rlib.rarithmetic import intmask, r_longlong
from rpython.rlib.rfloat import formatd, rstring_to_float
from rpython.rlib.unroll import unrolling_iterable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

    Codec = tuple[Callable[[Any, Any], None], Callable[[Any], Any]]


class CannotMarshal(Exception):
    pass


class CannotUnmarshall(Exception):
    pass


class Loader(object):
    def __init__(self, buf):
        # type: (bytes) -> None
        self.buf = buf
        self.pos = 0

    def take(self, count):
        # type: (int) -> bytes
        if not 0 <= count <= len(self.buf) - self.pos:
            raise ValueError("not enough data")
        self.pos += count
        return self.buf[self.pos - count : self.pos]

    def skips(self, tag):
        # type: (bytes) -> bool
        if not self.buf.startswith(tag, self.pos):
            return False
        self.pos += 1
        return True

    def expect(self, tag):
        # type: (bytes) -> None
        if not self.skips(tag):
            raise ValueError("the data are of another type")

    def number_after(self, tag):
        # type: (bytes) -> int
        self.expect(tag)
        return struct.unpack("<i", self.take(4))[0]

    def check_finished(self):
        # type: () -> None
        if self.pos != len(self.buf):
            raise ValueError("not all data consumed")


@generic
def _write(buf, data):
    # type: (list[Any], bytes) -> None
    """The buffer is a list of characters, or in Python 3 of byte values."""
    for byte in data:
        buf.append(byte)


@generic
def _write_number(buf, tag, number):
    # type: (list[Any], bytes, int) -> None
    _write(buf, tag + struct.pack("<i", number))


@generic
def _dump_none(buf, value):
    # type: (list[Any], None) -> None
    _write(buf, b"N")


def _load_none(loader):
    # type: (Loader) -> None
    loader.expect(b"N")


@generic
def _dump_bool(buf, value):
    # type: (list[Any], bool) -> None
    _write(buf, b"T" if value else b"F")


def _load_bool(loader):
    # type: (Loader) -> bool
    if loader.skips(b"T"):
        return True
    loader.expect(b"F")
    return False


@generic
def _dump_int(buf, value):
    # type: (list[Any], int) -> None
    number = intmask(value)
    if -(1 << 31) <= number < 1 << 31:
        _write_number(buf, b"i", number)
    else:
        _write(buf, b"I" + struct.pack("<q", number))


def _load_int(loader):
    # type: (Loader) -> int
    if loader.skips(b"I"):
        return struct.unpack("<q", loader.take(8))[0]
    return loader.number_after(b"i")


@generic
def _dump_float(buf, value):
    # type: (list[Any], float) -> None
    text = formatd(value, "g", 17)  # type: Any
    _write(buf, b"f" + struct.pack("B", len(text)) + (text.encode("ascii") if PY3 else text))


def _load_float(loader):
    # type: (Loader) -> float
    loader.expect(b"f")
    text = loader.take(ord(loader.take(1)))  # type: Any
    return rstring_to_float(text.decode("ascii") if PY3 else text)


@generic
def _dump_bytes(buf, value):
    # type: (list[Any], bytes | None) -> None
    if value is None:
        _dump_none(buf, None)
    else:
        _write_number(buf, b"s", len(value))
        _write(buf, value)


def _load_bytes(loader):
    # type: (Loader) -> bytes
    return loader.take(loader.number_after(b"s"))


def _list_codec(item_type):
    # type: (Any) -> Codec
    dump_item, load_item = _codec(item_type)

    @generic
    def dump(buf, items):
        # type: (list[Any], list[Any]) -> None
        _write_number(buf, b"[", len(items))
        for item in items:
            dump_item(buf, item)

    @per_site
    def load(loader):
        # type: (Loader) -> list[Any]
        return [load_item(loader) for _ in range(loader.number_after(b"["))]

    return dump, load


def _dict_codec(key_type, value_type):
    # type: (Any, Any) -> Codec
    dump_key, load_key = _codec(key_type)
    dump_value, load_value = _codec(value_type)

    @generic
    def dump(buf, table):
        # type: (list[Any], dict[Any, Any]) -> None
        _write(buf, b"{")
        for key, value in table.items():
            dump_key(buf, key)
            dump_value(buf, value)
        _write(buf, b"0")

    @per_site
    def load(loader):
        # type: (Loader) -> dict[Any, Any]
        loader.expect(b"{")
        table = {}
        while not loader.skips(b"0"):
            key = load_key(loader)
            table[key] = load_value(loader)
        return table

    return dump, load


def _tuple_codec(item_types):
    # type: (tuple[Any, ...]) -> Codec
    codecs = unrolling_iterable((at,) + _codec(it) for at, it in enumerate(item_types))
    length = len(item_types)

    @generic
    def dump(buf, items):
        # type: (list[Any], tuple[Any, ...]) -> None
        _write_number(buf, b"(", length)
        for at, dump_item, _ in codecs:
            dump_item(buf, items[at])

    @per_site
    def load(loader):
        # type: (Loader) -> tuple[Any, ...]
        if loader.number_after(b"(") != length:
            raise ValueError("the tuple is of another length")
        items = ()  # type: tuple[Any, ...]
        for _, _, load_item in codecs:
            items += (load_item(loader),)
        return items

    return dump, load


_SIMPLE = {
    None: (_dump_none, _load_none),
    type(None): (_dump_none, _load_none),
    bool: (_dump_bool, _load_bool),
    int: (_dump_int, _load_int),
    r_longlong: (_dump_int, _load_int),
    float: (_dump_float, _load_float),
    bytes: (_dump_bytes, _load_bytes),
}  # type: dict[Any, Codec]


def _codec(described):
    # type: (Any) -> Codec
    if isinstance(described, tuple):
        return _tuple_codec(described)
    if isinstance(described, list) and len(described) == 1:
        return _list_codec(described[0])
    if isinstance(described, dict) and len(described) == 1:
        return _dict_codec(*list(described.items())[0])
    if isinstance(described, (list, dict)) or described not in _SIMPLE:
        raise CannotMarshal("%r describes no type that can be marshalled" % (described,))
    return _SIMPLE[described]


def get_marshaller(type):
    # type: (Any) -> Callable[[list[Any], Any], None]
    """A function that appends a value to a buffer."""
    return _codec(type)[0]


def get_loader(type):
    # type: (Any) -> Callable[[Loader], Any]
    return _codec(type)[1]


def get_unmarshaller(type):
    # type: (Any) -> Callable[[bytes], Any]
    """A function from a string to its value. It raises ValueError if that is of another type."""
    load = get_loader(type)

    def unmarshal(data):
        # type: (bytes) -> Any
        loader = Loader(data)
        value = load(loader)
        loader.check_finished()
        return value

    return unmarshal
