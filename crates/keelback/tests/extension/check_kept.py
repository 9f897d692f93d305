"""Runs in a folder that has `reads_kept.py` built as `program`."""

import program

assert program.__file__.endswith(".so")
items, table, rows = [2, 1], {"a": 5}, [[7]]
assert program.Reader(items, table).read("a") == 11 and items == [1, 2]
assert program.Grid(rows).corner() == 7
copier = program.Copier(items, table, rows)
assert [copier.change(), copier.change()] == [14, 16]
assert (items, table, rows) == ([1, 2], {"a": 5}, [[7]])
program.shuffle(items, rows)
assert (items, rows) == ([2, 1, 3], [[7, 0]])
print("ok")
