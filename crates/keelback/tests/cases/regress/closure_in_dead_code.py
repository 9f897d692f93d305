"""Python's compiler drops these functions, so the code object does not show them."""


def never(limit):
    if 0:
        return (lambda number: number + limit)(1)
    return limit


def too_late(limit):
    return limit + 1

    def inner():
        return limit


def main(argv):
    print(never(len(argv)) + too_late(2))
    return 0
