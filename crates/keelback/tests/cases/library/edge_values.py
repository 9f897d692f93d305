"""Methods and functions at the edges of what they accept. The host says what is right."""
# dialect: 3
import io
import itertools
import math
import os
import sys
from collections import OrderedDict, deque
from typing import Callable

INFINITY = float("inf")
LEAST = -(2**63)


def show(compute: Callable, values: object):
    for value in values:
        try:
            print(ascii(compute(value)))
        except (ValueError, OverflowError, TypeError, OSError) as error:
            print(type(error).__name__)


class Price:
    def __floor__(self):
        return 7


def numbers():
    show(lambda n: n / 10, [2**53 + 1, LEAST])
    show(lambda n: round(n, -19), [0, 5 * 10**18])
    show(lambda n: (0).to_bytes(n, "big"), [-1, 1])
    show(lambda x: x.as_integer_ratio(), [INFINITY, INFINITY - INFINITY, 0.75])
    show(lambda x: math.fsum([x, 1.7e308, -INFINITY * (x > 1.0)]), [1.7e308, INFINITY, 0.5])
    show(lambda n: (math.gcd(n, LEAST), math.perm(2**63 - 1, n)), [1])
    show(lambda text: int(text), ["\x1c1", "\x851"])
    show(lambda n: format(n, "c"), [-1, 65, 0x110000])
    show(lambda n: "%c" % n, [-1, 65])
    show(lambda text: "%c" % text, ["", "a", "ab"])
    print(math.floor(Price()))


def strings():
    words = ["A \xaa", "\u2102", "\u01c4a", "a\xb7", "\u4e00", "\uab70", "A\u2027\u03a3", ""]
    show(lambda s: (s.istitle(), s.isidentifier(), s.isnumeric(), s.casefold(), s.lower()), words)
    show(lambda s: (b"%r" % s, s.startswith(tuple(words[:2]))), words)
    show(lambda s: bytes.fromhex(s), ["\xa00a", " 0a"])
    show(lambda s: b"ab".hex(s), ["", ":"])
    show(lambda table: b"ab".translate(table), [b"", bytes(range(256))[::-1]])
    show(lambda s: s.format(1), ["{}{0}", "{0}{}", "{0}{0}"])
    array = alias = bytearray(b"'")
    array *= 2
    print(alias, bytearray(b"x" * 255 + b"ab").find(b"ab", 1), int(bytearray(b"7").strip(alias)))


class Length:
    def __init__(self, metres):
        self.metres = metres

    def __add__(self, other):
        return Length(self.metres + other.metres)

    def __radd__(self, number):
        return Length(self.metres + number)


def reductions(one):
    nothing = []
    print(sum(x for x in nothing), sum(n > 0 for n in [one]), sum(Length(n) for n in [1, 2]).metres)
    show(lambda count: sum(0.1 for _ in range(count)), [0, 10])
    show(lambda text: (min(c for c in text), max((len(w), w) for w in text.split())), ["", "b a"])


def noted(log, value):
    log.append(value)
    return value


def order_of_effects():
    log = [0]
    values = (noted(log, n) for n in [1, 3, 2])
    print(max(values, key=lambda n: noted(log, -n)), log)
    pairs = itertools.product(log, log[:1])
    log.clear()
    print(list(pairs), set().union(*[[8, 0, -1, 16, -2] for _ in range(2)]))
    table = OrderedDict.fromkeys([1, 2], 0)
    print(table.values() == table.values(), table.items() == {1: 0, 2: 0}.items())


def containers(one):
    items = [1, 2, 3]
    items[1:2:one] = [7, 8]
    del items[:: LEAST * one]
    print(items, tuple(items).index(7, one), deque([1, 2, 1]).index(1, one))
    print(range(10**15 * one) == range(10**15), {range(one): 1}[range(0, 1, 5)])
    show(lambda n: list(itertools.islice(items, 0, 2, n)), [0, 1])
    show(lambda n: list(itertools.permutations(items, n)), [-1, 1])
    show(lambda n: list(itertools.product(items, repeat=n)), [-1, 0])
    rest = iter(items)
    print(list(itertools.islice(rest, 2, 0)), list(rest), StopIteration(one).value)
    table = OrderedDict(a=1)
    table.update({"b": 2}, c=3)
    print(("b", 2) in table.items(), ("b", 3) in table.items())
    for turn in range(40):
        table[str(turn % 13)] = turn
        table.move_to_end(list(table)[turn * 7 % len(table)], last=False)
        if turn % 3 == 0:
            print(table.popitem(last=turn % 2 == 0), list(reversed(table))[-2:])
    print(list(table.items()))


def files(one):
    text, data = io.StringIO("abc"), io.BytesIO(b"a\nb")
    print(text.read(1), text.read(3), text.seek(5), text.write(""), text.read(), text.tell())
    print(text.write("x"), ascii(text.getvalue()), data.readline(1), data.readline(), data.read())
    show(lambda whence: (data.seek(-1, whence), text.seek(1, whence)), [0, 1])
    for output in [sys.stdout, text]:
        print("either", file=output, flush=True)
    text.close()
    show(lambda size: text.read(size), [one])
    with open("wide.txt", "w", encoding="utf-16") as file:
        file.write("ab\n")
        file.write("c")
    with open("wide.txt", encoding="utf-16") as file:
        print(ascii([file.read(1), file.read(4), file.readline()]))
    with open("wide.txt", "wb") as raw:
        raw.write(b"a\rb\r\nc\n")
    show(lambda ending: open("wide.txt", newline=ending).readlines(), ["", "\n", "\r", "\r\n"])
    show(lambda ending: open("wide.txt", "rr", newline=ending).read(), [""])
    show(lambda path: (os.path.exists(path), os.stat(path).st_size), ["wide.txt", "a\0"])
    os.remove("wide.txt")


def main(argv):
    numbers()
    strings()
    reductions(len(argv))
    order_of_effects()
    containers(len(argv))
    files(len(argv))
    return 0


if __name__ == "__main__":
    main(sys.argv)
