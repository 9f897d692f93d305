"""Converting values between CPython and an extension module, for the glue in `rpython._extension`.

CPython's objects are addresses here. What is read is borrowed, and what is made is handed over.
`place` names the argument that a value is part of, for the message if it has the wrong type.
"""

from rpython._prelude.characters import whole
from rpython._prelude.intrinsics import (
    class_name,
    generic,
    inline,
    item,
    native,
    out_of_line,
    raw_load,
    raw_store,
    scalar,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

NONE, BOOL, INT, FLOAT, STR, BYTES, LIST, TUPLE, DICT = range(9)

# For each list or dict that was converted for this call, by its identity: the one that it copies.
ORIGINALS = {}  # type: dict[int, int]


# Stands for the identity of an instance whose handle is never looked up.
NO_IDENTITY = -1

# The address of each kind's class, and then those of the extension crate's `Call` and `entry`.
_ADDRESSES = [0] * (DICT + 3)
_CALL, _ENTRY = DICT + 1, DICT + 2
_REQUEST, _RECEIVER, _ARGUMENTS, _COUNT, _RESULT, _RELEASED = range(0, 48, 8)
# Where an object has its class.
_CLASS = 8


def find_addresses():
    # type: () -> None
    for kind in range(DICT + 1):
        _ADDRESSES[kind] = native("py_class", kind)
    _ADDRESSES[_CALL] = native("py_call")
    _ADDRESSES[_ENTRY] = native("py_entry")


@inline
def _word(address, offset):
    # type: (int, int) -> int
    return raw_load(address, offset, 64, True)


@inline
def request():
    # type: () -> int
    if item(_ADDRESSES, _CALL) == 0:
        find_addresses()
    return _word(item(_ADDRESSES, _CALL), _REQUEST)


@inline
def has_released():
    # type: () -> bool
    """Whether Python has dropped a handle since the last call."""
    return _word(item(_ADDRESSES, _CALL), _RELEASED) != 0


@inline
def receiver():
    # type: () -> int
    return _word(item(_ADDRESSES, _CALL), _RECEIVER)


@inline
def argument(index):
    # type: (int) -> int
    """Zero if it was left out."""
    call = item(_ADDRESSES, _CALL)
    return _word(_word(call, _ARGUMENTS), 8 * index) if index < _word(call, _COUNT) else 0


@inline
def give(result):
    # type: (int) -> None
    raw_store(item(_ADDRESSES, _CALL), _RESULT, 64, result)


@inline
def has_kind(address, kind):
    # type: (int, int) -> bool
    if address and _word(address, _CLASS) == item(_ADDRESSES, kind):
        return True
    return kind != NONE and native("py_is", address, kind)


@out_of_line
def refuse(address, place, expected):
    # type: (int, str, str) -> NoReturn
    found = native("py_type_name", address)
    raise TypeError("%s: expected %s, got %s" % (place, expected, found))


@inline
def require(address, kind, place, expected):
    # type: (int, int, str, str) -> None
    if not has_kind(address, kind):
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


@inline
def to_float(address, place):
    # type: (int, str) -> float
    if not has_kind(address, FLOAT):
        require(address, INT, place, "float")
    value = native("py_to_float", address)
    if value == -1.0 and native("py_overflowed"):
        raise OverflowError("%s: the integer is too large for a float" % place)
    return value


@inline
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


@inline
@generic
def unchanged_str(result, given, address):
    # type: (Any, Any, int) -> int
    """A new reference to a `str` argument if the result is its copy, or zero."""
    if result is given and address and _word(address, _CLASS) == item(_ADDRESSES, STR):
        return native("py_share", address)
    return 0


@inline
def dict_entry():
    # type: () -> tuple[int, int]
    """The key and the value that `py_dict_next` has just found."""
    entry = item(_ADDRESSES, _ENTRY)
    return _word(entry, 0), _word(entry, 8)


@inline
@generic
def columns(table):
    # type: (Any) -> tuple[list[Any], list[Any]]
    """Copies of the keys and of the values of a dict from which nothing has been deleted."""
    return table._keys[: len(table)], table._values[: len(table)]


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
    message = str(error) or "0" if isinstance(error, SystemExit) else str(error)
    native("py_raise", from_str(class_name(error)), from_str(message))
