"""Assertions about values and their types, and the log that `PYPYLOG` turns on."""

import os
import sys

from rpython._prelude.intrinsics import (
    check,
    fail,
    generic,
    inline,
    is_kind,
    native,
    never_resized,
    reject,
    we_are_translated,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn


class FatalError(Exception):
    pass


class IntegerCanBeNegative(Exception):
    pass


@inline
@generic
def ll_assert(condition, message):
    # type: (Any, str) -> None
    if not condition:
        if we_are_translated():
            fail("assertion", message)
        raise AssertionError(message)


@inline
@generic
def ll_assert_not_none(value):
    # type: (Any) -> Any
    ll_assert(value is not None, "the value is None")
    return value


def fatalerror(message):
    # type: (str) -> NoReturn
    """Stops the program. No handler sees it."""
    if we_are_translated():
        fail("assertion", message)
    raise FatalError(message)


fatalerror_notb = fatalerror


@inline
@generic
def make_sure_not_resized(items):
    # type: (list[Any]) -> Any
    """A build error if anything changes the list's length."""
    if we_are_translated() and is_kind(items, "list"):
        never_resized(items)
    return items


@inline
@generic
def check_nonneg(number):
    # type: (int) -> int
    if we_are_translated():
        check(number >= 0, "assertion")
    elif number < 0:
        raise IntegerCanBeNegative
    return number


@generic
def check_regular_int(number):
    # type: (int) -> int
    if we_are_translated() and not is_kind(number, "bool", "int"):
        reject("this must be a signed integer")
    return number


@generic
def check_list_of_chars(items):
    # type: (list[Any]) -> Any
    if we_are_translated() and len(items) > 0:
        _check_character(items[0])
    return items


@generic
def _check_character(value):
    # type: (Any) -> None
    if not is_kind(value, "byte", "char"):
        reject("this must be a list of characters")


@generic
def _unchanged(value):
    # type: (Any) -> Any
    return value


@generic
def check_annotation(value, checker):
    # type: (Any, object) -> Any
    """The checker is written for the original's inference, so it is not called."""
    return value


def debug_print_traceback():
    # type: () -> None
    """An exception that is caught keeps no traceback, so this says as much."""
    os.write(2, b"RPython traceback: none is kept of an exception that is caught\n")


def attach_gdb():
    # type: () -> None
    """Starts a debugger on this process: gdb, or untranslated pdb."""
    if not we_are_translated():
        import pdb

        pdb.set_trace()
        return
    process = os.getpid()
    os.system("gdb -p %d </dev/tty & sleep 1" % process)


# Hints that help only the original's representations.
mark_dict_non_null = check_not_access_directly = _unchanged


def _encoded(string):
    # type: (str) -> bytes
    from rpython._prelude.codecs import to_system

    return to_system(string)


@generic
def _spaced(values):
    # type: (Any) -> str
    if len(values) == 0:
        return ""
    if len(values) == 1:
        return str(values[0])
    return str(values[0]) + " " + _spaced(values[1:])


@generic
def debug_print(*values):
    # type: (*Any) -> None
    if not we_are_translated():
        sys.stderr.write(_spaced(values) + "\n")
    elif native("log_is_printing"):
        native("log_print", _encoded(_spaced(values)))


def _timestamp(wanted):
    # type: (bool) -> int
    if not wanted:
        return -42
    if we_are_translated():
        return native("clock_monotonic")
    import time

    return int(time.time() * 1e9)


def debug_start(category, timestamp=False):
    # type: (str, bool) -> int
    if we_are_translated():
        native("log_start", _encoded(category))
    else:
        debug_print("{" + category)
    return _timestamp(timestamp)


def debug_stop(category, timestamp=False):
    # type: (str, bool) -> int
    if we_are_translated():
        native("log_stop", _encoded(category))
    else:
        debug_print(category + "}")
    return _timestamp(timestamp)


def have_debug_prints():
    # type: () -> bool
    return native("log_is_printing") if we_are_translated() else True


def have_debug_prints_for(category):
    # type: (str) -> bool
    return native("log_wants", _encoded(category)) if we_are_translated() else True


def debug_flush():
    # type: () -> None
    """The log is flushed whenever no section is open."""
