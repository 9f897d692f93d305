"""Pebble's values. Each is an object, and the JIT removes those that do not outlive a loop."""

from errors import PebbleError
from rpython.rlib.rarithmetic import ovfcheck


class Value:
    def show(self) -> str:
        raise NotImplementedError

    def add(self, other: "Value") -> "Value":
        raise PebbleError(f"cannot add to {self.show()}")

    def equals(self, other: "Value") -> bool:
        return self is other

    def as_int(self) -> int:
        raise PebbleError(f"{self.show()} is not an integer")

    def as_array(self) -> "Array":
        raise PebbleError(f"{self.show()} is not an array")


class Int(Value):
    _immutable_fields_ = ["number"]

    def __init__(self, number: int) -> None:
        self.number = number

    def show(self) -> str:
        return str(self.number)

    def add(self, other: Value) -> Value:
        return Int(ovfcheck(self.number + other.as_int()))

    def equals(self, other: Value) -> bool:
        return isinstance(other, Int) and self.number == other.number

    def as_int(self) -> int:
        return self.number


class String(Value):
    _immutable_fields_ = ["text"]

    def __init__(self, text: str) -> None:
        self.text = text

    def show(self) -> str:
        return self.text

    def add(self, other: Value) -> Value:
        return String(self.text + other.show())

    def equals(self, other: Value) -> bool:
        return isinstance(other, String) and self.text == other.text


class Array(Value):
    _immutable_fields_ = ["items"]

    def __init__(self, length: int) -> None:
        self.items: list[Value] = [ZERO] * length

    def show(self) -> str:
        return f"an array of {len(self.items)}"

    def as_array(self) -> "Array":
        return self

    def checked(self, index: Value) -> int:
        position = index.as_int()
        if not 0 <= position < len(self.items):
            raise PebbleError(f"{self.show()} has no item {position}")
        return position


ZERO = Int(0)
