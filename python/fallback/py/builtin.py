"""Builtins that very old Pythons lacked."""

all, any, enumerate, frozenset = all, any, enumerate, frozenset
reversed, set, sorted = reversed, set, sorted
