"""A C function that returns nothing calls back into a loop that has a JIT."""
import sys

from rpython.rlib import jit
from rpython.rtyper.lltypesystem import lltype, rffi

driver = jit.JitDriver(greens=[], reds="auto")
COMPARISON = rffi.CCallback([rffi.LONGP, rffi.LONGP], rffi.INT)
qsort = rffi.llexternal("qsort", [rffi.LONGP, rffi.SIZE_T, rffi.SIZE_T, COMPARISON], lltype.Void)


def steps(number):
    count = 0
    while number != 1:
        driver.jit_merge_point()
        number = 3 * number + 1 if number % 2 else number // 2
        count += 1
    return count


def compare(left, right):
    return rffi.cast(rffi.INT, steps(left[0]) - steps(right[0]))


def entry_point(argv):
    numbers = lltype.malloc(rffi.LONGP.TO, 100, flavor="raw")
    for index in range(100):
        numbers[index] = index + 1
    qsort(numbers, 100, 8, compare)
    print("%d" % numbers[99])
    lltype.free(numbers, flavor="raw")
    return 0


def target(driver, args):
    return entry_point, None


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
