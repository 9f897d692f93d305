"""An index past the end stops the program, after what it printed has been written."""


def pick(items, index):
    return items[index]  # stops: IndexError


def main(argv):
    print("before")
    return pick([1, 2, 3], len(argv) + 2)
