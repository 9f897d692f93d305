"""The hash by which dicts and sets find a key."""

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
    if is_kind(key, "pointers"):
        return _mix(key.__hash__())
    if is_kind(key, "class", "constant"):
        return identity_of(key)
    if is_kind(key, "list", "dicts", "sets", "deques", "bytearrays"):
        reject("a mutable container cannot be hashed")
    if PY3 and is_kind(key, "instance") and has_method(key, "__hash__"):
        if hasattr(key, "__hash__"):
            return key.__hash__()
    return _mix(native("identity_hash", key))


@inline
@generic
def _hash_items(values, hashed):
    # type: (Any, int) -> int
    if len(values) == 0:
        return hashed
    return _hash_items(values[1:], _mix(hashed ^ hash_of(values[0])))
