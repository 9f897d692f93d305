"""Sets of numbers, and of tuples of them, iterate as CPython's do."""
import sys
from dataclasses import dataclass
from typing import NamedTuple

PRIMES = {2, 3, 5, 7, 11, 13, 101, 64}
VOWELS = frozenset("aeiou")


class Cell(NamedTuple):
    x: int
    y: int


@dataclass(frozen=True)
class Point:
    x: int
    y: float


class Dice:
    def __init__(self, seed: int) -> None:
        self.state = seed

    def roll(self, sides: int) -> int:
        self.state = (self.state * 1103515245 + 12345) & 0x7FFFFFFF
        return (self.state >> 8) % sides


def shuffle_about(dice: Dice) -> int:
    """A digest of the order after each of many random operations."""
    digest, keys = 0, {0}
    for _ in range(3000):
        others = [dice.roll(300) - 40 for _ in range(dice.roll(3) ** 3 * dice.roll(9))]
        choice = dice.roll(14)
        if choice == 0:
            keys = keys | set(others)
        elif choice == 1:
            keys = keys - set(others)
        elif choice == 2:
            keys = keys ^ set(others)
        elif choice == 3:
            keys &= set(others) | set(range(0, 200, 2))
        elif choice == 4:
            keys -= set(others)
        elif choice == 5:
            keys ^= set(others)
        elif choice == 6:
            keys = keys.copy()
        elif choice == 7 and keys:
            digest += keys.pop()
        elif choice == 8:
            keys.update(dict.fromkeys(others))
        elif choice == 9:
            keys = keys.difference(others)
        elif choice == 10:
            keys.difference_update(list(keys)[::2])
        else:
            for key in others:
                keys.add(key)
                keys.discard(key + 1)
        for key in keys:
            digest = (digest * 31 + key) % 1000003
    return digest


def main(argv):
    one = len(argv)
    print({one * 50, 3, 18}, {100, 8, 16, 24, 0}, PRIMES, PRIMES | {one}, {n * n for n in range(-one, 12)})
    PRIMES.add(17 * one)
    print(PRIMES, {(x, y) for x in range(3) for y in range(-one, 2)}, {0.5, -2.25, 1e20 * one})
    print({Cell(n, -n) for n in range(4 * one)}, {Point(n, n / 4) for n in range(4 * one)})
    groups = {frozenset([one, 2]): "a", frozenset(): "b"}
    print(groups, groups[frozenset({2, 1})], {frozenset([n, 9]) for n in range(3)}, "e" * one in VOWELS, sorted(VOWELS))
    small = alias = frozenset([one])
    small |= {2}
    print(small, alias, isinstance(small, set), type(small).__name__, set.union(*[{one}, {5}]), {1, 2}.union([7], [9]))
    print(hash(-one), hash(2.5 * one), hash((one, (2, 3))), hash(frozenset([one])), shuffle_about(Dice(one)))
    try:
        for key in PRIMES:
            PRIMES.add(key + 1000)
    except RuntimeError as error:
        print(error)


if __name__ == "__main__":
    main(sys.argv)
