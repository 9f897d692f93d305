"""Private names are mangled, and lambdas that share a line keep their own bodies."""

STEPS = [lambda n: n + 1, lambda n: n * 10, lambda n: n - 3]


class Base(object):
    def __init__(self, n):
        self.__secret = n

    def reveal(self):
        return self.__secret


class Derived(Base):
    def __init__(self, n):
        Base.__init__(self, n)
        self.__secret = "mine"

    def own(self):
        return self.__secret


def main(argv):
    n = len(argv)
    for step in STEPS:
        n = step(n)
    derived = Derived(n)
    print("%d %s" % (derived.reveal(), derived.own()))
    return 0
