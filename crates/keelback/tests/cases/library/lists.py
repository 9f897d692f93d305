"""Every operation on lists, at and past their ends."""

import sys

BOUNDS = [-9, -3, -1, 0, 1, 3, 5, 9]
PRIMES = [2, 3, 5]


def slices(one):
    base = [one, 2, 3, 4, 5]
    for start in BOUNDS:
        row = [str(base[start:]), str(base[:start])]
        for stop in BOUNDS:
            cut = base[:]
            del cut[start:stop]
            row.append("%s%s" % (len(base[start:stop]), cut))
        print(" ".join(row).replace(", ", ""))
    for step in [-3, -1, 1, 2]:
        row = [str(base[::step])]
        for start in BOUNDS:
            cut = base[:]
            del cut[start::step]
            row.append("%s%s%s" % (base[start::step], base[:start:step], cut))
        print(" ".join(row).replace(", ", ""))
    base[1:3] = [7, 8]
    base[::2] = [0, 0, 0]
    base[::-1] = base
    print(base)


def changes(one):
    for at in BOUNDS:
        items = [one, 2, 3]
        items.insert(at, 0)
        try:
            print("%d %s" % (items.pop(at), items))
        except IndexError:
            print("no item %d in %s" % (at, items))
    items = [one]
    items.extend(items)
    items += [2, 3]
    items.extend((4, 5))
    items *= 2
    items.reverse()
    items.remove(4)
    del items[-2]
    print("%s %d %d" % (items, items.index(3), items.count(one)))
    try:
        items.remove(99)
    except ValueError:
        print("not there")
    items *= 0
    try:
        items.pop()
    except IndexError:
        print("empty %s" % items)
    for i in range(200000):
        items.append(i)
    del items[3:-3]
    print(items)
    PRIMES.append(6 + one)
    print(PRIMES)


def other_items(one):
    words = ["a", "bc" * one]
    words += "de"
    words.extend("f")
    letters = list("hello" * one)
    letters.reverse()
    letters += " there"
    print("|".join(words + ["g"]) + " " + "".join(letters))
    print("%d %d" % ("bc" in words, "x" in words))
    reals = [0.5] * 2 + [-0.0] * one
    print(" ".join(["%f" % real for real in reals]))
    grid = [[0] * 2 for _ in range(2)]
    grid[one][0] = 5
    print("%s %s %s" % (grid, [one, 2] * 3, 2 * [one] + [3] * -one))
    maybe = [None] * 3
    maybe[one] = "set" * one
    print(" ".join([word or "-" for word in maybe]))
    pairs = [(one, 2), (3, 4)]
    print("%s %d %d" % (pairs, (3, 4) in pairs, pairs.index((3, 4))))


def comparisons(one):
    lists = [[], [one], [one, 2], [2]]
    for left in lists:
        print(" ".join(["%d%d%d%d" % (left == r, left != r, left < r, left >= r) for r in lists]))
    tuples = [(one, "a"), (one, "bb"), (2, "a")]
    for left in tuples:
        print(" ".join(["%d%d%d%d" % (left == r, left != r, left <= r, left > r) for r in tuples]))
    print("%d %d %d" % (one in (3, 1), one in (), (4, 5, 6)[one]))


def builtins(one):
    items = [3, -one, 4, one, -5]
    print("%d %d %d %d" % (min(items), max(items), sum(items), max(one, 7, 2)))
    print("%d %d" % (any([n > 3 for n in items]), all([n > 3 for n in items])))
    print("%s %s" % (sorted(items), sorted(items, key=abs, reverse=True)))
    print("%s %s" % (list(reversed(items)), list(zip(items, [one, 2]))))
    print("%s %s" % (list(enumerate(items)), list(zip(items, items, (7, 8)))))
    print("%s %s" % (list(range(one, 12, 5)), list(reversed(range(9, one, -3)))))
    iterator = iter(items)
    print("%d %d %s %d" % (next(iterator), next(iterator), list(iterator), next(iterator, 42)))


def entry_point(argv):
    one = len(argv)
    slices(one)
    changes(one)
    other_items(one)
    comparisons(one)
    builtins(one)
    return 0


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
