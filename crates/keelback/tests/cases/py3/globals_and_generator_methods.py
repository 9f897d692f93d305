"""`global` assigns, also as other modules see it, and generators of different methods meet."""
import sys

calls = 0
LAST = None


def count(label):
    global calls, LAST
    calls += 1
    LAST = label


def shadowed(calls):
    return [calls + n for n in range(2)]


class Leaf:
    def __init__(self, value):
        self.value = value

    def walk(self):
        count("leaf")
        yield self.value


class Pair:
    def __init__(self, left, right):
        self.left, self.right = left, right

    def walk(self):
        yield None
        yield from self.left.walk()
        yield from self.right.walk()


THIS = sys.modules[__name__]
count("import")


def main(argv):
    print(calls, LAST)
    print(list(Pair(Leaf(len(argv)), Pair(Leaf(2), Leaf(3))).walk()))
    print(calls, THIS.calls, LAST, shadowed(10), (lambda: calls)())
    return 0
