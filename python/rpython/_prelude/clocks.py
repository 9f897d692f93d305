"""The `time` module."""

from rpython._prelude.intrinsics import generic, memo, native
from rpython._prelude.numbers import INFINITY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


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


def call_gmtime(seconds=-INFINITY):
    # type: (float) -> Any
    return _calendar().broken_down(call_time() if seconds == -INFINITY else seconds, False)


def call_localtime(seconds=-INFINITY):
    # type: (float) -> Any
    return _calendar().broken_down(call_time() if seconds == -INFINITY else seconds, True)


@generic
def call_mktime(moment):
    # type: (Any) -> float
    return _calendar().seconds_of(moment)


@generic
def call_strftime(format, moment=None):
    # type: (str, Any) -> str
    return _calendar().formatted(format, call_localtime() if moment is None else moment)


@generic
def call_asctime(moment=None):
    # type: (Any) -> str
    return _calendar().as_text(call_localtime() if moment is None else moment)


def call_ctime(seconds=-INFINITY):
    # type: (float) -> str
    return call_asctime(call_localtime(seconds))


@memo
def _calendar():
    # type: () -> Any
    """Imported late, so that a program which only reads a clock loads nothing of C."""
    from rpython._prelude import dates

    return dates
