"""The longest pause of the collector, as the program feels it. Either toolchain can build it.

    pauses trees|chain MEBIBYTES

It fills the heap, and then makes three times as much again that lives for a while, so that whole
collections of the old space run. Each turn of that allocates 32 KiB, and the longest is reported by
the clock and by CPU time.
"""

import time

NODES = 1024  # Of 32 bytes each, in one turn.


class Node(object):
    def __init__(self, left, right, value):
        self.left = left
        self.right = right
        self.value = value


def tree(depth):
    if depth == 0:
        return Node(None, None, 0)
    return Node(tree(depth - 1), tree(depth - 1), depth)


class Trees(object):
    """Objects that lie beside those that they refer to."""

    def __init__(self, turns):
        self.roots = [None] * turns
        self.garbage = [None] * 1024
        self.seed = 1

    def random(self, limit):
        self.seed = (self.seed * 1103515245 + 12345) & 0x7FFFFFFF
        return (self.seed >> 8) % limit

    def turn(self, number):
        count = len(self.roots)
        self.roots[number if number < count else self.random(count)] = tree(9)

    def checksum(self):
        root = self.roots[0]
        return root.value + root.left.value + root.right.value


class Chain(Trees):
    """The worst case for marking: one list, in which each link leads to a distant object."""

    def turn(self, number):
        count = len(self.roots)
        if number >= count:
            self.garbage[number % len(self.garbage)] = tree(9)
            return
        last = self.roots[number] = Node(None, None, number)
        if number > 0:
            before = self.roots[self.random(number)]
            last.left, before.left = before.left, last
        # Each goes in behind an older node.
        for _ in range(NODES - 1):
            before = self.roots[self.random(number + 1)]
            before.left = Node(before.left, None, number)

    def checksum(self):
        return self.roots[0].left.value + self.garbage[0].right.value


def main(argv):
    turns = int(argv[2]) * 32
    heap = Chain(turns) if argv[1] == "chain" else Trees(turns)
    longest = longest_cpu = 0.0
    first_cpu = time.clock()
    for number in range(turns):
        heap.turn(number)
    for number in range(turns, 4 * turns):
        start, start_cpu = time.time(), time.clock()
        heap.turn(number)
        longest_cpu = max(longest_cpu, time.clock() - start_cpu)
        longest = max(longest, time.time() - start)
    print("longest pause: %f ms, %f ms of CPU time" % (longest * 1000, longest_cpu * 1000))
    print("in all: %f s of CPU time, checksum %d" % (time.clock() - first_cpu, heap.checksum()))
    return 0


def target(driver, args):
    return main
