"""super(), class methods, abc, operators, named tuples, and unrelated classes in one variable."""
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Shape(ABC):
    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def area(self) -> float: ...

    @property
    def label(self) -> str:
        return self.name

    def describe(self) -> str:
        return f"{self.label} of {self.area():.1f}"


class Square(Shape):
    def __init__(self, side: float) -> None:
        super().__init__("square")
        self.side = side

    @classmethod
    def unit(cls):
        return cls(1.0)

    def area(self) -> float:
        return self.side**2

    @property
    def label(self) -> str:
        return super().label.upper()


class Tile(Square):
    def describe(self) -> str:
        return "tiled " + super().describe()


class Vector:
    def __init__(self, x: int, y: int) -> None:
        self.x, self.y = x, y

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __rmul__(self, factor):
        return Vector(self.x * factor, self.y * factor)

    def __eq__(self, other):
        if not isinstance(other, Vector):
            return NotImplemented
        return (self.x, self.y) == (other.x, other.y)

    def __hash__(self):
        return hash((self.x, self.y))

    def __bool__(self):
        return self.x != 0 or self.y != 0

    def __repr__(self):
        return f"Vector({self.x}, {self.y})"


class Point(NamedTuple):
    x: int
    y: int = 7

    def norm(self) -> int:
        return abs(self.x) + abs(self.y)


class Duck:
    legs = 2

    def __init__(self):
        self.sound = "quack"


class Dog:
    def __init__(self, legs):
        self.legs = legs
        self.sound = "woof"


class ParseError(ValueError):
    def __init__(self, line: int) -> None:
        super().__init__(f"bad line {line}")
        self.line = line


class Colour(Enum):
    RED = "r"
    GREEN = "g"


class Level(IntEnum):
    LOW = 0
    HIGH = 1


@dataclass
class Base:
    size: int
    tags: list[str] = field(default_factory=list)


@dataclass
class Derived(Base):
    colour: Colour = Colour.RED


ORIGIN = Point(0, 0)


def last(items: list[T]) -> T:
    return items[-1]


def main(argv):
    one = len(argv)
    print([shape.describe() for shape in [Square(2.0 * one), Tile.unit()]])
    v = Vector(one, 2) + 3 * Vector(1, 1)
    print(v, v == Vector(4, 5), v != v, v == 3, bool(v), not Vector(0, 0), {v: "here"}[Vector(4, 5)])
    p = Point(-3 * one)
    x, y = p
    print(p, x, y, p[0], len(p), p.norm(), p._replace(y=one), p == (-3, 7), p < ORIGIN, {p: 1}[Point(-3, 7)])
    for animal in [Duck(), Dog(3 + one)]:
        animal.sound += "!"
        print(animal.sound, animal.legs, isinstance(animal, Dog), type(animal).__name__)
    try:
        try:
            int("x" * one)
        except ValueError as error:
            raise ParseError(one) from error
    except ValueError as error:
        print(error, isinstance(error, ParseError))
    for attempt in range(4):
        try:
            print([[1][one], 0][0] if attempt == 0 else one // (one - 1) if attempt == 1 else [1][:0].pop())
        except (IndexError, ZeroDivisionError) as error:
            print(type(error).__name__, error)
    print(Colour("g" * one), repr(Colour.RED), len(Colour), list(Colour), ["no", "yes"][Level(one)], 1 + Level.HIGH)
    print(Derived(one), Derived(2, ["t"], Colour.GREEN), Derived(1) == Derived(one), isinstance(Colour.RED, Enum))
    print(last([one, 2]), last(["a", "b"]))
    return 0
