"""An explicit collection frees what a trace has dropped, and nothing that it still holds."""
import sys
import weakref

from rpython.rlib import jit, rgc

driver = jit.JitDriver(greens=[], reds=["turns", "frame"], virtualizables=["frame"])


class Box(object):
    def __init__(self, value):
        self.value = value


class Frame(object):
    _virtualizable_ = ["local"]

    def __init__(self):
        self.local = self.boxes = self.watcher = None
        self.lost = self.kept = 0


@jit.dont_look_inside
def is_dead(watcher):
    rgc.collect()
    return watcher() is None


@jit.dont_look_inside
def fill(frame):
    frame.local = Box(0)
    frame.watcher = weakref.ref(frame.local)


def in_variable(frame):
    box = Box(frame.kept)
    watcher = weakref.ref(box)
    rgc.collect()
    frame.lost += (watcher() is None) + box.value - frame.kept


def in_virtual_list(frame):
    boxes = [Box(frame.kept)]
    frame.lost += is_dead(weakref.ref(boxes[0])) + boxes[0].value - frame.kept


def in_virtualizable(frame):
    frame.local = Box(0)
    frame.lost += is_dead(weakref.ref(frame.local))
    frame.local = None


def in_pending_store(frame):
    frame.boxes = [Box(0)]
    frame.lost += is_dead(weakref.ref(frame.boxes[0]))
    frame.boxes = None


def dropped_from_virtualizable(frame):
    fill(frame)
    frame.local = None
    frame.kept += not is_dead(frame.watcher)


def run(turns, frame):
    while turns:
        driver.jit_merge_point(turns=turns, frame=frame)
        in_variable(frame)
        in_virtual_list(frame)
        in_virtualizable(frame)
        in_pending_store(frame)
        dropped_from_virtualizable(frame)
        turns -= 1


def entry_point(argv):
    jit.set_param(None, "threshold", 10)
    frame = Frame()
    run(100 * len(argv), frame)
    print("%d %d" % (frame.lost, frame.kept))
    return 0


def target(driver, args):
    return entry_point, None


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
