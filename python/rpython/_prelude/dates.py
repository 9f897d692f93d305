"""Dates and times of day, by the C library. A moment is a `StructTime` or a tuple of nine."""

import math
import struct

from rpython._prelude.intrinsics import generic
from rpython.rlib import _libc
from rpython.rtyper.lltypesystem import rffi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# C's `struct tm`: nine numbers, then the offset and the name of the zone.
_LAYOUT = "9iqq"
_SIZE = struct.calcsize(_LAYOUT)
_DAYS = "Mon Tue Wed Thu Fri Sat Sun".split()
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()

_gmtime = _libc.function("gmtime_r", "pp", "p")
_localtime = _libc.function("localtime_r", "pp", "p")
_mktime = _libc.function("mktime", "p", "l")
_strftime = _libc.function("strftime", "plpp", "l")


class StructTime(object):
    def __init__(self, fields):
        # type: (list[int]) -> None
        self._fields = fields
        self.tm_year, self.tm_mon, self.tm_mday = fields[:3]
        self.tm_hour, self.tm_min, self.tm_sec = fields[3:6]
        self.tm_wday, self.tm_yday, self.tm_isdst = fields[6:]

    def __getitem__(self, index):
        # type: (int) -> int
        return self._fields[index]


def broken_down(seconds, is_local):
    # type: (float, bool) -> StructTime
    if not abs(seconds) < 2.0**55:
        raise ValueError("timestamp out of range for platform time_t")
    whole = struct.pack("q", int(math.floor(seconds)))
    with _libc.scratch(_SIZE) as raw:
        if not (_localtime(whole, raw) if is_local else _gmtime(whole, raw)):
            raise ValueError("year is out of range")
        fields = struct.unpack(_LAYOUT, _libc.read(raw, _SIZE))
    second, minute, hour, day, month, year, weekday, yearday, is_dst = fields[:9]
    date = [year + 1900, month + 1, day]
    return StructTime(date + [hour, minute, second, (weekday + 6) % 7, yearday + 1, is_dst])


@generic
def _packed(moment):
    # type: (Any) -> bytes
    clock = moment[5], moment[4], moment[3]
    date = moment[2], moment[1] - 1, moment[0] - 1900
    derived = (moment[6] + 1) % 7, moment[7] - 1, moment[8]
    return struct.pack(_LAYOUT, *(clock + date + derived + (0, 0)))


@generic
def seconds_of(moment):
    # type: (Any) -> float
    with _libc.copied(_packed(moment)) as raw:
        return float(_mktime(raw))


@generic
def formatted(format, moment):
    # type: (str, Any) -> str
    if not 1 <= moment[1] <= len(_MONTHS):
        raise ValueError("month out of range")
    size = 256 * (len(format) + 1)
    with _libc.scratch(size) as text:
        return rffi.charpsize2str(text, _strftime(text, size, format, _packed(moment)))


@generic
def as_text(moment):
    # type: (Any) -> str
    names = _DAYS[moment[6] % 7], _MONTHS[moment[1] - 1]
    return "%s %s %s" % (names[0], names[1], formatted("%e %H:%M:%S %Y", moment))
