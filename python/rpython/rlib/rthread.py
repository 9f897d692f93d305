"""Threads, which are not supported yet. What a program needs to prepare for them works."""

from rpython._prelude.intrinsics import generic, generic_on, reject, we_are_translated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_REFUSAL = "threads are not supported yet"


class error(Exception):
    pass


@generic
def start_new_thread(function, arguments):
    # type: (Callable[..., Any], tuple[Any, ...]) -> int
    if we_are_translated():
        reject(_REFUSAL)
    raise NotImplementedError(_REFUSAL)


def gc_thread_start():
    # type: () -> None
    start_new_thread(gc_thread_start, ())


gc_thread_die = gc_thread_start


def get_ident():
    # type: () -> int
    return 1


class Lock(object):
    def __init__(self):
        # type: () -> None
        self._is_held = False

    def acquire(self, blocking):
        # type: (bool) -> bool
        if self._is_held and blocking:
            raise error("the only thread would wait for a lock that it holds")
        was_free = not self._is_held
        self._is_held = True
        return was_free

    def release(self):
        # type: () -> None
        if not self._is_held:
            raise error("the lock is not held")
        self._is_held = False

    def is_acquired(self):
        # type: () -> bool
        return self._is_held

    def __enter__(self):
        # type: () -> None
        self.acquire(True)

    def __exit__(self, *failure):
        # type: (*Any) -> None
        self.release()


def allocate_lock():
    # type: () -> Lock
    return Lock()


class ThreadLocalReference(object):
    """Holds an instance of a class, or None."""

    def __init__(self, cls, loop_invariant=False):
        # type: (type, bool) -> None
        self._holder = type("Holder", (object,), {"value": None})()

    def _freeze_(self):
        # type: () -> bool
        return True

    @generic_on(0)
    def get(self):
        # type: () -> Any
        return self._holder.value

    @generic_on(0)
    def set(self, value):
        # type: (Any) -> None
        self._holder.value = value
