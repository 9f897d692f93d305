"""The hash by which dicts find a key, and Python's own, by which sets do."""

from rpython._prelude.intrinsics import (
    PY3,
    cast_int,
    generic,
    has_method,
    identity_of,
    inline,
    is_kind,
    native,
    reject,
    scalar,
)
from rpython._prelude.ranges import essence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# 2 ** 64 divided by the golden ratio, as a signed word.
_SPREAD = -0x61C8864680B583EB


@inline
def _mix(word):
    # type: (int) -> int
    high = cast_int(scalar("uint_mul_high", word, _SPREAD), 64, True)
    return scalar("int_mul", word, _SPREAD) ^ high


@inline
@generic
def hash_of(key):
    # type: (Any) -> int
    if key is None:
        return 0
    if is_kind(key, "bool", "int", "uint", "byte", "char"):
        # Neighbouring keys stay in neighbouring slots, which the processor's cache rewards.
        return cast_int(key, 64, True)
    if is_kind(key, "float"):
        # Adding zero makes the two zeros one.
        return _mix(cast_int(scalar("float_to_bits", key + 0.0), 64, True))
    if is_kind(key, "bytes", "text"):
        return native("str_hash", key)
    if is_kind(key, "tuple"):
        return _hash_items(key, len(key))
    if is_kind(key, "long_tuple", "sets", "ranges"):
        return _mix(python_hash(key))
    if is_kind(key, "pointers"):
        return _mix(key.__hash__())
    if is_kind(key, "class", "constant"):
        return identity_of(key)
    if is_kind(key, "list", "dicts", "deques", "bytearrays"):
        reject("a mutable container cannot be hashed")
    if PY3 and is_kind(key, "instance") and has_method(key, "__hash__"):
        if hasattr(key, "_keelback_unhashable_") and key._keelback_unhashable_:
            raise TypeError("unhashable type: '%s'" % type(key).__name__)
        if hasattr(key, "__hash__"):
            return cast_int(key.__hash__(), 64, True)
    return native("identity_hash", key)


@inline
@generic
def _hash_items(values, hashed):
    # type: (Any, int) -> int
    if len(values) == 0:
        return hashed
    return _hash_items(values[1:], _mix(hashed ^ hash_of(values[0])))


@inline
@generic
def same(left, right):
    # type: (Any, Any) -> bool
    """How a container compares its items: an object is always equal to itself."""
    if PY3 and has_method(left, "__eq__") and is_kind(right, "instance") and left is right:
        return True
    return bool(left == right)


# Python hashes a number modulo this prime.
_MODULUS = (1 << 61) - 1
# The constants of xxHash, by which it hashes a tuple.
_PRIME_1 = 11400714785074694791 - (1 << 64)
_PRIME_2 = 14029467366897019727 - (1 << 64)
_PRIME_5 = 2870177450012600261


@inline
@generic
def python_hash(key):
    # type: (Any) -> int
    """CPython's, for numbers and for what is made of them. Equal keys of any types agree."""
    if key is None:
        return 0xFCA86420
    if is_kind(key, "bool", "int"):
        number = cast_int(key, 64, True)
        return number if scalar("uint_lt", number, _MODULUS) else _hash_int(number)
    if is_kind(key, "uint"):
        return cast_int(key % _MODULUS, 64, True)
    if is_kind(key, "float"):
        return _hash_float(float(key))
    if is_kind(key, "bytes", "text") and len(key) == 1:
        return ord(key)
    if is_kind(key, "tuple", "long_tuple"):
        hashed = scalar("int_add", _absorb_all(_PRIME_5, key), len(key) ^ _PRIME_5 ^ 3527539)
        return 1546275796 if hashed == -1 else hashed
    if is_kind(key, "sets"):
        return _hash_set(key)
    if is_kind(key, "ranges"):
        return python_hash(essence(key))
    hashed = hash_of(key)
    return -2 if hashed == -1 else hashed


def _hash_int(number):
    # type: (int) -> int
    hashed = number % _MODULUS if number >= 0 else number % -_MODULUS
    return -2 if hashed == -1 else hashed


def _hash_float(number):
    # type: (float) -> int
    bits = scalar("float_to_bits", number)
    exponent, fraction = bits >> 52 & 0x7FF, bits & 0xFFFFFFFFFFFFF
    if exponent == 0x7FF:
        hashed = 0 if fraction else 314159
    else:
        whole = fraction | 1 << 52 if exponent else fraction
        turn = (max(exponent, 1) - 1075) % 61
        hashed = scalar("int_shl", whole, turn) & _MODULUS | whole >> 61 - turn
    return _hash_int(-hashed if bits < 0 else hashed)


@inline
def _absorb(state, hashed):
    # type: (int, int) -> int
    state = scalar("int_add", state, scalar("int_mul", hashed, _PRIME_2))
    turned = scalar("int_shl", state, 31) | scalar("uint_shr", state, 33)
    return scalar("int_mul", turned, _PRIME_1)


@inline
@generic
def _absorb_all(state, values):
    # type: (int, Any) -> int
    if is_kind(values, "long_tuple"):
        for value in values:
            state = _absorb(state, python_hash(value))
    elif len(values) > 0:
        return _absorb_all(_absorb(state, python_hash(values[0])), values[1:])
    return state


@generic
def _hash_set(keys):
    # type: (Any) -> int
    if not keys._is_frozen:
        raise TypeError("unhashable type: 'set'")
    state = scalar("int_mul", len(keys) + 1, 1927868237)
    for key in keys:
        hashed = python_hash(key)
        state ^= scalar("int_mul", hashed ^ 89869747 ^ scalar("int_shl", hashed, 16), 3644798167)
    state ^= scalar("uint_shr", state, 11) ^ scalar("uint_shr", state, 25)
    state = scalar("int_add", scalar("int_mul", state, 69069), 907133923)
    return 590923713 if state == -1 else state
