"""The result of `abs` is not negative, so it may share a variable with an `r_uint`."""
from rpython.rlib.rarithmetic import intmask, r_uint


def halved(number):
    return intmask(number >> 1)


def main(argv):
    print("%d %d" % (halved(abs(len(argv) - 9)), halved(r_uint(6))))
    return 0
