"""A local first assigned in a `with` body is bound after it, unless `__exit__` can swallow."""


class Quiet(object):
    def __enter__(self):
        return self

    def __exit__(self, kind, value, traceback):
        pass


def checked(n):
    if n < 0:
        raise ValueError
    return n


def main(argv):
    with Quiet():
        first = checked(len(argv))
        second = checked(first + 1)
    print("%d %d" % (first, second))
    return 0
