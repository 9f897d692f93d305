"""Finalizer queues, and walking the heap."""

import sys

from rpython.rlib import rgc
from rpython.rlib.objectmodel import keepalive_until_here


class Thing(object):
    def __init__(self, number, other):
        self.number = number
        self.other = other


class Special(Thing):
    pass


class Queue(rgc.FinalizerQueue):
    Class = Thing

    def finalizer_trigger(self):
        thing = self.next_dead()
        while thing is not None:
            DEAD.append(thing.number)
            thing = self.next_dead()


QUEUE = Queue()
DEAD = []
KEPT = []


def register(count):
    for number in range(count):
        thing = Thing(number, None)
        QUEUE.register_finalizer(thing)
        if number % 2:
            KEPT.append(thing)


def special(gcref):
    return rgc.try_cast_gcref_to_instance(Special, gcref)


def entry_point(argv):
    register(6 * len(argv))
    rgc.collect()
    print(sorted(DEAD))
    del KEPT[1:]
    rgc.collect()
    rgc.collect()
    print(sorted(DEAD))

    KEPT.append(Thing(10, Special(11, Special(12, None))))
    print(sorted([thing.number for thing in rgc.do_get_objects(special)]))
    gcref = rgc.cast_instance_to_gcref(KEPT[-1])
    rgc.toggle_gcflag_extra(gcref)
    print("%d %d" % (rgc.get_gcflag_extra(gcref), special(gcref) is None))
    rgc.clear_gcflag_extra([gcref])
    rgc.assert_no_more_gcflags()
    print("%d" % (rgc.get_stats(rgc.TOTAL_GC_TIME) >= 0))
    keepalive_until_here(KEPT)
    return 0


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
