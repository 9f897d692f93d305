"""A trace reads a field again after an elidable function has cached its result there."""
import sys

from rpython.rlib import jit

driver = jit.JitDriver(greens=[], reds="auto")


class Key(object):
    def __init__(self, value):
        self.value = value
        self.cached = 0

    @jit.elidable
    def hash(self):
        if self.cached == 0:
            self.cached = self.value * 7 + 1
        return self.cached


def entry_point(argv):
    keys = [Key(value) for value in range(5000 * len(argv))]
    total = 0
    while keys:
        driver.jit_merge_point()
        key = keys.pop()
        total += key.cached
        total += key.hash()
        total += key.cached
    print("%d" % total)
    return 0


def target(driver, args):
    return entry_point, None


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
