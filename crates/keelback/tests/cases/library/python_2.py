"""Iterators over dicts, byte arrays and rounding, as Python 2 has them."""
# dialect: 2

import math
import sys
from collections import OrderedDict


def entry_point(argv):
    one = len(argv)
    table = OrderedDict()
    for number in xrange(6):  # noqa: F821
        table[number] = number * number * one
    del table[0]
    del table[3]
    items = table.iteritems()
    print("%s %s" % (items.next(), next(items)))
    print([pair for pair in items])
    print(table.keys() + table.values() + [value for value in table.itervalues()])
    print(range(one, 4) + zip([one], [2])[0][1] * [0])
    array = bytearray("abc" * one)
    array[one] = 66
    print("%s %d %d" % (str(array + "d"), array[-1], len(array[1:])))
    print("%f %f %s" % (round(2.5 * one), round(-0.125 * one, 2), oct(8 * one)))
    text = ("\xed\xa0\x80 \xc3\xa9" * one).decode("utf8")
    print("%d %d %d" % (len(text), ord(text[0]), len(text.encode("ascii", "replace"))))
    try:
        math.log1p(-1.0 * one)
    except OverflowError:
        print("the pole of log1p")
    if one > 1:
        print("%d" % (one, "a spare value"))  # noqa: F507
    return 0


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
