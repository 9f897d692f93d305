"""Dicts with every kind of key, under a long series of changes."""

import sys
from collections import OrderedDict

from rpython.rlib import objectmodel
from rpython.rlib.objectmodel import r_dict


class Thing(object):
    def __init__(self, number):
        self.number = number


class Other(Thing):
    pass


def double(n):
    return 2 * n


def negate(n):
    return -n


THINGS = [Thing(number) for number in range(40)]
BY_THING = dict((thing, thing.number) for thing in THINGS)
BY_CLASS = {Thing: "thing", Other: "other"}
BY_FUNCTION = {double: "double", negate: "negate"}
BY_WORD = OrderedDict([("a", 1), ("bb", 2), ("ccc", 3)])
BY_PAIR = {(1, "x"): 1.5, (2, "yy"): 2.5}
BY_PARITY = r_dict(lambda a, b: a % 2 == b % 2, lambda a: a % 2)
BY_PARITY[7] = "odd"
EMPTY = {}


def churn(one):
    table = OrderedDict()
    seed = one
    checksum = 0
    for turn in range(60000):
        seed = seed * 48271 % 2147483647
        key = (seed % (50 if turn // 10000 % 2 else 3000) - 20) << (turn // 20000 * 20)
        action = seed // 7 % 9
        if action < 3:
            table[key] = turn
        elif action == 3:
            checksum += table.setdefault(key, turn)
        elif action == 4:
            checksum += table.pop(key, -1)
        elif action == 5 and key in table:
            del table[key]
        elif action == 6 and table:
            checksum += table.popitem(turn % 2 == 0)[1]
        else:
            checksum += table.get(key, 3)
        if turn % 10000 == 0:
            for other, value in table.items():
                checksum = (checksum * 31 + other % 1000 + value) % 1000003
            print("%d %d" % (len(table), checksum))


def prebuilt(one):
    print(sum([BY_THING[thing] for thing in THINGS]) + int(Thing(one) in BY_THING))
    print(BY_CLASS[type(Other(one))] + " " + BY_FUNCTION[double if one > 1 else negate])
    print("%s %d" % (" ".join(list(BY_WORD.keys())), BY_WORD.popitem()[1]))
    BY_WORD["d"] = 4
    del BY_WORD["a"]
    print("%s %s" % (" ".join([key for key in BY_WORD]), list(BY_WORD.values())))
    print("%f %d" % (BY_PAIR[one + 1, "y" * 2], (one, "yy") in BY_PAIR))
    print("%s %d" % (BY_PARITY[one], one + 1 in BY_PARITY))
    print("%d %d" % (len(EMPTY), one in EMPTY))


def keys(one):
    reals = {0.0: "zero", 1.5: "more"}
    print(reals[-0.0 * one] + " " + reals.get(2.5, "none"))
    letters = {}
    for letter in "mississippi" * one:
        letters[letter] = letters.get(letter, 0) + 1
    print(" ".join(["%s%d" % (letter, letters[letter]) for letter in sorted(letters)]))
    maybe = {None: 0, "word" * one: 1}
    print("%d %d" % (maybe[None], maybe["word"]))
    try:
        print(maybe["absent"])
    except KeyError:
        print("absent")


def whole_dicts(one):
    first = OrderedDict()
    for number in range(5):
        first[number] = number * one
    second = first.copy()
    print("%d" % (first == second))
    second[9] = 9
    objectmodel.move_to_end(second, 1)
    objectmodel.move_to_end(second, 3, False)
    print("%s %d" % (list(second.items()), first == second))
    print(list(objectmodel.reversed_dict(second)))
    first.clear()
    objectmodel.prepare_dict_update(first, 100)
    first.update(second)
    print("%s %d" % (list(first.keys()), bool(first)))
    numbers = set([one, 2, 3])
    numbers.add(4)
    numbers.discard(2)
    others = set([3, 9])
    print(
        "%s %s %s" % (sorted(numbers | others), sorted(numbers & others), sorted(numbers ^ others))
    )


def entry_point(argv):
    one = len(argv)
    churn(one)
    prebuilt(one)
    keys(one)
    whole_dicts(one)
    return 0


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
