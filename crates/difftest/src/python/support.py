# coding: utf-8
"""What all the random programs of one executable share."""
import bisect
import heapq
import math
import struct
import sys
from collections import OrderedDict, defaultdict, deque
from rpython.rlib import jit
from rpython.rlib.listsort import make_timsort_class
from rpython.rlib.longlong2float import float2longlong
from rpython.rlib.objectmodel import (
    always_inline, dont_inline, r_ordereddict, specialize, we_are_translated)
from rpython.rlib.rarithmetic import int_between, intmask, ovfcheck, r_uint
from rpython.rlib.rbigint import rbigint
from rpython.rlib.rstring import StringBuilder
from rpython.rlib.unroll import unrolling_iterable
from rpython.rtyper.lltypesystem import rffi

if sys.version_info[0] == 2:
    new_dict = OrderedDict
else:
    import functools
    import itertools
    from collections import Counter
    from contextlib import contextmanager, suppress
    from dataclasses import dataclass, field, replace
    from enum import Enum, Flag, IntEnum
    from typing import Generic, NamedTuple, Optional, TypeVar
    new_dict = dict


class World(object):
    """Values that the compiler cannot know, and a hash of all that a program has observed."""

    def __init__(self):
        self.yes = False
        self.one = 0
        self.hash = 0

    def start(self, one):
        self.yes = one > 0
        self.one = one
        self.hash = 0


world = World()


class Failure(Exception):
    def __init__(self, code):
        self.code = code


class Worse(Failure):
    pass


def note(number):
    world.hash = intmask(world.hash * 1000003 + number) ^ (world.hash >> 29)
    return number


def note_text(text):
    for char in text:
        note(ord(char))
    note(-1)
    return text


def note_float(real):
    # The sign of a NaN is not defined.
    note(intmask(float2longlong(real)) if real == real else 1)
    return real


def to_int(real):
    return int(real) if -1e15 < real < 1e15 else (1 if real > 0.0 else 2 if real < 0.0 else 3)


def wrapped(number):
    """What the Python 2 dialect does by itself to a result past 64 bits."""
    return number if we_are_translated() else intmask(number)


def checked(number):
    """What the Python 3 dialect does by itself to a result past 64 bits."""
    if not we_are_translated() and number != intmask(number):
        raise OverflowError
    return number


@specialize.argtype(0)
def same(value):
    """Hides a constant from the front end, which refuses a result that it knows to be too large."""
    return value if world.yes else value
