"""One class or function with several types, several bases, and class attributes that change."""
from __future__ import annotations

import sys
from dataclasses import astuple, dataclass, replace
from enum import Enum, Flag, IntFlag, auto
from typing import Callable, ClassVar, Generic, Iterable, Iterator, NamedTuple, Optional, Protocol, Sequence, TypeVar, Union

T = TypeVar("T")
U = TypeVar("U")


class Node(Generic[T]):
    def __init__(self, value: T, below: Optional[Node[T]]) -> None:
        self.value, self.below = value, below


class Stack(Generic[T]):
    def __init__(self) -> None:
        self.top: Optional[Node[T]] = None

    def push(self, value: T) -> Stack[T]:
        self.top = Node(value, self.top)
        return self

    def __iter__(self) -> Iterator[T]:
        node = self.top
        while node is not None:
            yield node.value
            node = node.below


@dataclass(frozen=True)
class Box(Generic[T]):
    item: T

    def map(self, function: Callable[[T], U]) -> Box[U]:
        return Box(function(self.item))


class Sized(Protocol):
    def __len__(self) -> int: ...


def quicksort(items: list[T]) -> list[T]:
    if not items:
        return []
    return quicksort([it for it in items[1:] if it < items[0]]) + items[:1] + quicksort([it for it in items[1:] if it >= items[0]])


def show(label: str, value: object) -> None:
    print(label, repr(value), type(value).__name__, isinstance(value, (int, type(None))))


def double(value: Union[int, str]) -> str:
    return value * 2 if isinstance(value, str) else str(value * 2)


def total(values: Iterable[int], extra: Sequence[int], size: Sized) -> int:
    return sum(values) + extra[0] + len(size)


def always(value: T) -> Callable[[], T]:
    return lambda: value


class Base:
    made: ClassVar[int] = 0

    def __init__(self) -> None:
        Base.made += 1

    def describe(self) -> str:
        return "base"


class Loud(Base):
    def describe(self) -> str:
        return super().describe().upper()


class Polite(Base):
    def __init__(self) -> None:
        super().__init__()
        self.word = "please"

    def describe(self) -> str:
        return super().describe() + " " + self.word


class Both(Loud, Polite):
    issued = 100

    @classmethod
    def ticket(cls) -> int:
        cls.issued += 1
        return cls.issued


class Youngest(Both):
    def __init__(self) -> None:
        super().__init__()


class Vector(NamedTuple):
    x: int
    y: int

    def __add__(self, other: Vector) -> Vector:
        return Vector(self.x + other.x, self.y + other.y)

    def __neg__(self) -> Vector:
        return Vector(-self.x, -self.y)


class Access(Flag):
    READ = auto()
    WRITE = auto()


class Mode(IntFlag):
    A = 1
    B = 4


class Colour(str, Enum):
    RED = "red"


@dataclass
class Item:
    name: str
    count: int = 1


def main(argv):
    one = len(argv)
    numbers: Stack[int] = Stack()
    words = Stack[str]().push("a").push("bc")
    print(list(numbers.push(one).push(2)), list(words), isinstance(words, Stack), type(words) is type(numbers))
    print(Box(one).map(lambda n: "x" * n), Box("s") == Box("s" * one), Box(2.5), always(one)(), always("s")())
    print(quicksort([3, one, 2]), quicksort(["b", "ab"]), double(one), double("a"))
    show("int", one)
    show("list", [one])
    show("none", None)
    show("pair", (one, "a"))
    print(total([one], (2, 3), "abc"), total(range(4), [5], {one: 2}), total((n for n in range(3)), range(1, 2), [one]))
    things = [Base(), Loud(), Polite(), Both(), Youngest()]
    print([thing.describe() for thing in things], [isinstance(thing, Polite) for thing in things], Base.made, things[0].made)
    print(Both.ticket(), Both.ticket(), Both.issued, Both, Vector(one, 2) + -Vector(3, 5))
    access = Access(one) | Access.WRITE
    print(access, Access.READ in access, ~Access(one), bool(access & ~access), repr(Mode(one) | Mode.B), Mode(4) + one)
    print(Colour("red" * one).upper(), list(reversed(Mode)), replace(Item("a"), count=one + 1), astuple(Item("b")))


if __name__ == "__main__":
    main(sys.argv)
