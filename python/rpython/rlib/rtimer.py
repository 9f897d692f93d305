"""A fast clock for measuring intervals."""

import time

from rpython._prelude.intrinsics import native, we_are_translated

UNIT_TSC, UNIT_NS, UNIT_QUERY_PERFORMANCE_COUNTER = range(3)


def read_timestamp():
    # type: () -> int
    return native("clock_monotonic") if we_are_translated() else int(time.time() * 1e9)


def get_timestamp_unit():
    # type: () -> int
    return UNIT_NS
