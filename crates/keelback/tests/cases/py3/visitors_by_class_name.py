"""Methods chosen by the name of a node's class, and a table of unlike callables. This needs Python 3.10."""

import sys
from functools import lru_cache, partial
from dataclasses import dataclass


class Node:
    pass


@dataclass
class Num(Node):
    value: int


@dataclass
class Name(Node):
    value: str


@dataclass
class Neg(Node):
    operand: Node | None


class Visitor:
    def visit(self, node):
        if node is None:
            return self.nothing()
        method_name = "visit_" + type(node).__name__
        return getattr(self, method_name, self.generic_visit)(node)

    def generic_visit(self, node):
        raise ValueError(f"No visit_{type(node).__name__}")


class Show(Visitor):
    def nothing(self):
        return "_"

    def visit_Num(self, n):
        return str(n.value)

    def visit_Name(self, n):
        return n.value

    def visit_Neg(self, n):
        return "-" + self.visit(n.operand)


class Eval(Visitor):
    def nothing(self):
        return 0

    def visit_Num(self, n):
        return n.value

    def visit_Neg(self, n):
        return -self.visit(n.operand)


def main(argv):
    for t in [Neg(Num(2)), Neg(None), Neg(Name("x"))]:
        print(Show().visit(t))
        try:
            print(Eval().visit(t))
        except ValueError as e:
            print(e)
    for function in [twice, partial(max, 2), abs, lambda n: n + len(argv)]:
        print(function(-3))


@lru_cache(None)
def twice(n):
    return 2 * n


if __name__ == "__main__":
    main(sys.argv)
