"""A check in a function that a trace calls is made although the function changes nothing."""
import sys

from rpython.rlib import jit

driver = jit.JitDriver(greens=[], reds="auto")


def validate(balances):
    for balance in balances:
        assert balance >= 0  # stops: AssertionError


def entry_point(argv):
    balances = [3000 * len(argv), 0]
    turn = 0
    while turn < 5000:
        driver.jit_merge_point()
        balances[0] -= 1
        validate(balances)
        turn += 1
    return 0


def target(driver, args):
    return entry_point, None


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
