"""What a module may do with the lists and dicts that it is given."""


def total(values: list[int]) -> int:
    return sum(values)


class Reader:
    def __init__(self, items: list[int], table: dict[str, int]) -> None:
        items.sort()
        self.items = items
        self.table = table

    def read(self, key: str) -> int:
        ordered, table = sorted(self.items, reverse=True), self.table.copy()
        ordered.pop()
        table[key] = self.table.get(key, 0) + len(list(self.table.items()))
        return total(self.items) + total(ordered) + table[key]


class Grid:
    """It keeps rows of the type that `shuffle` changes."""

    def __init__(self, rows: list[list[int]]) -> None:
        self.rows = rows

    def corner(self) -> int:
        return self.rows[0][0]


class Copier:
    def __init__(self, items: list[int], table: dict[str, int], rows: list[list[int]]) -> None:
        self.items = list(items)
        self.table = dict(table)
        self.rows = [row[:] for row in rows]

    def change(self) -> int:
        self.items.append(1)
        self.table["new"] = 1
        self.rows[0].append(1)
        return total(self.items) + len(self.table) + total(self.rows[0])


class _Swapper:
    """Its instances do not outlast a call."""

    def __init__(self, values: list[int]) -> None:
        self.values = values

    def swap(self) -> None:
        self.values[0], self.values[1] = self.values[1], self.values[0]


def shuffle(values: list[int], rows: list[list[int]]) -> None:
    def add(value: int) -> None:
        values.append(value)

    _Swapper(values).swap()
    add(total(values))
    rows[0].append(0)
