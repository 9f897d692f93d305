"""Classes and instances.

Instances that got the same fields in the same order share a `Shape`. Compiled code tests the shape
once, and then knows where each field is and which method each name means.
"""

from __future__ import annotations

from typing import Final

from functions import Arguments, Callable, Closure, Frame, check_arity
from values import NIL, Value

from rpython.rlib import jit


class Class(Callable):
    name: Final[str]
    methods: Final[dict[str, Closure]]
    empty_shape: Final[Shape]

    def __init__(self, name: str, methods: dict[str, Closure]) -> None:
        self.name = name
        self.methods = methods
        self.empty_shape = Shape(self, {})

    @jit.elidable
    def find_method(self, name: str) -> Closure | None:
        return self.methods.get(name)

    def call(self, arguments: Arguments, frame: Frame) -> Value:
        cls = jit.promote(self)
        instance = Instance(cls.empty_shape)
        initializer = cls.find_method("init")
        if initializer is None:
            check_arity(0, arguments, frame)
        else:
            initializer.call_on(instance, arguments, frame)
        return instance

    def __str__(self) -> str:
        return self.name


class Shape:
    cls: Final[Class]
    size: Final[int]

    def __init__(self, cls: Class, positions: dict[str, int]) -> None:
        self.cls = cls
        self.size = len(positions)
        self.positions = positions
        self.successors: dict[str, Shape] = {}

    @jit.elidable
    def position(self, name: str) -> int:
        return self.positions.get(name, -1)

    @jit.elidable
    def with_field(self, name: str) -> Shape:
        if name not in self.successors:
            positions = self.positions.copy()
            positions[name] = self.size
            self.successors[name] = Shape(self.cls, positions)
        return self.successors[name]


class Instance(Value):
    """The first three fields are in the object itself, and the rest in a list."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.first: Value | None = None
        self.second: Value | None = None
        self.third: Value | None = None
        self.others: list[Value] | None = None

    def get_field(self, name: str) -> Value | None:
        position = jit.promote(self.shape).position(name)
        if position < 0:
            return None
        if position < 3:
            return self.first if position == 0 else self.second if position == 1 else self.third
        assert self.others is not None
        return self.others[position - 3]

    def set_field(self, name: str, value: Value) -> None:
        shape = jit.promote(self.shape)
        position = shape.position(name)
        if position < 0:
            position = shape.size
            self.shape = shape.with_field(name)
            if position % 4 == 3:
                room: list[Value] = [NIL] * 4
                self.others = room if self.others is None else self.others + room
        if position == 0:
            self.first = value
        elif position == 1:
            self.second = value
        elif position == 2:
            self.third = value
        else:
            assert self.others is not None
            self.others[position - 3] = value

    def find_method(self, name: str) -> Closure | None:
        return jit.promote(self.shape).cls.find_method(name)

    def __str__(self) -> str:
        return f"{self.shape.cls.name} instance"
