"""Immutable fields have defaults until a call sets them, however that reaches their object."""
import sys

from rpython.rlib import jit

driver = jit.JitDriver(greens=[], reds="auto")
counting = jit.JitDriver(greens=[], reds="auto")


class Number(object):
    _immutable_fields_ = ["digits", "square", "triangle"]

    def __init__(self, value):
        self.digits = self.square = self.triangle = 1
        self.count_digits(value)
        set_squares([self], value)
        self.sum_up_to(value % 50)

    def count_digits(self, value):
        digits = 0
        while value:
            digits += 1
            value //= 10
        self.digits = digits

    def sum_up_to(self, value):
        total = 0
        while value:
            counting.jit_merge_point()
            total += value
            value -= 1
        self.triangle = total


def set_squares(numbers, value):
    for number in numbers:
        number.square = value * value


def entry_point(argv):
    value = digits = squares = triangles = 0
    while value < 5000 * len(argv):
        driver.jit_merge_point()
        number = Number(value)
        digits += number.digits
        squares += number.square
        triangles += number.triangle
        value += 1
    print("%d %d %d" % (digits, squares, triangles))
    return 0


def target(driver, args):
    return entry_point, None


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
