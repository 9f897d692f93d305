"""The size of the nursery. `PYPY_GC_NURSERY` sets it: replacing the function here does not."""

from rpython.rlib import rgc


def estimate_best_nursery_size():
    # type: () -> int
    return rgc.get_stats(rgc.NURSERY_SIZE)
