"""What the native functions for big integers do, for a program that runs untranslated."""

import binascii
import operator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def encode(number):
    # type: (int) -> bytes
    digits = "%x" % abs(number) if number else ""
    words = binascii.unhexlify(digits.zfill(-(-len(digits) // 16) * 16))[::-1]
    return words + b"\0" if number < 0 else words


def decode(data):
    # type: (bytes) -> int
    magnitude = int(binascii.hexlify(data[::-1]) or b"0", 16)
    return -magnitude if len(data) % 8 else magnitude


def _to_digits(number, base):
    # type: (int, int) -> bytes
    magnitude = abs(number)
    digits = []  # type: list[str]
    while magnitude or not digits:
        magnitude, digit = divmod(magnitude, base)
        digits.append(_DIGITS[digit])
    return ("-" * (number < 0) + "".join(reversed(digits))).encode("ascii")


def _from_digits(digits, base):
    # type: (bytes, int) -> int
    # Python refuses to read many digits at once.
    number = 0
    for at in range(0, len(digits), 500):
        chunk = digits[at : at + 500]
        number = number * base ** len(chunk) + int(chunk, base)
    return number


def _ratio(dividend, divisor=1):
    # type: (int, int) -> float
    try:
        return operator.truediv(dividend, divisor)
    except OverflowError:
        return float("inf")


def _divmod(dividend, divisor):
    # type: (int, int) -> bytes
    quotient, remainder = map(encode, divmod(dividend, divisor))
    return encode(len(quotient)).ljust(8, b"\0") + quotient + remainder


def _gcd(left, right):
    # type: (int, int) -> int
    while right:
        left, right = right, left % right
    return abs(left)


def _isqrt(number):
    # type: (int) -> int
    root = 1 << (number.bit_length() + 1) // 2
    while root * root > number:
        root = (root + number // root) // 2
    return root


_GIVING_NUMBERS = {
    "big_from_int": lambda word, unsigned: word + (1 << 64) if unsigned and word < 0 else word,
    "big_from_float": int,
    "big_neg": operator.neg,
    "big_add": operator.add,
    "big_sub": operator.sub,
    "big_mul": operator.mul,
    "big_add_int": operator.add,
    "big_sub_int": operator.sub,
    "big_mul_int": operator.mul,
    "big_floordiv": operator.floordiv,
    "big_mod": operator.mod,
    "big_and": operator.and_,
    "big_or": operator.or_,
    "big_xor": operator.xor,
    "big_lshift": operator.lshift,
    "big_rshift": operator.rshift,
    "big_pow": pow,
    "big_pow_mod": pow,
    "big_gcd": _gcd,
    "big_isqrt": _isqrt,
}  # type: dict[str, Callable[..., int]]
_GIVING_OTHERS = {
    "big_compare": lambda left, right: (left > right) - (left < right),
    "big_to_digits": _to_digits,
    "big_to_float": _ratio,
    "big_ratio": _ratio,
    "big_divmod": _divmod,
}  # type: dict[str, Callable[..., Any]]


def call(name, *arguments):
    # type: (str, *Any) -> Any
    if name == "bytes_word":
        data, index = arguments
        word = decode(data[index * 8 :][:8]) if len(data) >= index * 8 + 8 else 0
        return int(word - (word >> 63 << 64))
    if name == "big_from_digits":
        return encode(_from_digits(*arguments))
    operands = [decode(each) if isinstance(each, bytes) else each for each in arguments]
    if name in _GIVING_NUMBERS:
        return encode(_GIVING_NUMBERS[name](*operands))
    return _GIVING_OTHERS[name](*operands)
