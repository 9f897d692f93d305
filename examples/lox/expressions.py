"""The syntax tree's expressions, each of which evaluates itself."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import Enum

from functions import Arguments, BoundMethod, Callable, Closure, Expression, Frame, Function
from objects import Class, Instance
from values import LoxError, Number, String, Value, boolean, is_truthy
from variables import CellPlace, Place

from rpython.rlib import jit


class Operator(Enum):
    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="
    EQUAL = "=="
    UNEQUAL = "!="


def divide(a: float, b: float) -> float:
    if b != 0.0:
        return a / b
    return math.nan if a == 0.0 else a * math.copysign(math.inf, b)


def calculate(operator: Operator, a: float, b: float) -> Value:
    if operator is Operator.ADD:
        return Number(a + b)
    if operator is Operator.SUBTRACT:
        return Number(a - b)
    if operator is Operator.MULTIPLY:
        return Number(a * b)
    if operator is Operator.DIVIDE:
        return Number(divide(a, b))
    if operator is Operator.LESS:
        return boolean(a < b)
    if operator is Operator.AT_MOST:
        return boolean(a <= b)
    return boolean(a > b if operator is Operator.GREATER else a >= b)


@dataclass(frozen=True, eq=False)
class Literal(Expression):
    value: Value

    def evaluate(self, frame: Frame) -> Value:
        return self.value


@dataclass(frozen=True, eq=False)
class Assignment(Expression):
    place: Place
    value: Expression

    def evaluate(self, frame: Frame) -> Value:
        value = self.value.evaluate(frame)
        self.place.assign(frame, value)
        return value


@dataclass(frozen=True, eq=False)
class Not(Expression):
    operand: Expression

    def evaluate(self, frame: Frame) -> Value:
        return boolean(not is_truthy(self.operand.evaluate(frame)))


@dataclass(frozen=True, eq=False)
class Negation(Expression):
    operand: Expression
    line: int

    def evaluate(self, frame: Frame) -> Value:
        operand = self.operand.evaluate(frame)
        if not isinstance(operand, Number):
            raise LoxError("Operand must be a number.", self.line)
        return Number(-operand.amount)


@dataclass(frozen=True, eq=False)
class Binary(Expression):
    operator: Operator
    left: Expression
    right: Expression
    line: int

    def evaluate(self, frame: Frame) -> Value:
        left, right = self.left.evaluate(frame), self.right.evaluate(frame)
        if self.operator is Operator.EQUAL or self.operator is Operator.UNEQUAL:
            return boolean(left.equals(right) == (self.operator is Operator.EQUAL))
        if isinstance(left, Number) and isinstance(right, Number):
            return calculate(self.operator, left.amount, right.amount)
        if self.operator is not Operator.ADD:
            raise LoxError("Operands must be numbers.", self.line)
        if isinstance(left, String) and isinstance(right, String):
            return String(left.text + right.text)
        raise LoxError("Operands must be two numbers or two strings.", self.line)


@dataclass(frozen=True, eq=False)
class Logical(Expression):
    is_or: bool
    left: Expression
    right: Expression

    def evaluate(self, frame: Frame) -> Value:
        left = self.left.evaluate(frame)
        return left if is_truthy(left) == self.is_or else self.right.evaluate(frame)


@jit.unroll_safe
def call(callee: Value, arguments: Arguments, frame: Frame) -> Value:
    if isinstance(callee, Callable):
        return callee.call(arguments, frame)
    for argument in arguments.values:
        argument.evaluate(frame)
    raise LoxError("Can only call functions and classes.", arguments.line)


@dataclass(frozen=True, eq=False)
class Call(Expression):
    callee: Expression
    arguments: Arguments

    def evaluate(self, frame: Frame) -> Value:
        return call(self.callee.evaluate(frame), self.arguments, frame)


def bind(receiver: Value, method: Closure | None, name: str, line: int) -> Value:
    if method is None:
        raise LoxError(f"Undefined property '{name}'.", line)
    return BoundMethod(receiver, method)


@dataclass(frozen=True, eq=False)
class GetProperty(Expression):
    owner: Expression
    name: str
    line: int

    def evaluate(self, frame: Frame) -> Value:
        owner = self.owner.evaluate(frame)
        if not isinstance(owner, Instance):
            raise LoxError("Only instances have properties.", self.line)
        field = owner.get_field(self.name)
        if field is not None:
            return field
        return bind(owner, owner.find_method(self.name), self.name, self.line)


@dataclass(frozen=True, eq=False)
class SetProperty(Expression):
    target: GetProperty
    value: Expression

    def evaluate(self, frame: Frame) -> Value:
        owner = self.target.owner.evaluate(frame)
        if not isinstance(owner, Instance):
            raise LoxError("Only instances have fields.", self.target.line)
        value = self.value.evaluate(frame)
        owner.set_field(self.target.name, value)
        return value


@dataclass(frozen=True, eq=False)
class Super(Expression):
    superclass: Place
    receiver: Place
    name: str
    line: int

    def evaluate(self, frame: Frame) -> Value:
        superclass = jit.promote(self.superclass.evaluate(frame))
        assert isinstance(superclass, Class)
        method = superclass.find_method(self.name)
        return bind(self.receiver.evaluate(frame), method, self.name, self.line)


@dataclass(frozen=True, eq=False)
class Grouping(Expression):
    """Parentheses, which matter only in that `(a) = 1` is no assignment."""

    inner: Expression

    def evaluate(self, frame: Frame) -> Value:
        return self.inner.evaluate(frame)


class MakeClosure(Expression):
    _immutable_fields_ = ["function", "captures[*]"]

    def __init__(self, function: Function, captures: list[CellPlace]) -> None:
        self.function = function
        self.captures = captures[:]

    @jit.unroll_safe
    def evaluate(self, frame: Frame) -> Closure:
        return Closure(self.function, [place.cell(frame) for place in self.captures])


@dataclass(frozen=True, eq=False)
class MakeClass(Expression):
    name: str
    methods: list[MakeClosure]
    superclass: Expression | None
    # Where its methods find `super`.
    superclass_place: Place | None
    line: int

    def evaluate(self, frame: Frame) -> Value:
        methods: dict[str, Closure] = {}
        if self.superclass is not None and self.superclass_place is not None:
            superclass = self.superclass.evaluate(frame)
            if not isinstance(superclass, Class):
                raise LoxError("Superclass must be a class.", self.line)
            self.superclass_place.declare(frame)
            self.superclass_place.initialize(frame, superclass)
            methods.update(superclass.methods)
        for method in self.methods:
            methods[method.function.name] = method.evaluate(frame)
        return Class(self.name, methods)
