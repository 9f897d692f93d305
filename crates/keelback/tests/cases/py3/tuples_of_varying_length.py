"""Tuples whose length is known only at run time, and `*` and `**` in calls."""
import sys
from dataclasses import dataclass
from functools import partial, wraps

EDGES: dict[str, tuple[str, ...]] = {"a": ("b", "c"), "b": ("c",), "c": ()}


@dataclass(frozen=True)
class Term:
    name: str
    args: tuple["Term", ...] = ()


def paths(node: str, seen: tuple[str, ...] = ()) -> list[tuple[str, ...]]:
    seen += (node,)
    return [path for step in EDGES[node] for path in paths(step, seen)] or [seen]


def total(*numbers: int) -> int:
    return sum(numbers)


def volume(width, height, depth):
    return width * height * depth


def logged(function):
    @wraps(function)
    def wrapper(*args, **kwargs):
        print("calling", function.__name__, args)
        return function(*args, **kwargs)

    return wrapper


@logged
def greet(name: str, *, punctuation: str = ".") -> str:
    return "hello " + name + punctuation


def tags(**attributes: str) -> str:
    return " ".join(f"{key}={value}" for key, value in attributes.items())


HEX = partial(int, base=16)


def main(argv):
    one = len(argv)
    numbers = [3, one, 2]
    frozen = tuple(numbers)
    print(frozen, frozen[1:], frozen[::-1], frozen + (9,), (0,) + frozen, frozen * 2, (one,) * 3, tuple("a" * one))
    print(frozen == (3, 1, 2), (3, 1) < frozen, 2 in frozen, frozen.index(2), frozen.count(7), hash(frozen) == hash((3, 1, 2)))
    seen = {frozen: "x", tuple(sorted(numbers)): "y"}
    print(seen[(1, 2, 3)], (1, 2) in seen, seen, isinstance(frozen, tuple), isinstance(frozen, list))
    first, *rest = frozen
    print(first, rest, (*numbers, 4), (one, "b")[::-1], (1, 2, 3)[one:], paths("a" * one))
    tree = Term("f", (Term("x"), Term("g", (Term("y" * one),))))
    print(tree, tree == Term("f", tuple(tree.args)), len({tree, Term("x"), tree.args[0]}))
    print(total(*numbers), total(1, 2), total(5, *numbers, 6), volume(*numbers), volume(2, *map(int, "45" * one)))
    print(*numbers)
    print("items:", *numbers, "end", sep=", ")
    print(*numbers[:0], "alone")
    print(max(*numbers), list(zip(*[numbers, [4, 5, 6]])))
    names, ages = zip(*[("ann", 3 * one), ("bo", 4)])
    print(names, ages, greet("ann"), greet("bo", punctuation="!"), tags(a="1", b="2"), tags())
    print(HEX("ff" * one), partial(volume, 2, 3)(one), dict(a=one, b=2), {**seen, (7,): "z"})
    for text in ["a", "a b c"]:
        try:
            left, right = text.split()
        except ValueError as error:
            print(error)


if __name__ == "__main__":
    main(sys.argv)
