"""Reading an attribute that the object's class lacks stops the program."""


class Shape(object):
    pass


class Square(Shape):
    def __init__(self, side):
        self.side = side


class Dot(Shape):
    pass


def main(argv):
    for shape in [Square(len(argv) + 3), Dot()]:
        print(shape.side)  # stops: AttributeError
    return 0
