"""Raw memory that holds values of any type, at offsets in bytes."""

from __future__ import absolute_import

from rpython._c.intrinsics import address_in
from rpython._prelude.intrinsics import generic, generic_on, inline
from rpython.rlib.rarithmetic import intmask
from rpython.rtyper.lltypesystem import lltype, rffi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
RAW_STORAGE_PTR = rffi.CCHARP
RAW_STORAGE = RAW_STORAGE_PTR.TO
misaligned_is_fine = True


class AlignmentError(NotImplementedError):
    """Never raised: x86-64 needs no alignment."""


@inline
def alloc_raw_storage(size, track_allocation=True, zero=False):
    # type: (int, bool, bool) -> Any
    return lltype.malloc(RAW_STORAGE, size, flavor="raw", zero=zero, add_memory_pressure=True)


@inline
def free_raw_storage(storage, track_allocation=True):
    # type: (Any, bool) -> None
    lltype.free(storage, flavor="raw")


@inline
@generic_on(0)
def raw_storage_getitem(of_type, storage, offset):
    # type: (Any, Any, int) -> Any
    return of_type.load(address_in(storage), intmask(offset))


@inline
@generic
def raw_storage_setitem(storage, offset, value):
    # type: (Any, int, Any) -> None
    lltype.typeOf(value).store(address_in(storage), intmask(offset), value)


raw_storage_getitem_unaligned = raw_storage_getitem
raw_storage_setitem_unaligned = raw_storage_setitem
