"""A handler must not take this for Python's `TypeError`."""

# dialect: 3

from typing import Union

Value = Union[int, str]


def main(argv):
    values: list[Value] = [7, "%d"]
    for value in values:
        try:
            print(value % 5)  # stops: must be a constant
        except TypeError:
            print("TypeError")
    return 0
