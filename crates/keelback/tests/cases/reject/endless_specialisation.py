"""Specialisation that branches, and a tuple type that doubles, each reach a limit."""
from rpython.rlib.objectmodel import specialize


@specialize.arg(0)
def climb(path, steps):
    if steps == 0:
        return len(path)
    return climb(path + "l", steps - 1) + climb(path + "r", steps - 1)  # error 1


@specialize.argtype(0)
def wrap(value, steps):
    if steps == 0:
        return 0
    return wrap((value, value), steps - 1)  # error 2


def main(argv):
    return climb("", len(argv)) + wrap(len(argv), len(argv))
