import weakref

from rpython.rlib import rgc


class Box(object):
    def __init__(self, n):
        self.n = n


def hold(first, refs):
    second = Box(first.n + 1)
    refs.append(weakref.ref(first))
    refs.append(weakref.ref(second))
    yield 0
    yield first.n + second.n
    yield 0


def fail():
    yield 1
    raise KeyError


def start(n, refs):
    return hold(Box(n), refs)


def main(argv):
    refs = []
    generator = start(len(argv), refs)
    print(next(generator) + next(generator) + next(generator))
    rgc.collect()
    print(len([ref for ref in refs if ref() is not None]))
    for n in generator:
        print(n)

    failing = fail()
    for _ in range(2):
        try:
            for n in failing:
                print(n)
            print("finished")
        except KeyError:
            print("raised")
    return 0
