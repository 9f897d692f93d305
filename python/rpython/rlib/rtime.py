"""Clocks."""

from __future__ import absolute_import

import time as _time

from rpython.rtyper.lltypesystem import lltype, rffi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

time = _time.time
sleep = _time.sleep
clock = getattr(_time, "clock", None) or _time.process_time

CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID = range(4)
CLOCK_MONOTONIC_RAW = 4
CLOCK_BOOTTIME = 7
ALL_DEFINED_CLOCKS = sorted(name for name in dir() if name.startswith("CLOCK_"))
HAS_CLOCK_GETTIME = True

TIMESPEC = rffi.CStruct("timespec", ("tv_sec", rffi.LONG), ("tv_nsec", rffi.LONG))
TIMEVAL = rffi.CStruct("timeval", ("tv_sec", rffi.LONG), ("tv_usec", rffi.LONG))


def _of_clock(name):
    # type: (str) -> Callable[[int, Any], int]
    parameters = [rffi.INT, lltype.Ptr(TIMESPEC)]
    return rffi.llexternal(
        name, parameters, rffi.INT, random_effects_on_gcobjs=False, save_err=rffi.RFFI_SAVE_ERRNO
    )


c_clock_gettime = _of_clock("clock_gettime")
c_clock_getres = _of_clock("clock_getres")


def decode_timeval(timeval):
    # type: (Any) -> float
    return timeval.c_tv_sec + timeval.c_tv_usec * 1e-6
