"""A constructor gives an immutable field a default, and then calls a loop that sets it."""
import sys

from rpython.rlib import jit

driver = jit.JitDriver(greens=[], reds="auto")


class Number(object):
    _immutable_fields_ = ["digits"]

    def __init__(self, value):
        self.digits = 1
        self.count_digits(value)

    def count_digits(self, value):
        digits = 0
        while value:
            digits += 1
            value //= 10
        self.digits = digits


def entry_point(argv):
    value = total = 0
    while value < 5000 * len(argv):
        driver.jit_merge_point()
        total += Number(value).digits
        value += 1
    print("%d" % total)
    return 0


def target(driver, args):
    return entry_point, None


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
