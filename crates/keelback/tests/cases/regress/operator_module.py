"""The functions of `operator` work as values, and inside `ovfcheck`."""
import operator

from rpython.rlib.rarithmetic import ovfcheck


def checked(function):
    def apply(a, b):
        try:
            return ovfcheck(function(a, b))
        except OverflowError:
            return -1

    return apply


CHECKED = [checked(operator.add), checked(operator.mul)]


def main(argv):
    one = len(argv)
    print(" ".join([str(apply(1 << 62, one + 1)) for apply in CHECKED]))
    print(" ".join([str(function(7, one + 1)) for function in [operator.sub, operator.xor, operator.mod]]))
    print("%d %s" % (operator.lt(one, 2), operator.add("a" * one, "b")))
    return 0
