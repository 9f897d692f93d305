"""Where a static version would most easily differ from Python: messages, rounding, odd operands."""
import heapq
import io
import itertools
import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NewType, Protocol, runtime_checkable

Metres = NewType("Metres", int)


def make_ticker():
    count = 0

    def tick():
        nonlocal count
        count += 1
        return count

    return tick


TICK = make_ticker()
NUMBERS = itertools.count(10, 5)


class Pile:
    """It holds numbers in one place and strings in another, and does not say that it is generic."""

    def __init__(self):
        self.items = []

    def add(self, item):
        self.items.append(item)
        return self

    def __getitem__(self, index):
        return self.items[index]


class Length:
    def __init__(self, size: int) -> None:
        self.size = size

    def __add__(self, other):
        return Length(self.size + other.size)

    def __radd__(self, other):
        return Length(self.size + other)

    def __abs__(self):
        return abs(self.size)

    def __index__(self):
        return self.size


@runtime_checkable
class HasSize(Protocol):
    size: int


@dataclass(frozen=True)
class Fixed:
    value: int


class Shape(ABC):
    @abstractmethod
    def area(self): ...


@dataclass
class Word:
    value: str


@dataclass
class Holder:
    held: "Fixed | Word"

    def show(self) -> str:
        if isinstance(self.held, Fixed):
            return str(self.held.value + next(NUMBERS))
        return self.held.value


def fail_in_each_way(one: int) -> None:
    actions = [
        lambda: ("aé€" * one).encode("ascii"),
        lambda: (b"a\xe2\x82" * one).decode(),
        lambda: (1, 2)[one + 4],
        lambda: chr(-one),
        lambda: bytes([256 * one]),
        lambda: (one, Length(1)) < (1, Length(2)),
    ]
    for action in actions:
        try:
            action()
        except Exception as error:
            print(type(error).__name__, error)
    try:
        Fixed(one).value = 2
    except AttributeError as error:
        print(type(error).__name__, error)
    try:
        Shape()
    except TypeError as error:
        print(error)
    try:
        sys.exit("farewell")
    except SystemExit as request:
        print(request.code)


def main():
    one = len(sys.argv)
    fail_in_each_way(one)
    print(TICK(), TICK(), Pile().add(one).add(2)[::-1], Pile().add("a")[0], Metres(one) + 1)
    print(sum([Length(one), Length(2)]).size, abs(Length(-one)), "ab"[Length(one)], isinstance(Length(0), HasSize))
    holders = {"a": [Holder(Fixed(one)), Holder(Word("w")), Holder(Fixed(one))]}
    print([holder.show() for key in "ab" for holder in holders.get(key, ())], __name__)
    big = 2**53 + one
    print(big / 3, -big / 7, big == float(big), float(big) < big, big / big)
    for value in (one, "a", 2.5, None):
        print(repr(value))
    for template in ["{} and {name}", "{0:>{0}}{{}}{name!r}"]:
        print(template.format(3 * one, name="x"))
    wide = ("é😀" * one).encode("utf-16")
    print(wide, wide.decode("utf-16"), ("é" * one).encode("ascii", "backslashreplace"))
    stream = io.BytesIO(b"abcde" * one)
    print(list(iter(lambda: stream.read(2), b"")))
    queue = [(2, Length(2))]
    heapq.heappush(queue, (one, Length(1)))
    if one == 1:
        word = "one"
    elif one == 2:
        word = "two"
    print(queue[0][1].size, word)


if __name__ == "__main__":
    main()
