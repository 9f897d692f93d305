"""The variables of comprehensions, `:=` and imports, where another has the same name."""
import sys

count = 0
shared = 99


def bump():
    global count
    count += 1


def beside_a_closure():
    i = 10

    def read():
        return i

    print([i for i in range(3)], read(), i)


def beside_a_global():
    bump()
    print([count for count in range(3)], count)


def beside_a_captured_name(shared):
    return lambda: [shared for shared in range(2)] + [shared]


def left_by_an_exception():
    x = 7
    try:
        print([1 // x for x in [1, 0]])
    except ZeroDivisionError:
        print(x)


def assigned_by_a_generator():
    hit = -1
    print(any((hit := x) > 3 for x in [1, 5, 2]), hit)
    print([any((last := a) > b for a in range(5)) for b in range(2)], last)


def imported_late():
    def floor():
        return math.floor(2.5)

    import math

    print(floor())


class Stream:
    def list(self, items):
        print("first", next(items))


class Vector:
    def __init__(self, x):
        self.x = x

    def __add__(self, other):
        return Vector(self.x + other.x)

    def __radd__(self, other):
        return self


def noisy(x):
    print("made", x)
    return x


def main(argv):
    beside_a_closure()
    beside_a_global()
    print(beside_a_captured_name(len(argv))())
    left_by_an_exception()
    assigned_by_a_generator()
    imported_late()
    print([[x for x in range(x)] for x in range(3)], [f() for f in [lambda: i for i in range(2)]])
    Stream().list(noisy(x) for x in range(3))
    for step in range(1, 3):
        print(sum(i * step for i in range(4)), sum(Vector(i + step) for i in range(4)).x)


if __name__ == "__main__":
    main(sys.argv)
