"""The syntax tree's statements, each of which executes itself."""

from __future__ import annotations

from dataclasses import dataclass

from functions import Expression, Frame, Statement
from values import Value, is_truthy
from variables import Place

from rpython.rlib import jit


@dataclass(frozen=True, eq=False)
class Evaluate(Statement):
    expression: Expression

    def execute(self, frame: Frame) -> Value | None:
        self.expression.evaluate(frame)
        return None


@dataclass(frozen=True, eq=False)
class Print(Statement):
    expression: Expression

    def execute(self, frame: Frame) -> Value | None:
        print(self.expression.evaluate(frame))
        return None


@dataclass(frozen=True, eq=False)
class Declare(Statement):
    place: Place
    value: Expression

    def execute(self, frame: Frame) -> Value | None:
        self.place.declare(frame)
        self.place.initialize(frame, self.value.evaluate(frame))
        return None


@dataclass(frozen=True, eq=False)
class Return(Statement):
    value: Expression

    def execute(self, frame: Frame) -> Value | None:
        return self.value.evaluate(frame)


class Block(Statement):
    _immutable_fields_ = ["statements[*]"]

    def __init__(self, statements: list[Statement]) -> None:
        self.statements = statements[:]

    @jit.unroll_safe
    def execute(self, frame: Frame) -> Value | None:
        for statement in self.statements:
            result = statement.execute(frame)
            if result is not None:
                return result
        return None


@dataclass(frozen=True, eq=False)
class If(Statement):
    condition: Expression
    then: Statement
    otherwise: Statement

    def execute(self, frame: Frame) -> Value | None:
        if is_truthy(self.condition.evaluate(frame)):
            return self.then.execute(frame)
        return self.otherwise.execute(frame)


loop_driver = jit.JitDriver(
    greens=["loop"],
    reds=["frame"],
    is_recursive=True,
    get_printable_location=lambda loop: f"the loop at line {loop.line}",
)


@dataclass(frozen=True, eq=False)
class While(Statement):
    condition: Expression
    body: Statement
    line: int

    def execute(self, frame: Frame) -> Value | None:
        while True:
            loop_driver.jit_merge_point(loop=self, frame=frame)
            if not is_truthy(self.condition.evaluate(frame)):
                return None
            result = self.body.execute(frame)
            if result is not None:
                return result
