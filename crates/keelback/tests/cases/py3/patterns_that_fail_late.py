"""A pattern assigns its names only if all of it matches. This needs Python 3.10."""
import sys


def main(argv):
    x = 5
    match (len(argv), 2):
        case (x, 0):
            print("matched")
        case _:
            print(x)
    match {"a": 1, "b": len(argv)}:
        case {"a": 1, **rest}:
            print((lambda: len(rest))())


if __name__ == "__main__":
    main(sys.argv)
