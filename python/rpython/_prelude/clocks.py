"""The `time` module."""

from rpython._prelude.intrinsics import generic, native


def call_time_ns():
    # type: () -> int
    return native("clock_wall")


def call_monotonic_ns():
    # type: () -> int
    return native("clock_monotonic")


def call_process_time_ns():
    # type: () -> int
    return native("clock_process")


def call_time():
    # type: () -> float
    return call_time_ns() / 1e9


def call_monotonic():
    # type: () -> float
    return call_monotonic_ns() / 1e9


def call_process_time():
    # type: () -> float
    return call_process_time_ns() / 1e9


call_perf_counter = call_monotonic
call_perf_counter_ns = call_monotonic_ns
call_clock = call_process_time


@generic
def call_sleep(seconds):
    # type: (float) -> None
    if not seconds >= 0:
        raise ValueError("sleep length must be non-negative")
    native("sleep", float(seconds))
