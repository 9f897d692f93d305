"""Formats, text, containers and exceptions, as Python 3 shows them."""
# dialect: 3

import math
import sys


class Money:
    def __init__(self, cents):
        self.cents = cents

    def __repr__(self):
        return f"Money({self.cents})"

    def __eq__(self, other):
        return self.cents == other.cents

    def __hash__(self):
        return self.cents

    def __lt__(self, other):
        return self.cents < other.cents

    def __add__(self, other):
        return Money(self.cents + other.cents)


def formats(one):
    n = 1234567 * one
    x = n / 1000
    print(f"{n:,} {n:#_x} {-n:012,} {n:*^12} {n:e} {one > 0} {one > 0:>5} {65 * one:c}")
    print(f"{x} {x:.3} {x:10.2f} {x:,.1%} {1e16 * one} {1e-7 * one} {x:{one + 11}.{one}f}")
    word = "né'e" * one
    print(f"{word:>6}|{word!r}|{word!a}|{word:.2}|{word.encode()}|{word.upper()}")
    print(one, x, None, True, [word], (x,), {one: [b"\xff"]}, {one}, sep=", ", end=".\n")
    print(round(2.5 * one), round(x, 1), round(n, -3), math.floor(-x), 2**10 * one, 2.0**-one)
    sys.stdout.write("written\n")


def containers(one):
    items = [5, 3, one]
    items[1:2] = [7, 8, 9]
    items[:2] = []
    items.sort(reverse=True)
    table = {"a": one, "bb": 2}
    print(
        items, list(table.items()), "a" in table.keys(), len(table.values()), list(reversed(table))
    )
    numbers = range(one, 20, 3)
    print(len(numbers), numbers[-1], 7 in numbers, list(numbers[::-2]), min(items, key=abs))
    prices = [Money(30), Money(one), Money(30)]
    print(sorted(prices), max(prices) + prices[one], len(set(prices)), prices.count(Money(30)))
    array = bytearray(b"ab" * one)
    array += b"\n"
    array.append(255)
    print(array, bytes(array).hex(), list(b"ab" * one), bytes([65, 65 + one]), 97 in b"ab" * one)
    try:
        for key in table:
            table[key + "!"] = 0
    except RuntimeError as error:
        print(error)


def errors(one):
    for case in range(6):
        try:
            if case == 0:
                print({"a": 1}["bb" * one])
            elif case == 1:
                print(int("1__0" * one))
            elif case == 2:
                print(math.sqrt(-one) if one > 1 else int(math.nan * one))
            elif case == 3:
                print(float("x" * one))
            elif case == 4:
                raise TypeError("two", one)
            else:
                raise OSError(5 * one, "broken", "name")
        except Exception as error:
            print(error)


def entry_point(argv):
    one = len(argv)
    formats(one)
    containers(one)
    errors(one)
    sys.exit(one - 1)


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
