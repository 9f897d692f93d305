"""A trace that saw an inline cache miss, through an elidable lookup, does not miss for ever."""
import sys

from rpython.rlib import jit

driver = jit.JitDriver(greens=[], reds=["i", "total"])


class Site(object):
    def __init__(self):
        self.cached = 0
        self.misses = 0

    @jit.elidable
    def lookup(self):
        return self.cached

    def send(self):
        if self.lookup() == 0:
            self.misses += 1
            self.cached = 5
        return self.cached


early, late = Site(), Site()


def entry_point(argv):
    jit.set_param(driver, "threshold", 20)
    i = total = 0
    while i < 2000:
        driver.jit_merge_point(i=i, total=total)
        # The second site is first reached on the turn that is traced.
        total += (late if i >= 20 else early).send()
        i += 1
    print("total %d, misses %d %d" % (total, early.misses, late.misses))
    return 0


def target(driver, args):
    return entry_point, None


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
