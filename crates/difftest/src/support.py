# coding: utf-8
"""What every random program imports."""
import sys
from collections import OrderedDict
from rpython.rlib import jit
from rpython.rlib.rarithmetic import intmask, ovfcheck, r_uint

new_dict = OrderedDict if sys.version_info[0] == 2 else dict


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


class Watch(object):
    def __init__(self, code):
        self.code = code

    def __enter__(self):
        note(self.code)
        return self.code

    def __exit__(self, kind, value, traceback):
        note(~self.code)


def note(number):
    world.hash = intmask(world.hash * 1000003 + number) ^ (world.hash >> 29)
    return number


def note_text(text):
    for char in text:
        note(ord(char))
    return text


def to_int(real):
    return int(real) if -1e15 < real < 1e15 else (1 if real > 0.0 else 2 if real < 0.0 else 3)


def double(number):
    return intmask(number * 2)


def low_bits(number):
    return number & 15


def noisy(number):
    return note(number) >> 1
