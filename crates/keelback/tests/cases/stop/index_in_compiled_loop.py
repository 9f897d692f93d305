"""A check that fails in a loop that the JIT has compiled stops the program too."""
from rpython.rlib.jit import JitDriver

driver = JitDriver(greens=[], reds=["index", "total", "items"])


def main(argv):
    items = [1] * (20000 * len(argv))
    index = total = 0
    while total < 1000000:
        driver.jit_merge_point(index=index, total=total, items=items)
        total += items[index]  # stops: IndexError
        index += 1
    return 0
