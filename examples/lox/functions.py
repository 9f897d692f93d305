"""Functions and how they are called."""

from __future__ import annotations

import time
from abc import ABC, abstractmethod
from typing import Final

from values import NIL, Cell, LoxError, Number, Value

from rpython.rlib import jit

# A frame is a list: the running closure, the receiver, the arguments, then the other locals.
Frame = list[Value]
CLOSURE, RECEIVER, FIRST_ARGUMENT = range(3)


class Expression(ABC):
    @abstractmethod
    def evaluate(self, frame: Frame) -> Value: ...


class Statement(ABC):
    @abstractmethod
    def execute(self, frame: Frame) -> Value | None:
        """Gives the function's result if the statement returns."""


class Function:
    _immutable_fields_ = ["name", "arity", "frame_size", "body", "captured_slots[*]"]

    def __init__(
        self, name: str, arity: int, frame_size: int, body: Statement, captured_slots: list[int]
    ) -> None:
        self.name = name
        self.arity = arity
        self.frame_size = frame_size
        self.body = body
        # The receiver and the parameters that closures capture.
        self.captured_slots = captured_slots


call_driver = jit.JitDriver(
    greens=["function"],
    reds=["frame"],
    is_recursive=True,
    get_printable_location=lambda function: function.name,
)


@jit.unroll_safe
def run(function: Function, frame: Frame) -> Value:
    call_driver.jit_merge_point(function=function, frame=frame)
    for slot in function.captured_slots:
        frame[slot] = Cell(frame[slot])
    result = function.body.execute(frame)
    return NIL if result is None else result


@jit.unroll_safe
def check_arity(arity: int, arguments: Arguments, frame: Frame) -> None:
    if len(arguments.values) != arity:
        for argument in arguments.values:
            argument.evaluate(frame)
        message = f"Expected {arity} arguments but got {len(arguments.values)}."
        raise LoxError(message, arguments.line)


class Arguments:
    """The arguments of a call. The callee evaluates them, straight into its own frame."""

    _immutable_fields_ = ["values[*]", "line"]

    def __init__(self, values: list[Expression], line: int) -> None:
        self.values = values
        self.line = line


class Callable(Value, ABC):
    @abstractmethod
    def call(self, arguments: Arguments, frame: Frame) -> Value: ...


class Closure(Callable):
    _immutable_fields_ = ["function", "cells[*]"]

    def __init__(self, function: Function, cells: list[Cell]) -> None:
        self.function = function
        self.cells = cells

    def call(self, arguments: Arguments, frame: Frame) -> Value:
        return self.call_on(NIL, arguments, frame)

    @jit.unroll_safe
    def call_on(self, receiver: Value, arguments: Arguments, frame: Frame) -> Value:
        function = jit.promote(self.function)
        check_arity(function.arity, arguments, frame)
        own: Frame = [NIL] * function.frame_size
        own[CLOSURE], own[RECEIVER] = self, receiver
        for index, argument in enumerate(arguments.values):
            own[FIRST_ARGUMENT + index] = argument.evaluate(frame)
        return run(function, own)

    def __str__(self) -> str:
        return f"<fn {self.function.name}>"


class BoundMethod(Callable):
    receiver: Final[Value]
    method: Final[Closure]

    def __init__(self, receiver: Value, method: Closure) -> None:
        self.receiver = receiver
        self.method = method

    def call(self, arguments: Arguments, frame: Frame) -> Value:
        return self.method.call_on(self.receiver, arguments, frame)

    def __str__(self) -> str:
        return str(self.method)


class Clock(Callable):
    def call(self, arguments: Arguments, frame: Frame) -> Value:
        check_arity(0, arguments, frame)
        return Number(time.process_time())

    def __str__(self) -> str:
        return "<native fn>"
