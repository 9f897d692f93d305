"""A visitor may lack a method, and may have one for `None`."""

# dialect: 3


class Node:
    pass


class Num(Node):
    def __init__(self, v):
        self.v = v


class Big(Num):
    pass


class Add(Node):
    def __init__(self, left, right):
        self.left = left
        self.right = right


class Odd(Node):
    pass


class V:
    def visit(self, node):
        m = getattr(self, "visit_" + type(node).__name__, self.generic)
        return m(node)

    def generic(self, node):
        return "<" + type(node).__name__ + ">"

    def visit_Num(self, n):
        return str(n.v)

    def visit_Add(self, n):
        return self.visit(n.left) + "+" + self.visit(n.right)


class W(V):
    def visit_Big(self, n):
        return "big"

    def visit_NoneType(self, n):
        return "nil"


class X:
    def visit(self, node):
        name = f"on_{node.__class__.__name__.lower()}"
        return getattr(self, name)(node)

    def on_num(self, n):
        return n.v

    def on_add(self, n):
        return self.visit(n.left) + self.visit(n.right)


def main(argv):
    ts = [Add(Num(1), Num(2)), Add(Big(2), Odd()), Add(Num(3), None), Num(4)]
    for t in ts:
        for v in [V(), W()]:
            print(v.visit(t))
        try:
            print(X().visit(t))
        except AttributeError:
            print("AE")
    for node in [Num(1), None, Big(2)]:
        print(type(node) is Big, type(node) == Num, type(node) is not Num, type(node) != Big)  # noqa: E721
        if type(node) is Num:
            print(node.v)
    return 0
