"""A list or dict that nothing changes is a constant. One that changes is read at run time."""

from rpython.rlib.objectmodel import specialize
from rpython.rlib.unroll import unrolling_iterable
from rpython.rtyper.lltypesystem import lltype, rffi


class Point(object):
    def __init__(self, *values):
        for at, (name, _) in FIELDS:
            setattr(self, name, values[at])


FIELDS = unrolling_iterable(enumerate([["x", int], ["label", None]]))
SETTINGS = {"type": rffi.CStruct("pair", ("left", rffi.LONG)), "name": "pair", "class": Point}
DISABLED = []
COUNTS = [0]
SEEN = {"a": 1}
EMPTIED = {"a": 1}
PENDING = []
ALIASED = [1]
LOOKED_UP = {"one": 1, "two": 2}
look_up = LOOKED_UP.get


@specialize.arg(0)
def repeated(count, text):
    return text * count


def bump(items):
    items[0] += 1


def main(argv):
    pair = lltype.malloc(SETTINGS["type"], flavor="raw", zero=True)
    print SETTINGS["name"], pair.c_left, SETTINGS["class"](3, "p").label
    lltype.free(pair, flavor="raw")
    if DISABLED or len(DISABLED) > 0 or "debug" in SETTINGS:
        print not_defined  # noqa: F821
    print repeated(LOOKED_UP["two"], "ab"), look_up(argv[0], -1), look_up("one", -1)
    for turn in range(2):
        print COUNTS[0], int("b" in SEEN), SEEN["a"], len(EMPTIED), int(bool(PENDING)), ALIASED[0]
        COUNTS[0] += 1
        SEEN["a"] = SEEN["b"] = 5
        EMPTIED.clear()
        PENDING.append(turn)
        bump(ALIASED)
    return 0
