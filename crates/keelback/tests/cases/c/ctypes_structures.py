"""`ctypes` values behave as they do under CPython."""
# dialect: 3
import ctypes
from ctypes import POINTER, Structure, Union, addressof, byref, c_char, c_char_p, c_double, c_float, c_int, c_ubyte, c_uint, c_void_p, cast, pointer, sizeof

from rpython.rlib import rgc


class Point(Structure):
    _fields_ = [("x", c_int), ("y", c_double)]

    def norm(self) -> float:
        return self.x * self.x + self.y * self.y


class Pixel(Point):
    _fields_ = [("colour", c_ubyte)]


class Shape(Structure):
    _fields_ = [("name", c_char * 6), ("origin", Point), ("corners", Point * 2), ("weights", c_float * 3), ("label", c_char_p)]


class Node(Structure):
    def __init__(self, value: int) -> None:
        super().__init__(value * 2)


Node._fields_ = [("value", c_int), ("next", POINTER(Node))]


class Flags(Structure):
    _fields_ = [("low", c_uint, 3), ("middle", c_int, 5)]


class Either(Union):
    _fields_ = [("whole", c_uint), ("parts", c_ubyte * 4)]


PREBUILT = Shape(b"home", Point(7, 0.5), label=b"kept")
FIRST = Node(5)
FIRST.next = pointer(Node(6))


def chain(count: int) -> Node:
    head = Node(0)
    for value in range(1, count):
        node = Node(value)
        node.next = pointer(head)
        head = node
    return head


def main(argv):
    point = Point(3, y=4)
    print(point.x, point.y, point.norm(), sizeof(Point), sizeof(PREBUILT), isinstance(point, Point))
    shape = Shape(origin=point)
    shape.name = b"square"
    shape.corners[1].x = 2**32 + 9
    shape.corners[0] = (1, 2.0)
    shape.weights[-1] = 0.1
    shape.label = b"made" * len(argv)
    point.x = 0
    rgc.collect()
    print(shape.name, shape.origin.x, [corner.x for corner in shape.corners], shape.weights[:], shape.label, Shape().label)
    print(PREBUILT.name, PREBUILT.origin.y, PREBUILT.label, FIRST.next.contents.value)

    at = pointer(chain(200))
    rgc.collect()
    total = 0
    while at:
        total += at.contents.value
        at = at[0].next
    print(total)
    try:
        print(at.contents.value)
    except ValueError as error:
        print(error)

    number = c_int(-1)
    alias = pointer(number)
    alias[0] += 5
    print(number, number.value, addressof(alias.contents) == addressof(number), bool(c_int()), c_void_p().value)
    flags = Flags(9, -3)
    either = Either(0x01020304)
    print(flags.low, flags.middle, bytes(flags), list(either.parts), cast(byref(either), POINTER(c_ubyte))[1:3])

    squares = (c_int * (len(argv) + 3))(7)
    squares[3] = 9
    print(len(squares), sizeof(squares), sum(squares), squares[1:])
    try:
        squares[4] = 1
    except IndexError as error:
        print(error)
    values = [1.5, 2.5] * len(argv)
    doubles, fixed = (c_double * len(values))(*values), (c_int * 3)(*range(2))
    fixed[1:] = [8, 9]
    print(list(doubles), list(fixed), [pointer(each).contents.x for each in [Point(1), Pixel(2, colour=3)]])
    text = ctypes.create_string_buffer(b"abc", 6)
    ctypes.memmove(byref(text, 1), b"XY", 2)
    print(text.value, text.raw, text[0], ctypes.string_at(text, 2), Point.from_buffer_copy(bytes(shape.origin)).x)
    return 0
