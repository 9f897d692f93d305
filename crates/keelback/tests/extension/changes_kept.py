"""Each way to keep an argument and change it later."""

from typing import Iterator, Optional

SHELF: list[list[int]] = []
latest: list[float] = []
running: Optional[Iterator[int]] = None


def grow(values: list[str]) -> None:
    values.append("more")  # refused


class Keeper:
    def __init__(self, items: list[int], names: list[str], rows: list[list[int]]) -> None:
        self.items = items
        self.pair = (names, 1)
        self.rows = rows[:]

    def keep(self, counts: dict[str, int], ages: dict[str, int]) -> None:
        self.counts = counts
        self.ages = ages

    def change(self) -> None:
        self.items[0] = 1  # refused
        self.items.sort()  # refused
        self.items += [1]  # refused
        grow(self.pair[0])
        self.rows.append([])
        self.rows[0].pop()  # refused
        self.counts["a"] += 1  # refused
        del self.ages["a"]  # refused
        self.ages.clear()  # refused


def _counting(values: list[int]) -> Iterator[int]:
    while True:
        values.append(1)  # refused
        yield len(values)


def keep(first: list[int], second: list[float], third: list[int]) -> None:
    global latest, running
    SHELF.append(first)
    latest = second
    running = _counting(third)


def change() -> int:
    for values in SHELF:
        values.reverse()  # refused
    latest.clear()  # refused
    return next(running) if running is not None else 0


class Nested:
    def __init__(self, groups: dict[str, list[int]], parts: tuple[list[str], ...]) -> None:
        self.groups = dict(groups)
        self.parts = parts

    def change(self) -> None:
        self.groups["new"] = []
        for group in self.groups.values():
            group.insert(0, 1)  # refused
        self.parts[0].extend(["a"])  # refused
