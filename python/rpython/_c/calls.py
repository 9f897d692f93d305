"""Calls into C, with each argument converted to its declared type, and calls back from it."""

from __future__ import absolute_import

import os
import sys

from rpython._c import memory, statics
from rpython._c.containers import WORD, FuncType, Ptr
from rpython._c.intrinsics import call_c, is_pointer, is_string, misuse, raw_load, raw_store
from rpython._c.scalars import INTEGERS, UniChar, word_of
from rpython._prelude.intrinsics import (
    generic,
    generic_on,
    inline,
    is_kind,
    memo,
    native,
    we_are_translated,
)
from rpython.rlib.rarithmetic import intmask
from rpython.rlib.unroll import unrolling_iterable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
_errno_cells = []  # type: list[Any]


@memo
def _errno_cell():
    # type: () -> Any
    from rpython.rtyper.lltypesystem import lltype

    if not _errno_cells:
        _errno_cells.append(
            lltype.malloc(lltype.FixedSizeArray(INTEGERS[4, True], 1), flavor="raw")
        )
    return _errno_cells[0]


@inline
def errno_address():
    # type: () -> int
    return word_of(_errno_cell())


def get_saved_errno():
    # type: () -> int
    return intmask(_errno_cell()[0])


def set_saved_errno(errno):
    # type: (int) -> None
    _errno_cell()[0] = errno


@inline
@generic_on(0)
def _pointer_argument(of_type, value):
    # type: (Any, Any) -> int
    if is_string(value):
        if value is None:
            return 0
        if getattr(of_type.TO, "OF", None) is UniChar:
            return memory.new_wide_string(value)
        return memory.new_string(memory.encoded(value))
    if is_pointer(value) or value is None:
        return word_of(value)
    if isinstance(of_type.TO, FuncType):
        if is_kind(value, "constant") if we_are_translated() else callable(value):
            return word_of(llhelper(of_type, value))
    return misuse("a C function needs a " + of_type.spelling + " here: use `rffi.cast`")


def caller_of(function, flushes=True):
    # type: (Any, bool) -> Any
    """An RPython function that calls a `glue.CFunction`. A string goes as a copy that lasts for the
    call. With `flushes`, what the program has printed comes before what C writes."""
    params = unrolling_iterable(enumerate(function.params))
    count = len(function.params)
    complaint = "the C function `%s` takes %d argument%s" % (
        function.name,
        count,
        "s"[count == 1 :],
    )

    @generic
    def call(*args):
        # type: (*Any) -> Any
        if len(args) != count:
            return misuse(complaint)
        words = ()  # type: Any
        copies = ()  # type: Any
        for at, param in params:
            if isinstance(param, Ptr):
                word = _pointer_argument(param, args[at])
                words += (word,)
                copies += (word,)
            else:
                copies += (0,)
                if param.passed_as != "nothing":
                    words += (param.to_word(args[at]),)
        if function.errno_handling:
            words += (errno_address(),)
        if flushes:
            _flush()
        result = call_c(function, *words)
        for at, param in params:
            if isinstance(param, Ptr) and is_string(args[at]):
                memory.release(copies[at])
        return function.result.convert(result)

    call.__name__ = str("".join(it if it.isalnum() else "_" for it in function.name))
    return call


@inline
def _flush():
    # type: () -> None
    if we_are_translated():
        native("stdout_flush")
    else:
        sys.stdout.flush()


def _bits(of_type):
    # type: (Any) -> int
    return 0 if of_type.passed_as == "float" else 64


def _adapter(function_type, function):
    # type: (FuncType, Any) -> Any
    """An RPython function that takes the address of the words which `glue` stored."""
    passed = [param for param in function_type.ARGS if param.passed_as != "nothing"]
    offsets = iter(range(0, WORD * len(passed), WORD))
    params = unrolling_iterable(
        (param, _bits(param), 0 if param.passed_as == "nothing" else next(offsets))
        for param in function_type.ARGS
    )
    result_type, result_bits = function_type.RESULT, _bits(function_type.RESULT)
    error_code = getattr(function, "_errorcode_", 0)
    warning = "Warning: uncaught exception in callback: %s " % getattr(function, "__name__", "")

    def adapter(words):
        # type: (int) -> None
        args = ()  # type: Any
        for param, bits, offset in params:
            args += (param.convert(raw_load(words, offset, bits, True)),)
        raw_store(words, 0, result_bits, result_type.to_word(error_code))
        try:
            result = function(*args)
        except Exception as error:
            os.write(2, memory.encoded(warning + error.__class__.__name__ + "\n"))
            return
        if result_type.passed_as != "nothing":
            raw_store(words, 0, result_bits, result_type.to_word(result))

    return adapter


class Callback(object):
    """An RPython function as C sees it. `address` is what it has in the host."""

    def __init__(self, function_type, function):
        # type: (FuncType, Any) -> None
        import ctypes

        self.type = function_type
        self.adapter = _adapter(function_type, function)
        self._passed = [param for param in function_type.ARGS if param.passed_as != "nothing"]
        floats = {4: ctypes.c_float, 8: ctypes.c_double, 16: ctypes.c_longdouble}
        signature = [
            floats[it.size]
            if it.passed_as == "float"
            else getattr(ctypes, "c_int%d" % (8 * it.size))
            for it in [function_type.RESULT] + self._passed
        ]
        self._thunk = ctypes.CFUNCTYPE(*signature)(self._call)
        self.address = int(ctypes.cast(self._thunk, ctypes.c_void_p).value or 0)
        statics.callbacks[self.address] = self

    def _call(self, *args):
        # type: (*Any) -> Any
        words = memory.allocate(WORD * (len(args) + 1), True)
        try:
            for at, param in enumerate(self._passed):
                raw_store(words, WORD * at, _bits(param), args[at])
            self.adapter(words)
            return raw_load(words, 0, _bits(self.type.RESULT), True)
        finally:
            memory.release(words)


_helpers = {}  # type: dict[object, Any]


@memo
def llhelper(pointer_type, function):
    # type: (Any, Any) -> Any
    """A pointer through which C can call the function."""
    if function is None:
        return pointer_type._defl()
    key = (pointer_type, function)
    if key not in _helpers:
        _helpers[key] = pointer_type.convert(Callback(pointer_type.TO, function).address)
    return _helpers[key]
