"""Finalizers change a count that a trace also changes, and no change is lost."""
import sys

from rpython.rlib import jit, rgc

driver = jit.JitDriver(greens=[], reds="auto")


class State(object):
    def __init__(self):
        self.alive = 0
        self.latest = [0]


state = State()


class Handle(object):
    def __init__(self):
        state.alive += 1

    def __del__(self):
        state.alive -= 1


def entry_point(argv):
    turn = 0
    while turn < 2000 * len(argv):
        driver.jit_merge_point()
        state.latest = [state.alive, turn]
        Handle()
        if turn % 20 == 0:
            before = state.alive
            rgc.collect()
            state.alive += 1
            state.latest[0] = before
            state.alive -= 1
        turn += 1
    rgc.collect()
    print("%d" % state.alive)
    return 0


def target(driver, args):
    return entry_point, None


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
