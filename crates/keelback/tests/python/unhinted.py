"""An interpreter that lacks its hints, and whose names and source look like markup."""

from rpython.rlib import jit

driver = jit.JitDriver(
    greens=["code"], reds=["n", "state"], get_printable_location=lambda code: code.name
)


class Box(object):
    def __init__(self, value):
        self.value = value


class State(object):
    def __init__(self):
        self.last = Box(0)
        self.weights = {it: it for it in range(8)}


class Code(object):
    def __init__(self, name, steps):
        self.name = name
        self.steps = steps
        self.scale = len(steps)


def apply(code, n):
    for step in code.steps:  # </code><b id=injected>
        n += step
    return n


@jit.dont_look_inside
def keep(state, box):
    state.last = box


def run(code, n, state):
    while n > 0:
        driver.jit_merge_point(code=code, n=n, state=state)
        box = Box(apply(code, n) * code.scale + state.weights[n % 8])
        if n % 8 == 0:
            box.value += jit.promote(n // 8 % 400)
        keep(state, box)
        n -= 1


apply.__name__ = apply.__qualname__ = "apply<i id=injected>"


def main(argv):
    run(Code("<script id=injected>&amp;", [1, len(argv)]), 30000, State())
    return 3
