"""A failed assert stops the program."""


def main(argv):
    assert len(argv) == 2  # stops: AssertionError
    return 0
