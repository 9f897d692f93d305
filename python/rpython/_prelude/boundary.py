"""Converting values between CPython and an extension module, for the glue in `rpython._extension`.

CPython's objects are addresses here. What is read is borrowed, and what is made is handed over.
`place` names the argument that a value is part of, for the message if it has the wrong type.
"""

from rpython._prelude.characters import whole
from rpython._prelude.intrinsics import class_name, generic, inline, native, out_of_line, scalar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

NONE, BOOL, INT, FLOAT, STR, BYTES, LIST, TUPLE, DICT = range(9)

# For each list or dict that was converted for this call, by its identity: the one that it copies.
ORIGINALS = {}  # type: dict[int, int]


@out_of_line
def refuse(address, place, expected):
    # type: (int, str, str) -> NoReturn
    found = native("py_type_name", address)
    raise TypeError("%s: expected %s, got %s" % (place, expected, found))


@inline
def require(address, kind, place, expected):
    # type: (int, int, str, str) -> None
    if not native("py_is", address, kind):
        refuse(address, place, expected)


def to_none(address, place):
    # type: (int, str) -> None
    require(address, NONE, place, "None")


def to_bool(address, place):
    # type: (int, str) -> bool
    require(address, BOOL, place, "bool")
    return native("py_to_bool", address)


@inline
def to_int(address, place):
    # type: (int, str) -> int
    require(address, INT, place, "int")
    value = native("py_to_int", address)
    if value == -1 and native("py_overflowed"):
        raise OverflowError("%s: the integer does not fit in 64 bits" % place)
    return value


def to_float(address, place):
    # type: (int, str) -> float
    if not native("py_is", address, FLOAT):
        require(address, INT, place, "float")
    value = native("py_to_float", address)
    if value == -1.0 and native("py_overflowed"):
        raise OverflowError("%s: the integer is too large for a float" % place)
    return value


def to_str(address, place):
    # type: (int, str) -> str
    require(address, STR, place, "str")
    return native("py_to_text", address)


def to_bytes(address, place):
    # type: (int, str) -> bytes
    require(address, BYTES, place, "bytes")
    return native("py_to_bytes", address)


@generic
def from_none(value):
    # type: (Any) -> int
    return native("py_none")


@generic
def from_bool(value):
    # type: (Any) -> int
    return native("py_from_bool", bool(value))


@generic
def from_int(value):
    # type: (Any) -> int
    return native("py_from_int", int(value))


@generic
def from_float(value):
    # type: (Any) -> int
    return native("py_from_float", float(value))


@generic
def from_str(value):
    # type: (Any) -> int
    return native("py_from_text", whole(value))


@generic
def from_bytes(value):
    # type: (Any) -> int
    return native("py_from_bytes", whole(value))


def pairs_of(address):
    # type: (int) -> int
    pairs = native("py_dict_items", address)
    if not pairs:
        raise MemoryError()
    return pairs


def same_float(left, right):
    # type: (float, float) -> bool
    return scalar("float_to_bits", left) == scalar("float_to_bits", right)


@generic
def note_copy(container, original):
    # type: (Any, int) -> None
    native("py_keep", original)
    ORIGINALS[native("unique_id", container)] = original


@generic
def original_of(container):
    # type: (Any) -> int
    """A new reference to what the container is a copy of, or zero."""
    if not ORIGINALS:
        return 0
    return native("py_share", ORIGINALS.get(native("unique_id", container), 0))


@out_of_line
def report(error):
    # type: (BaseException) -> None
    message = str(error.code) if isinstance(error, SystemExit) else str(error)
    native("py_raise", from_str(class_name(error)), from_str(message))
