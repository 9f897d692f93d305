"""Python's builtins, but for those in `iteration`: `call_NAME` stands for `NAME`."""

from rpython._prelude import formatting, numbers, printing
from rpython._prelude.characters import EMPTY_BYTES, EMPTY_TEXT, alike, whole
from rpython._prelude.intrinsics import (
    PY3,
    cast_int,
    check,
    generic,
    has_method,
    inline,
    is_kind,
    is_mixed,
    native,
    per_site,
    reject,
    scalar,
    to_byte,
    to_char,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MIN_INT = -0x8000000000000000

call_print = printing.print_values
call_repr = formatting.to_repr
call_int_from_bytes = numbers.from_bytes


@per_site
def call_dict_fromkeys(keys, value=None):
    # type: (Any, Any) -> Any
    return {key: value for key in keys}


def call_bytes_fromhex(text):
    # type: (str) -> bytes
    from rpython._prelude.translating import from_hex

    return from_hex(text)


def call_bytearray_fromhex(text):
    # type: (str) -> bytearray
    return bytearray(call_bytes_fromhex(text))


@per_site
def call_slice(first, *others):
    # type: (int | None, *Any) -> Any
    from rpython._prelude.slice_objects import new

    if len(others) == 0:
        return new(None, first, None)
    return new(first, others[0], others[1] if len(others) > 1 else None)


@generic
def call_callable(value):
    # type: (Any) -> bool
    if is_kind(value, "instance", "class", "constant"):
        return value is not None and (is_kind(value, "class") or hasattr(value, "__call__"))
    return value is not None and is_kind(value, "method", "partials", "caches", "weakref")


def call_open(path, mode="r", buffering=-1):
    # type: (str, str, int) -> Any
    """Python 3's is in `io`."""
    from rpython.rlib.rfile import create_file

    return create_file(path, mode, buffering)


@generic
def call_raw_input(prompt=""):
    # type: (Any) -> str
    from rpython._prelude.files import read_line

    return read_line(prompt)


if PY3:
    call_input = call_raw_input


@generic
def call_format(value, spec=""):
    # type: (Any, str) -> str
    return formatting.field(value, "", spec)


@generic
def call_ascii(value):
    # type: (Any) -> str
    return formatting.field(value, "a", "")


@inline
@generic
def call_str(value="", encoding=None, errors="strict"):
    # type: (Any, str | None, str) -> str
    if encoding is None:
        return formatting.to_str(value)
    return value.decode(encoding, errors)


@generic
def call_unicode(value=EMPTY_TEXT, encoding=None, errors="strict"):
    # type: (Any, str | None, str) -> Any
    if encoding is not None:
        return value.decode(encoding, errors)
    if is_kind(value, "char", "text"):
        return value
    return alike(EMPTY_TEXT, formatting.to_str(value))


@generic
def call_bytes(source=EMPTY_BYTES, encoding=None, errors="strict"):
    # type: (Any, str | None, str) -> bytes
    if encoding is not None:
        return source.encode(encoding, errors)
    if is_kind(source, "byte", "bytes", "bytearrays"):
        return alike(EMPTY_BYTES, source)
    if is_kind(source, "instance") and has_method(source, "__bytes__"):
        return source.__bytes__()
    if PY3 and is_kind(source, "list", "generator", "ranges"):
        source = list(source)
        for code in source:
            if not 0 <= code <= 255:
                raise ValueError("bytes must be in range(0, 256)")
    return alike(EMPTY_BYTES, call_bytearray(source))


@generic
def call_bytearray(source=0, encoding=None, errors="strict"):
    # type: (Any, str | None, str) -> Any
    from rpython._prelude.bytearrays import new

    if is_mixed(source):
        reject("bytes cannot be made of a value that may have several types")
    return new(source if encoding is None else source.encode(encoding, errors))


@inline
@generic
def call_int(value=0, base=None):
    # type: (int, int | None) -> int
    if is_kind(value, "bytearrays"):
        return call_int(alike(EMPTY_BYTES, value), base)
    if is_kind(value, "byte", "char", "bytes", "text"):
        return _parse_int(whole(value), 10 if base is None else base)
    if is_kind(value, "float"):
        return numbers.truncate(float(value))
    if is_mixed(value) and isinstance(value, str):
        return call_int(value, base)
    if is_mixed(value) and isinstance(value, bytes):
        return call_int(value, base)
    if is_kind(value, "instance"):
        check(value is not None, "none_operand")
        return value.__int__() if has_method(value, "__int__") else value.__index__()
    if not is_kind(value, "bool", "int", "uint"):
        reject("int() needs a number or a string")
    word = cast_int(value, 64, True)
    if PY3 and is_kind(value, "uint"):
        check(word >= 0, "overflow")
    return word


@generic
def _parse_int(string, base):
    # type: (Any, int) -> int
    number = native("str_to_int", string, base, PY3)
    if number == _MIN_INT:
        if base < 0 or base == 1 or base > 36:
            raise ValueError("int() base must be >= 2 and <= 36, or 0")
        if not native("str_is_int", string, base, PY3):
            if PY3:
                raise ValueError("invalid literal for int() with base %d: %r" % (base, string))
            raise ValueError
        check(not PY3 or native("str_int_fits", string, base), "overflow")
    return number


@inline
@generic
def call_float(value=0.0):
    # type: (Any) -> float
    if is_kind(value, "byte", "char", "bytes", "text"):
        return _parse_float(whole(value))
    if is_mixed(value) and isinstance(value, str):
        return call_float(value)
    if is_kind(value, "instance"):
        check(value is not None, "none_operand")
        return value.__float__()
    if not is_kind(value, "bool", "int", "uint", "float"):
        reject("float() needs a number or a string")
    return numbers.to_float(value)


@generic
def _parse_float(string):
    # type: (Any) -> float
    number = native("str_to_float", string, PY3)
    if number != number and not native("str_is_float", string, PY3):
        if PY3:
            raise ValueError("could not convert string to float: %r" % (string,))
        raise ValueError
    return number


@inline
@generic
def byte_of(code):
    # type: (int) -> Any
    word = cast_int(code, 64, True)
    check(scalar("uint_le", word, 0xFF), "value")
    return to_byte(word)


@inline
@generic
def char_of(code):
    # type: (int) -> Any
    word = cast_int(code, 64, True)
    if PY3 and not scalar("uint_le", word, 0x10FFFF):
        raise ValueError("chr() arg not in range(0x110000)")
    check(scalar("uint_le", word, 0x10FFFF), "value")
    return to_char(word)


call_chr = char_of if PY3 else byte_of
call_unichr = char_of


@generic
def _prefixed(prefix, number, base):
    # type: (str, int, int) -> str
    digits = formatting.in_base(number, base)
    return "-" + prefix + digits[1:] if number < 0 else prefix + digits


@generic
def call_hex(number):
    # type: (int) -> str
    return _prefixed("0x", number, 16)


@generic
def call_oct(number):
    # type: (int) -> str
    return _prefixed("0o" if PY3 else "0" if number else "", number, 8)


@generic
def call_bin(number):
    # type: (int) -> str
    return _prefixed("0b", number, 2)


@inline
@generic
def call_abs(number):
    # type: (Any) -> Any
    if is_kind(number, "float"):
        return scalar("float_abs", number)
    if is_kind(number, "instance"):
        return number.__abs__()
    if is_kind(number, "uint"):
        return number
    return -number if number < 0 else +number


@generic
def call_divmod(left, right):
    # type: (Any, Any) -> Any
    if is_kind(left, "instance") and has_method(left, "__divmod__"):
        return left.__divmod__(right)
    if isinstance(left, float) or isinstance(right, float):
        return numbers.float_divmod(float(left), float(right))
    return left // right, left % right


@generic
def call_pow(left, right, modulus=None):
    # type: (Any, Any, Any) -> Any
    return left**right if modulus is None else numbers.modular_power(left, right, modulus)


@generic
def call_round(number, ndigits=None):
    # type: (Any, int | None) -> Any
    if is_kind(number, "instance"):
        return number.__round__() if ndigits is None else number.__round__(ndigits)
    if PY3 and isinstance(number, int):
        return +number if ndigits is None or ndigits >= 0 else _round_int(number, ndigits)
    rounded = native("float_round", float(number), 0 if ndigits is None else ndigits, PY3)
    if numbers.is_finite(float(number)) and not numbers.is_finite(rounded):
        raise OverflowError("rounded value too large to represent")
    return int(rounded) if PY3 and ndigits is None else rounded


def _round_int(number, ndigits):
    # type: (int, int) -> int
    if ndigits < -18:
        check(ndigits < -19 or -5 * 10**18 <= number <= 5 * 10**18, "overflow")
        return 0
    unit = 10**-ndigits
    units, rest = divmod(number, unit)
    if rest > unit - rest or (rest == unit - rest and units & 1):
        units += 1
    return units * unit


@generic
def call_cmp(left, right):
    # type: (Any, Any) -> int
    return 0 if left == right else -1 if left < right else 1


@generic
def call_hash(value):
    # type: (Any) -> int
    from rpython._prelude.hashing import hash_of, python_hash

    if PY3:
        return python_hash(value)
    if is_kind(value, "bool", "int"):
        return -2 if value == -1 else int(value)
    return hash_of(whole(value) if is_kind(value, "byte", "char") else value)


@generic
def call_id(value):
    # type: (Any) -> int
    if is_mixed(value):
        reject("`id` does not work on a value that may have several types")
    return native("unique_id", value)
