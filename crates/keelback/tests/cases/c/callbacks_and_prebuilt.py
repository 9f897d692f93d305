"""C calls back into code that allocates, and memory made at import reaches the executable."""
from __future__ import print_function

from rpython.rlib.rarithmetic import intmask
from rpython.rtyper.annlowlevel import llhelper
from rpython.rtyper.lltypesystem import lltype, rffi

COMPARE = rffi.CCallback([rffi.VOIDP, rffi.VOIDP], rffi.INT)
SCALE = rffi.CCallback([rffi.DOUBLE, rffi.SHORT], rffi.DOUBLE)
ENTRY = lltype.Struct("entry", ("name", rffi.CCHARP), ("scale", SCALE))
qsort = rffi.llexternal("qsort", [rffi.VOIDP, rffi.SIZE_T, rffi.SIZE_T, COMPARE], lltype.Void)


class Log(object):
    def __init__(self):
        self.lines = []
        self.count = 0
        self.numbers = lltype.malloc(rffi.INTP.TO, 40, flavor="raw", immortal=True)
        for at in range(40):
            self.numbers[at] = rffi.cast(rffi.INT, at * 17 % 40 - 20)


log = Log()


def descending(left, right):
    a, b = intmask(rffi.cast(rffi.INTP, left)[0]), intmask(rffi.cast(rffi.INTP, right)[0])
    log.lines.append("%d %d" % (a, b) + "." * 5000)
    log.count += 1
    return rffi.cast(rffi.INT, b - a)


def times(x, factor):
    return x * intmask(factor)


def failing(x, factor):
    if x > 0:
        raise ValueError
    return x


TABLE = lltype.malloc(rffi.CArray(ENTRY), 2, flavor="raw", immortal=True)
for _at, _function in enumerate([times, failing]):
    TABLE[_at].name = rffi.str2charp(_function.__name__, track_allocation=False)
    TABLE[_at].scale = llhelper(SCALE, _function)


def main(argv):
    young = [str(number) for number in range(len(argv) + 2)]
    log.count = 0
    qsort(rffi.cast(rffi.VOIDP, log.numbers), 40, 4, descending)
    print("%s %d" % ("".join(young), log.count == len(log.lines) and log.count >= 39))
    print(" ".join([str(intmask(log.numbers[at])) for at in range(0, 40, 8)]))
    for at in range(2):
        print("%s %f" % (rffi.charp2str(TABLE[at].name), TABLE[at].scale(1.5, rffi.cast(rffi.SHORT, -3))))
    return 0
