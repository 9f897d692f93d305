import errno
import sys


class Mine(OSError):
    pass


def main(argv):
    for number in range(130):
        error = OSError(number, "why")
        if type(error) is not OSError:
            print(repr(error), error.errno, isinstance(error, ConnectionError))
    try:
        raise IOError(errno.ENOENT, "absent", "name")
    except FileNotFoundError as absent:
        print(absent, absent.filename)
    print(repr(Mine(2, "mine")), repr(PermissionError(2, "other")))
    print(repr(OSError(2)), repr(OSError("a", "b")), repr(OSError(-1, "unknown")))


if __name__ == "__main__":
    main(sys.argv)
