"""An iterator that a loop wraps again and again has one type, and behaves as Python's at the edges."""
import sys
from collections import deque
from dataclasses import dataclass, field
from itertools import count, islice


@dataclass
class Tree:
    parent: "Tree | None" = None
    children: "list[Tree]" = field(default_factory=list)


def primes():
    candidates = count(2)
    while True:
        prime = next(candidates)
        yield prime
        candidates = filter(lambda number, prime=prime: number % prime, candidates)


def runs_dry(items):
    yield next(items)


def main(argv):
    one = len(argv)
    print(list(islice(primes(), 6 * one)))
    backwards = reversed(range(3 * one))
    print(next(backwards), list(backwards), list(backwards))
    queue = deque([one])
    for action in [lambda: list(runs_dry(iter(argv[one:]))), lambda: [str(queue.append(it)) for it in queue]]:
        try:
            action()
        except RuntimeError as error:
            print(error)
    root = Tree()
    root.children.append(Tree(root))
    print(root, root.children, root in root.children[:0] + [root])
    try:
        print({root})
    except TypeError as error:
        print(error)


if __name__ == "__main__":
    main(sys.argv)
