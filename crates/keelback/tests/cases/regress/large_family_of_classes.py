"""Calls share one term, which must follow a class or a type that is found late."""

# dialect: 3


class Node:
    def __init__(self, child):
        self.child = child


class Mute(Node):
    pass


class Leaf(Node):
    weight = 0

    def run(self, depth):
        return depth


class Twice(Node):
    weight = 1

    def run(self, depth):
        return self.child.run(depth) * 2


class Weigh(Node):
    weight = 2

    def run(self, depth):
        return self.child.run(depth) + self.child.weight


class Grow(Node):
    weight = 3

    def run(self, depth):
        self.child = Half(self.child)
        return self.child.run(depth)


class Half(Node):
    weight = 4

    def run(self, depth):
        return self.child.run(depth) / 2


class Guard(Node):
    weight = 5

    def run(self, depth):
        try:
            return self.child.run(depth) + self.child.weight
        except AttributeError:
            return -1


class Deep(Node):
    weight = 6

    def run(self, depth):
        return self.child.run(depth=depth + 1)


class Depth:
    def visit(self, node):
        return getattr(self, "visit_" + type(node).__name__, self.other)(node)

    def visit_NoneType(self, node):
        return 0

    def visit_Twice(self, node):
        return self.visit(node.child) + 10

    def other(self, node):
        return self.visit(node.child) + 1


def main(argv):
    kinds = [Leaf, Twice, Weigh, Grow, Guard, Deep]
    for outer in kinds:
        print([outer(inner(Leaf(None))).run(len(argv)) for inner in kinds])
    print(Guard(Mute(None)).run(1), Guard(Twice(Mute(None))).run(1), Guard(None).run(1))
    print([Depth().visit(kind(Twice(Leaf(None)))) for kind in kinds])
    return 0
