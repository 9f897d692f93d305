"""What Lox programs compute with. A `Final` field is one that the JIT may treat as a constant."""

from __future__ import annotations

import math
from typing import Final


class LoxError(Exception):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


class Value:
    def equals(self, other: Value) -> bool:
        return self is other


class Singleton(Value):
    def __init__(self, name: str) -> None:
        self.name = name

    def __str__(self) -> str:
        return self.name


NIL, TRUE, FALSE = Singleton("nil"), Singleton("true"), Singleton("false")


def boolean(truth: bool) -> Value:
    return TRUE if truth else FALSE


def is_truthy(value: Value) -> bool:
    return value is not FALSE and value is not NIL


class Number(Value):
    amount: Final[float]

    def __init__(self, amount: float) -> None:
        self.amount = amount

    def equals(self, other: Value) -> bool:
        return isinstance(other, Number) and self.amount == other.amount

    def __str__(self) -> str:
        if math.isfinite(self.amount) and self.amount.is_integer() and abs(self.amount) < 1e21:
            return f"{self.amount:.0f}"
        return repr(self.amount)


class String(Value):
    text: Final[str]

    def __init__(self, text: str) -> None:
        self.text = text

    def equals(self, other: Value) -> bool:
        return isinstance(other, String) and self.text == other.text

    def __str__(self) -> str:
        return self.text


class Cell(Value):
    """Holds a variable that a closure has captured. Programs never see one."""

    def __init__(self, content: Value) -> None:
        self.content = content


class Global:
    """Most globals are set once, so compiled code assumes their value until they change."""

    _immutable_fields_ = ["name", "first_value?", "has_changed?"]

    def __init__(self, name: str) -> None:
        self.name = name
        self.first_value: Value | None = None
        self.has_changed = False
        self.value: Value = NIL

    def get(self, line: int) -> Value:
        if self.has_changed:
            return self.value
        value = self.first_value
        if value is None:
            raise LoxError(f"Undefined variable '{self.name}'.", line)
        return value

    def define(self, value: Value) -> None:
        if self.first_value is None:
            self.first_value = value
            return
        if not self.has_changed:
            self.has_changed = True
        self.value = value
