"""Addresses that have no type, and sizes and offsets in bytes."""

from __future__ import absolute_import

from rpython._c import memory
from rpython._c.intrinsics import address_in, is_pointer, is_string, misuse
from rpython._prelude.intrinsics import generic, generic_on, inline, memo
from rpython.rlib.rarithmetic import intmask
from rpython.rtyper.lltypesystem import lltype

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

class _AddressType(lltype.Ptr):
    """`address.signed[0]` reads a word, and likewise for each of `_VIEWS`."""

    spelling = "Address"

    @memo
    def has_field(self, name):
        # type: (str) -> bool
        return name in _VIEWS

    @memo
    def _view(self, name):
        # type: (str) -> Any
        return lltype.Array(_VIEWS[name], hints={"nolength": True}).pointer

    @inline
    @generic_on(0, 2)
    def get_field(self, address, name):
        # type: (Any, str) -> Any
        if not self.has_field(name):
            return misuse("an address has no `" + name + "`")
        return self._view(name).convert(address)

    @inline
    @generic_on(0)
    def add(self, address, offset):
        # type: (Any, int) -> Any
        return self.convert(intmask(address_in(address) + intmask(offset)))

    @inline
    @generic_on(0)
    def subtract(self, address, other):
        # type: (Any, Any) -> Any
        if is_pointer(other):
            return intmask(address_in(address) - address_in(other))
        return self.convert(intmask(address_in(address) - intmask(other)))


Address = _AddressType(lltype.OpaqueType("Address")).canonical
NULL = Address.convert(0)
_VIEWS = {
    "signed": lltype.Signed,
    "unsigned": lltype.Unsigned,
    "char": lltype.Char,
    "float": lltype.Float,
    "address": Address,
}


@inline
@generic_on(0)
def sizeof(T, n=0):
    # type: (Any, int) -> int
    tail = getattr(T, "tail", None)
    return T.size if tail is None else T.size + n * tail.OF.size


@memo
def offsetof(T, name):
    # type: (Any, str) -> int
    return T.fields[name].offset


@inline
@generic_on(0)
def itemoffsetof(T, n=0):
    # type: (Any, int) -> int
    return T.start + n * T.OF.size


def raw_malloc_usage(size):
    # type: (int) -> int
    return size


@inline
@generic
def cast_ptr_to_adr(pointer):
    # type: (Any) -> Any
    if is_string(pointer):
        from rpython.rtyper.lltypesystem.rstr import laid_out

        return Address.convert(laid_out(memory.encoded(pointer)))
    return Address.convert(pointer)


cast_int_to_adr = cast_ptr_to_adr


@inline
@generic_on(1)
def cast_adr_to_ptr(address, T):
    # type: (Any, Any) -> Any
    return T.convert(address)


def cast_adr_to_int(address, mode="emulated"):
    # type: (Any, str) -> int
    return address_in(address)


def raw_malloc(size, zero=False):
    # type: (int, bool) -> Any
    return Address.convert(memory.allocate(size, zero))


def raw_free(address):
    # type: (Any) -> None
    memory.release(address_in(address))


def raw_memclear(address, size):
    # type: (Any, int) -> None
    memory.write_bytes(address_in(address), b"\0" * size)


def raw_memcopy(source, target, size):
    # type: (Any, Any, int) -> None
    memory.copy(address_in(target), address_in(source), size)


raw_memmove = raw_memcopy
