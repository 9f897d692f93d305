"""A virtualizable's array is replaced by another of its arrays, whose items a trace has changed."""
import sys

from rpython.rlib import jit

driver = jit.JitDriver(greens=[], reds=["i", "n", "frame"], virtualizables=["frame"])


class Frame(object):
    _virtualizable_ = ["shown[*]", "drawn[*]"]

    def __init__(self):
        self.shown = [0, 0]
        self.drawn = [0, 0]
        self.total = 0


def run(n, frame):
    i = 0
    while i < n:
        driver.jit_merge_point(i=i, n=n, frame=frame)
        frame.drawn[0] = i
        spare = frame.shown
        frame.shown = frame.drawn
        frame.total += frame.shown[0]
        frame.shown[1] = i * 2
        frame.drawn = spare
        frame.total += frame.drawn[1]
        i += 1


def entry_point(argv):
    frame = Frame()
    run(5000 * len(argv), frame)
    print("%d %d %d" % (frame.total, frame.shown[0], frame.drawn[1]))
    return 0


def target(driver, args):
    return entry_point, None


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
