# ruff: noqa: E711
import sys
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple


class Null:
    name = "null"

    def __eq__(self, other):
        print("eq", other is None)
        return other is None


class Contrary:
    def __ne__(self, other):
        print("ne", other is None)
        return False


class Fussy:
    def __eq__(self, other):
        if not isinstance(other, Fussy):
            return NotImplemented
        return True


@dataclass
class Point:
    x: int


class Pair(NamedTuple):
    x: int


class Colour(Enum):
    RED = 1


def main(argv):
    null = Null()
    print(null == None, null != None, None == null, None != null)
    for maybe in [null, None]:
        if maybe == None:
            print("equal", maybe is None, maybe.name if maybe is not None else "")
        print(maybe != None, maybe == null)
    print(None in [null], null in (None,), [null].count(None))
    for contrary in [Contrary(), None]:
        print(contrary != None, None != contrary, contrary == None)
    print(Fussy() == None, Fussy() != None, None == Fussy())
    print(Point(1) == None, Pair(1) != None, Colour(len(argv)) == None)


if __name__ == "__main__":
    main(sys.argv)
