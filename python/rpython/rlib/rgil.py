"""The global lock. A program has one thread, which always holds it."""


def allocate():
    # type: () -> None
    pass


acquire = release = yield_thread = allocate


def am_I_holding_the_GIL():
    # type: () -> bool
    return True
