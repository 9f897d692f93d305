"""Finalizers change a count that a trace also changes, and no change is lost."""
import sys

from rpython.rlib import jit, rgc

driver = jit.JitDriver(greens=[], reds="auto")
framed = jit.JitDriver(greens=[], reds=["turns", "frame"], virtualizables=["frame"])


class State(object):
    _virtualizable_ = ["alive"]

    def __init__(self):
        self.alive = 0
        self.latest = [0]


state = State()


class Handle(object):
    def __init__(self):
        state.alive += 1

    def __del__(self):
        state.alive -= 1


@jit.elidable
def collect_and_give(number):
    rgc.collect()
    return number


@jit.dont_look_inside
def drop_handle():
    Handle()


def fold_collections(turns, frame):
    """The tracer makes a call that the trace leaves out, while the count is in a variable."""
    while turns:
        framed.jit_merge_point(turns=turns, frame=frame)
        drop_handle()
        frame.alive += 1
        one = collect_and_give(1)
        frame.alive -= one
        turns -= 1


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
    fold_collections(1000, state)
    rgc.collect()
    print("%d" % state.alive)
    return 0


def target(driver, args):
    return entry_point, None


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
