"""Endless recursion stops the program, with no signal."""


def descend(n):
    return descend(n + 1) // 2 + descend(n + 2) if n > 0 else 0  # stops: recursion


def main(argv):
    return descend(len(argv))
