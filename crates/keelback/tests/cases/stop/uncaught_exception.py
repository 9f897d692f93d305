"""An exception that nothing catches stops the program, and says where it was raised."""


class Trouble(Exception):
    pass


def fail(n):
    if n > 0:
        raise Trouble()  # stops: Trouble


def main(argv):
    try:
        fail(len(argv))
    finally:
        print("cleaned up")
    return 0
