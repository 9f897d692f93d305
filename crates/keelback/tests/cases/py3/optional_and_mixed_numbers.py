"""`int | None` and `float | None` work, and an int that meets a float still prints as an int."""
from typing import Optional


class Reading:
    def __init__(self, value: Optional[float] = None) -> None:
        self.value = value
        self.count = 0


def find(items: list[int], wanted: int) -> Optional[int]:
    for index, item in enumerate(items):
        if item == wanted:
            return index
    return None


def total(values):
    result = 0
    for value in values:
        result += value
    return result


def main(argv):
    one = len(argv)
    for wanted in [5, 7, 9]:
        index = find([5, 7], wanted * one)
        print(index, index is None, index == 0, index != 1, bool(index), f"{index}", index or -1)
        if index is not None:
            print(index + 1, [10, 20][index])
    best = None
    for value in [3, one, 2]:
        if best is None or value < best:
            best = value
    print(best, {"a": one}.get("b"), {"a": one}.get("a"), [one, None], (None, 2.5))
    readings = [Reading(), Reading(1.5 * one)]
    for reading in readings:
        try:
            print(reading.value * 2)
        except TypeError as error:
            print(error)
    halves = [0.5 * one, 1.5]
    print(total(halves), total(halves[:0]), total(halves[:0]) + 1, -total(halves), sum(halves), sum(halves[:0]))
    mixed = [1, 2.5, -3 * one]
    print(mixed, [x * 2 for x in mixed], [x // 2 for x in mixed], [isinstance(x, int) for x in mixed])
    print(max(0, -1.5 * one), min(0, -1.5 * one), abs(mixed[2]), mixed[0] / 2, f"{mixed[0]:>4} {mixed[0]:.1f}")
    flag = None if one > 1 else one == 1
    print(flag, flag is True, flag is False)
    return 0
