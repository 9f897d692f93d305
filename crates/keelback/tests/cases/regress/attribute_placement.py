"""Attributes live where their uses allow, and a class that lacks one fails a check."""


class Base(object):
    limit = 10


class Left(Base):
    def __init__(self, size):
        self.size = size
        self.note = "left"


class Right(Base):
    def __init__(self, size):
        self.note = 2.5
        self.size = size
        if size > 1:
            self.limit = size


class Bare(Base):
    @staticmethod
    def twice(n):
        return 2 * n


class Busy(Base):
    def twice(self, n):
        return n + n + self.limit


class Tagged(object):
    _mixin_ = True


class Marked(Tagged, Bare):
    pass


PREBUILT = Right(7)
PREBUILT.never_read = [1, "mixed", None]


def size_of(item):
    try:
        return item.size
    except AttributeError:
        return -1


def main(argv):
    one = len(argv)
    items = [Left(one), Right(one), PREBUILT, Bare(), Marked()]
    print(" ".join(["%d/%d" % (size_of(item), item.limit) for item in items]))
    print("%s %f" % (Left(one).note, Right(one).note))
    print(" ".join([str(item.twice(one)) for item in [Bare(), Busy()]]))
    print("".join([str(int(isinstance(item, Tagged))) for item in items]))
    return 0
