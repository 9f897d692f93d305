"""Sorting is stable on every shape of input, and a comparison that raises loses no item."""

import sys

from rpython.rlib.listsort import make_timsort_class


class Stop(Exception):
    pass


class ByKey(make_timsort_class()):
    patience = -1

    def lt(self, left, right):
        self.patience -= 1
        if self.patience == 0:
            raise Stop
        return left[0] < right[0]


def shaped(shape, count):
    pairs = []
    seed = count + 1
    for at in range(count):
        seed = seed * 48271 % 2147483647
        keys = [seed % 7, seed, at // 3, -at // 3, at % 100, at + (seed % 50 == 0) * 900]
        pairs.append((keys[shape], at))
    return pairs


def entry_point(argv):
    for shape in range(6):
        misplaced = 0
        for count in [0, 1, 2, 23, 24, 25, 49, 1000, 5003 * len(argv)]:
            pairs = shaped(shape, count)
            ByKey(pairs).sort()
            misplaced += len([at for at in range(1, count) if not pairs[at - 1] < pairs[at]])
        print("%d %s" % (misplaced, sorted(shaped(shape, 99))[50]))
    pairs = shaped(1, 500)
    sorter = ByKey(pairs)
    sorter.patience = 3000
    try:
        sorter.sort()
    except Stop:
        print("%d" % (sorted([at for _, at in pairs]) == list(range(500))))
    return 0


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
