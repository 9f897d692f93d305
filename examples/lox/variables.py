"""The places that a name can refer to."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass

from functions import CLOSURE, Closure, Expression, Frame
from values import NIL, Cell, Global, Value


class Place(Expression):
    @abstractmethod
    def assign(self, frame: Frame, value: Value) -> None: ...

    def declare(self, frame: Frame) -> None:
        """Makes the variable anew, before its first value is computed."""

    def initialize(self, frame: Frame, value: Value) -> None:
        self.assign(frame, value)


@dataclass(frozen=True, eq=False)
class GlobalPlace(Place):
    variable: Global
    line: int

    def evaluate(self, frame: Frame) -> Value:
        return self.variable.get(self.line)

    def assign(self, frame: Frame, value: Value) -> None:
        self.variable.get(self.line)
        self.variable.define(value)

    def initialize(self, frame: Frame, value: Value) -> None:
        self.variable.define(value)


class CellPlace(Place):
    @abstractmethod
    def cell(self, frame: Frame) -> Cell: ...

    def evaluate(self, frame: Frame) -> Value:
        return self.cell(frame).content

    def assign(self, frame: Frame, value: Value) -> None:
        self.cell(frame).content = value


class Local(CellPlace):
    """A slot of the frame. It holds a cell only if some closure captures the variable."""

    # The parser has settled `is_captured` before anything runs.
    _immutable_fields_ = ["slot", "is_captured"]

    def __init__(self, slot: int) -> None:
        self.slot = slot
        self.is_captured = False
        self.is_ready = False

    def cell(self, frame: Frame) -> Cell:
        cell = frame[self.slot]
        assert isinstance(cell, Cell)
        return cell

    def evaluate(self, frame: Frame) -> Value:
        return super().evaluate(frame) if self.is_captured else frame[self.slot]

    def assign(self, frame: Frame, value: Value) -> None:
        if self.is_captured:
            super().assign(frame, value)
        else:
            frame[self.slot] = value

    def declare(self, frame: Frame) -> None:
        if self.is_captured:
            frame[self.slot] = Cell(NIL)


@dataclass(frozen=True, eq=False)
class Captured(CellPlace):
    index: int

    def cell(self, frame: Frame) -> Cell:
        closure = frame[CLOSURE]
        assert isinstance(closure, Closure)
        return closure.cells[self.index]
