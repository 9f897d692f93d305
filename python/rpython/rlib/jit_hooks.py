"""The JIT's statistics, which are inert: `PYPYLOG=jit-summary:-` prints the real ones."""


def stats_set_debug(warmrunnerdesc, flag):
    # type: (None, bool) -> None
    pass


def stats_get_counter_value(warmrunnerdesc, counter):
    # type: (None, int) -> int
    return 0


def stats_get_times_value(warmrunnerdesc, counter):
    # type: (None, int) -> float
    return 0.0


def stats_asmmemmgr_used(warmrunnerdesc):
    # type: (None) -> int
    return 0


stats_asmmemmgr_allocated = stats_asmmemmgr_used
