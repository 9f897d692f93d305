"""A right operand of a subclass is asked before the left one."""

# dialect: 3


class A:
    def __init__(self, v):
        self.v = v

    def __add__(self, o):
        return "A.add"

    def __radd__(self, o):
        return "A.radd"

    def __eq__(self, o):
        return o is not None and self.v == o.v

    def __lt__(self, o):
        return "A.lt"

    def __gt__(self, o):
        return "A.gt"


class B(A):
    def __radd__(self, o):
        return "B.radd"

    def __eq__(self, o):
        return isinstance(o, B) and self.v == o.v

    def __gt__(self, o):
        return "B.gt"


class C(B):
    pass


class D(A):
    def __eq__(self, o):
        if not isinstance(o, D):
            return NotImplemented
        return True


def main(argv):
    xs = [A(1), B(1), C(1)]
    for x in xs:
        for y in xs:
            z = x + y
            print(z, x == y, x != y, x < y, x in [y], [x] == [y])
    print(A(1) + B(1), A(1) == D(1), A(1) == C(1), A(1) != C(1))
    for x in [A(1), None, B(1)]:
        for y in [A(1), None, B(1)]:
            print(x == y, x != y)
    return 0
