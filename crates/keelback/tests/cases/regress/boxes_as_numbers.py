"""Boxed numbers keep all their bits, and serve where plain ones do."""

# dialect: 3

from typing import Union

Value = Union[int, float, str, bool, None]


def scale(a, b=2, c=3):
    return a * 100 + b * 10 + c


def spoil(keywords):
    keywords["b"] = 9
    return 4


def main(argv):
    values: list[Value] = ["3", 2**60 + len(argv), 2.75, 2, True, None]
    for value in values:
        try:
            print(int(value), float(value))
            print(value * 2, value - values[3], "%d %.1f" % (value, value))
        except TypeError:
            print("TypeError")
    print(list(range(values[3])))
    keywords = {"a": 1}
    print(scale(**keywords, c=spoil(keywords)))
    return 0
