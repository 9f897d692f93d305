"""Generator expressions are lazy, `yield from` delegates, and stars unpack."""


def naturals():
    n = 0
    while True:
        yield n
        n += 1


class Tree:
    def __init__(self, left, value, right):
        self.left, self.value, self.right = left, value, right

    def __iter__(self):
        if self.left is not None:
            yield from self.left
        yield self.value
        if self.right is not None:
            yield from self.right


def noisy(value):
    print("testing", value)
    return value > 1


def main(argv):
    one = len(argv)
    squares = (n * n + one for n in naturals() if n % 2)
    print(next(squares), next(squares), next(squares))
    print(any(noisy(n) for n in range(10)), all(n < 3 for n in naturals()))
    print(sum(x * y for x in range(4) for y in range(x) if y != one), max(len(w) for w in ["a", "bcd"]))
    print(list(Tree(Tree(None, 1, None), 2, Tree(Tree(None, 3, None), 4, None))))
    first, *middle, last = [n * one for n in range(5)]
    *front, back = (1, 2, one)
    head, *nothing = [one]
    print(first, middle, last, front, back, head, nothing)
    a, b = map(int, "3 4".split())
    print(a + b, [*middle, 9, *range(2)], (*(one, "x"), 2.5), sorted({*middle, 2}))
    try:
        a, b = middle
    except ValueError:
        print("too many")
    print({key: len(key) for key in ["x", "yy"]}, [(i, j) for i in range(2) for j in range(i + one)])
    if (size := len(middle)) > 2:
        print("{1}-{0} {name!r:>{width}}".format(size, "b", name="n", width=5 * one))
    return 0
