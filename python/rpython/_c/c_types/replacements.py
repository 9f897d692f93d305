"""The functions of the module `ctypes`: `name` is replaced by `call_name`."""

from __future__ import absolute_import

import ctypes

from rpython._c import calls, memory
from rpython._c.c_types import functions, kinds
from rpython._c.c_types.members import array_type_class, pointer_class
from rpython._c.c_types.owners import STATIC, Reference, fill, view
from rpython._c.intrinsics import is_string, misuse
from rpython._prelude.intrinsics import (
    allocate,
    generic,
    generic_on,
    inline,
    is_kind,
    keep_alive,
    memo,
)
from rpython.rtyper.lltypesystem import rffi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
call_POINTER = pointer_class
call_get_errno = calls.get_saved_errno


def call_set_errno(number):
    # type: (int) -> int
    previous = calls.get_saved_errno()
    calls.set_saved_errno(number)
    return previous


@memo
def _size_of_class(cls):
    # type: (Any) -> int
    return ctypes.sizeof(cls)


@memo
def _alignment_of_class(cls):
    # type: (Any) -> int
    return ctypes.alignment(cls)


@inline
@generic
def call_sizeof(value):
    # type: (Any) -> int
    return value._c_size_() if is_kind(value, "instance") else _size_of_class(value)


@inline
@generic
def call_alignment(value):
    # type: (Any) -> int
    return _alignment_of_class(type(value) if is_kind(value, "instance") else value)


@inline
@generic
def call_addressof(value):
    # type: (Any) -> int
    return value._c_at_()


@inline
@generic
def call_byref(value, offset=0):
    # type: (Any, int) -> Reference
    if not is_kind(value, "instance"):
        return misuse("`byref` needs an instance of a ctypes class")
    return Reference(value._c_at_() + offset, value._c_owner)


@generic
def call_pointer(value):
    # type: (Any) -> Any
    return value._c_pointer_()


@generic_on(1)
def call_cast(value, cls):
    # type: (Any, Any) -> Any
    kind = kinds.kind_of_class(cls)
    if not isinstance(kind, kinds.Addressing):
        return misuse("`cast` needs a pointer type, not " + kind.name)
    result = allocate(kind.cls)
    fill(result, kind.size)
    kind.set(result._c_at_(), result._c_owner, value)
    return result


@generic
def _done_with(value, address):
    # type: (Any, int) -> None
    if is_string(value):
        memory.release(address)
    elif is_kind(value, "instance"):
        keep_alive(value._c_owner)


@generic
def call_string_at(source, size=-1):
    # type: (Any, int) -> bytes
    address = kinds.target_of(source)
    data = rffi.charp2bytes(address) if size == -1 else memory.read_bytes(address, size)
    _done_with(source, address)
    return data


@generic
def _write(target, data):
    # type: (Any, bytes) -> int
    address = kinds.target_of(target)
    memory.write_bytes(address, data)
    _done_with(target, address)
    return address


@generic
def call_memmove(target, source, count):
    # type: (Any, Any, int) -> int
    return _write(target, call_string_at(source, max(count, 0)))


@generic
def call_memset(target, byte, count):
    # type: (Any, int, int) -> int
    return _write(target, bytes(bytearray([byte & 0xFF])) * count)


@generic
def call_create_string_buffer(init, size=None):
    # type: (Any, int | None) -> Any
    if not is_string(init):
        return array_type_class(ctypes.c_char)(init)()
    buffer = array_type_class(ctypes.c_char)(len(init) + 1 if size is None else size)()
    buffer.value = init
    return buffer


def _class_method(cls, name):
    # type: (Any, str) -> Any
    def from_buffer_copy(source, offset=0):
        # type: (Any, int) -> Any
        data, size = bytes(source)[offset:], _size_of_class(cls)
        if len(data) < size or offset < 0:
            raise ValueError("Buffer size too small")
        value = allocate(cls)
        fill(value, size)
        memory.write_bytes(value._c_at_(), data[:size])
        keep_alive(value._c_owner)
        return value

    if name == "from_address":
        return lambda address: view(cls, address, STATIC)
    return generic(from_buffer_copy) if name == "from_buffer_copy" else None


_BY_IDENTITY = {
    id(getattr(ctypes, name[len("call_") :])): replacement
    for name, replacement in list(globals().items())
    if name.startswith("call_")
}
_LATE_LIBRARY = "open a library, and declare its functions, at the top level of a module"


def replacement_for(callee):
    # type: (Any) -> Any
    if id(callee) in _BY_IDENTITY:
        return _BY_IDENTITY[id(callee)]
    if isinstance(callee, kinds.CFuncPtr):
        return functions.caller_of(callee)
    if isinstance(callee, type) and issubclass(callee, kinds.CFuncPtr):
        return memo(lambda function: callee(function))
    if isinstance(callee, type) and issubclass(callee, ctypes.CDLL):
        return lambda name, mode=0, use_errno=False: misuse(_LATE_LIBRARY)
    owner = getattr(callee, "__self__", None)
    if isinstance(owner, type) and issubclass(owner, kinds.SimpleCData.__base__):
        return _class_method(owner, callee.__name__)
    return None
