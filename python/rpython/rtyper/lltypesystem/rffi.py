"""C's types by their names, casts, and strings in raw memory."""

from rpython._prelude.intrinsics import generic, generic_on, inline, memo
from rpython.rtyper.lltypesystem import lltype

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def CArray(item):
    # type: (lltype.Primitive) -> lltype.Array
    return lltype.Array(item, hints={"nolength": True})


def CArrayPtr(item):
    # type: (lltype.Primitive) -> lltype.Ptr
    return lltype.Ptr(CArray(item))


def _integers(bits):
    # type: (int) -> tuple[lltype.Primitive, lltype.Primitive]
    signed = lltype.Primitive("int%d" % bits, "int", bits, True)
    return signed, lltype.Primitive("uint%d" % bits, "int", bits)


CHAR = lltype.Char
DOUBLE = lltype.Float
SIGNEDCHAR, UCHAR = _integers(8)
SHORT, USHORT = _integers(16)
INT, UINT = _integers(32)
SIGNED = LONG = LONGLONG = SSIZE_T = INTPTR_T = TIME_T = lltype.Signed
UNSIGNED = ULONG = ULONGLONG = SIZE_T = UINTPTR_T = lltype.Unsigned

CCHARP = CONST_CCHARP = VOIDP = CArrayPtr(CHAR)
DOUBLEP = CArrayPtr(DOUBLE)
SIGNEDCHARP, UCHARP = CArrayPtr(SIGNEDCHAR), CArrayPtr(UCHAR)
SHORTP, USHORTP = CArrayPtr(SHORT), CArrayPtr(USHORT)
INTP, UINTP = CArrayPtr(INT), CArrayPtr(UINT)
SIGNEDP = LONGP = LONGLONGP = SSIZE_TP = TIME_TP = CArrayPtr(SIGNED)
UNSIGNEDP = ULONGP = ULONGLONGP = SIZE_TP = CArrayPtr(UNSIGNED)
NULL = None

r_signedchar, r_uchar = SIGNEDCHAR.integer_class, UCHAR.integer_class
r_short, r_ushort = SHORT.integer_class, USHORT.integer_class
r_int, r_uint = INT.integer_class, UINT.integer_class
r_long = r_longlong = r_ssize_t = SIGNED.integer_class
r_ulong = r_ulonglong = r_size_t = UNSIGNED.integer_class


@inline
@generic_on(0)
def cast(target, value):
    # type: (Any, Any) -> Any
    return target.convert(value)


@memo
def sizeof(of_type):
    # type: (Any) -> int
    return of_type.size


@inline
@generic
def ptradd(pointer, count):
    # type: (Any, int) -> Any
    return pointer.advanced(count)


def str2charp(string):
    # type: (str) -> Any
    pointer = lltype.malloc(CCHARP.TO, len(string) + 1, flavor="raw")
    for at in range(len(string)):
        pointer[at] = string[at]
    pointer[len(string)] = "\0"
    return pointer


def free_charp(pointer):
    # type: (Any) -> None
    lltype.free(pointer, flavor="raw")


def charpsize2str(pointer, size):
    # type: (Any, int) -> str
    return "".join([pointer[at] for at in range(size)])


def charp2strn(pointer, limit):
    # type: (Any, int) -> str
    size = 0
    while size < limit and pointer[size] != "\0":
        size += 1
    return charpsize2str(pointer, size)


def charp2str(pointer):
    # type: (Any) -> str
    return charp2strn(pointer, 0x7FFFFFFFFFFFFFFF)
