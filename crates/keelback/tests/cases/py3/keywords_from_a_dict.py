"""`**` fills named parameters from a dict whose keys only the run knows."""
import sys
from dataclasses import dataclass


@dataclass
class Limits:
    depth: int
    width: int = 80


def area(width, height=2, *, scale=1):
    return width * height * scale


def main(argv):
    print(Limits(**{"depth": len(argv)}), area(3, **{"scale": 2}), dict(a=1, **{"b": 2}))
    for sizes in [{"width": 3}, {"height": 4, "width": 5}, {"height": 1}, {"width": 1, "x": 0}]:
        try:
            print(area(scale=10, **sizes))
        except TypeError:
            print("refused")


if __name__ == "__main__":
    main(sys.argv)
