class Current(object):
    generator = None


CURRENT = Current()


def numbers():
    yield 1
    for n in CURRENT.generator:  # stops: generator already executing
        yield n


def main(argv):
    CURRENT.generator = numbers()
    for n in CURRENT.generator:
        print(n)
    return 0
