"""An int is never a float, even in one variable."""

# dialect: 3


def num(n):
    return n if n > 0 else 1.0


def opt(n):
    return None if n == 2 else num(n)


def main(argv):
    one = len(argv)
    nan = float("nan")
    zero = one - 1.0
    f = 1.0
    print(
        num(1) is num(0),
        num(1) is num(1),
        num(1) is one,
        one is num(1),
        one is num(0),
        f is num(1),
        nan is nan,
        zero is -zero,
    )
    for a in range(3):
        print([opt(a) is opt(b) for b in range(3)])
    return 0
