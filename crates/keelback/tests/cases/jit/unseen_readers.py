"""A trace has made its stores by the time that the collector or a driver's callback looks."""
import sys

from rpython.rlib import jit, rgc


class Box(object):
    def __init__(self, value):
        self.value = value


class Frame(object):
    _virtualizable_ = ["top"]
    __slots__ = ["top", "spare"]

    def __init__(self):
        self.top = None
        self.spare = None


class Queue(rgc.FinalizerQueue):
    Class = Box

    def finalizer_trigger(self):
        while self.next_dead() is not None:
            pass


queue = Queue()
registering = jit.JitDriver(greens=[], reds="auto")
walking = jit.JitDriver(greens=[], reds="auto")
outer = jit.JitDriver(greens=[], reds=["turns", "frame"], virtualizables=["frame"])
inner = jit.JitDriver(
    greens=[], reds=["turns", "frame"], confirm_enter_jit=lambda turns, frame: frame.top.value > 0
)


def register(turns):
    """The box stays virtual for as long as it can, and the list makes the collector run."""
    total = 0
    while turns:
        registering.jit_merge_point()
        box = Box(turns)
        queue.register_finalizer(box)
        total += len(litter(turns)) + box.value
        turns -= 1
    return total


@jit.dont_look_inside
def litter(turn):
    return [turn] * 20000


def referents_of(frame):
    return rgc.get_rpy_referents(rgc.cast_instance_to_gcref(frame))


def count_boxes(referents):
    return len([it for it in referents if rgc.try_cast_gcref_to_instance(Box, it) is not None])


@jit.dont_look_inside
def opaque_referents_of(frame):
    return referents_of(frame)


def walk(turns, frame):
    boxes = 0
    while turns:
        walking.jit_merge_point()
        frame.top = Box(turns)
        boxes += count_boxes(referents_of(frame))
        frame.top, frame.spare = None, Box(turns)
        boxes += count_boxes(opaque_referents_of(frame))
        frame.spare = None
        turns -= 1
    return boxes


@jit.dont_look_inside
def spin(turns, frame):
    while turns:
        inner.jit_merge_point(turns=turns, frame=frame)
        turns -= 1


def confirm(turns, frame):
    while turns:
        outer.jit_merge_point(turns=turns, frame=frame)
        frame.top = Box(turns)
        spin(5, frame)
        frame.top = None
        turns -= 1


def entry_point(argv):
    turns = 3000 * len(argv)
    confirm(turns, Frame())
    print("%d %d" % (register(turns), walk(turns, Frame())))
    return 0


def target(driver, args):
    return entry_point, None


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
