"""A trace reads again what an elidable function has written, even one whose call it folds."""
import sys

from rpython.rlib import jit

driver = jit.JitDriver(greens=[], reds="auto")
log_driver = jit.JitDriver(greens=[], reds="auto")


class Key(object):
    def __init__(self, value):
        self.value = value
        self.cached = 0

    @jit.elidable
    def hash(self):
        if self.cached == 0:
            self.cached = self.value * 7 + 1
        return self.cached


class Log(object):
    def __init__(self):
        self.entries = []
        self.seen = {}


@jit.elidable
def doubled(value):
    if value not in log.seen:
        log.seen[value] = True
        log.entries.append(value)
    return 2 * value


def fill_log(count):
    log.entries = []
    while count:
        log_driver.jit_merge_point()
        entries = log.entries
        entries.append(-1)
        entries.append(doubled(jit.promote(count)))
        count -= 1
    print("%d %d" % (len(log.entries), sum(log.entries)))


log = Log()


def entry_point(argv):
    fill_log(1500 * len(argv))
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
