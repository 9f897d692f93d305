"""A module with a little of everything that can cross the boundary."""

import sys
from dataclasses import dataclass, field
from typing import Optional

from rpython.rlib.jit import JitDriver

DRIVER = JitDriver(greens=[], reds=["count", "total"])


class ShapeError(ValueError):
    pass


class Shape:
    """Something with an area."""

    def area(self) -> float:
        raise ShapeError("no area")

    @property
    def is_large(self) -> bool:
        return self.area() > 10.0


class Square(Shape):
    def __init__(self, side: float) -> None:
        self._side = side

    def area(self) -> float:
        return self._side * self._side

    def grow(self, by: float = 1.0) -> "Square":
        self._side += by
        return self

    @staticmethod
    def unit() -> Shape:
        return Square(1.0)

    def __repr__(self) -> str:
        return f"Square({self._side})"


@dataclass
class Label:
    text: str
    size: int = 12
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.text) + len(self.notes)


def add(a: int, b: int = 1, *, times: int = 1) -> int:
    """Adds, and multiplies."""
    return (a + b) * times


Scalars = tuple[bool, float, str, bytes, Optional[int]]


def echo(value: Scalars) -> Scalars:
    return value


def count_words(words: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for word in words:
        counts[word] = counts.get(word, 0) + 1
    return counts


def doubled(values: tuple[int, ...], rows: list[tuple[str, ...]]) -> tuple[int, ...]:
    rows.append(("a", "b"))
    return values * 2


def look_up(table: dict[str, int], key: str) -> int:
    table["asked"] = table.get("asked", 0) + 1
    return table[key]


def move_last(rows: list[list[int]], target: list[int]) -> list[int]:
    target.append(rows[0].pop())
    rows.reverse()
    return target


def largest(shapes: list[Shape]) -> Optional[Shape]:
    best = None
    for shape in shapes:
        if best is None or shape.area() > best.area():
            best = shape
    return best


def item(values: list[int], index: int) -> int:
    return values[index]


def or_else(text: str, fallback: str = "none") -> str:
    return text or fallback


def upper(text: str) -> str:
    return text.upper()


def depth(n: int) -> int:
    return depth(n + 1) + 1 if n else 0


def greet(name: str) -> None:
    print("hello", name)


def triangle(count: int) -> int:
    total = 0
    while count > 0:
        DRIVER.jit_merge_point(count=count, total=total)
        total += count
        count -= 1
    return total


def zeroes(count: int) -> int:
    values = [0] * count
    values[count // 2] = 1
    return sum(values)


def unannotated(value):
    return value


def give_up(reason: str) -> None:
    sys.exit(reason)
