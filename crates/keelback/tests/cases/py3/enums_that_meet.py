"""A member that is an int or a string stays one among instances of other classes."""
import sys
from enum import Enum, IntEnum


class Level(IntEnum):
    OFF = 0
    ON = 1


class Bit(IntEnum):
    CLEAR = 0
    SET = 1


class Word(str, Enum):
    EMPTY = ""


def main(argv):
    members = [Level.OFF, Level.ON, Bit.CLEAR, Bit.SET, Word.EMPTY]
    for member in members:
        print([member == other for other in members], member == 1, member != "", bool(member))
    print(len(set(members)))


if __name__ == "__main__":
    main(sys.argv)
