"""Calls through libffi that a trace makes directly, when it knows the signature.

The arguments and the result lie in an exchange buffer, at the offsets that the description gives.
"""

from __future__ import absolute_import

from rpython._c import calls, glue
from rpython._c.intrinsics import address_in, raw_load
from rpython.rlib import clibffi, jit
from rpython.rlib.clibffi import FFI_ABI, FFI_TYPE_P, FFI_TYPE_PP, FFI_TYPE_STRUCT
from rpython.rlib.rarithmetic import intmask
from rpython.rtyper.lltypesystem import lltype, rffi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
FFI_CIF = clibffi.FFI_CIFP.TO
FFI_TYPE = FFI_TYPE_P.TO
FFI_ARG_P = rffi.CArrayPtr(clibffi.ffi_arg)
SIZE_OF_FFI_ARG = SIZE_OF_SIGNED = 8

CIF_DESCRIPTION = lltype.Struct(
    "CIF_DESCRIPTION",
    ("cif", FFI_CIF),
    ("abi", lltype.Signed),
    ("nargs", lltype.Signed),
    ("rtype", FFI_TYPE_P),
    ("atypes", FFI_TYPE_PP),
    ("exchange_size", lltype.Signed),
    ("exchange_result", lltype.Signed),
    ("exchange_args", rffi.CArray(lltype.Signed)),
)
CIF_DESCRIPTION_P = lltype.Ptr(CIF_DESCRIPTION)

# Words and doubles fill their own registers, so one signature that fills them all suits any
# function that needs no more.
_WORDS, _FLOATS = 6, 8
_call_for_word, _call_for_float = [
    calls.caller_of(
        glue.Indirect(
            "function",
            (rffi.VOIDP,) + (lltype.Signed,) * _WORDS + (lltype.Float,) * _FLOATS,
            result,
            errno_handling=rffi.RFFI_ERR_ALL,
        )
    )
    for result in (lltype.Signed, lltype.Float)
]
_RESULT = -1


def jit_ffi_prep_cif(description):
    # type: (Any) -> int
    """Fills in `cif` from the other fields, none of which may change afterwards."""
    return clibffi.c_ffi_prep_cif(
        description.cif, description.abi, description.nargs, description.rtype, description.atypes
    )


@jit.elidable
def _count(description):
    # type: (Any) -> int
    return description.nargs


@jit.elidable
def _code(description, at):
    # type: (Any, int) -> int
    return intmask((description.rtype if at == _RESULT else description.atypes[at]).c_type)


@jit.elidable
def _offset(description, at):
    # type: (Any, int) -> int
    return description.exchange_result if at == _RESULT else description.exchange_args[at]


@jit.elidable
def _fits_registers(description):
    # type: (Any) -> bool
    floats = 0
    for at in range(_RESULT, description.nargs):
        code = _code(description, at)
        if code in (clibffi.FFI_TYPE_FLOAT, clibffi.FFI_TYPE_LONGDOUBLE, FFI_TYPE_STRUCT):
            return False
        floats += at != _RESULT and code == clibffi.FFI_TYPE_DOUBLE
    fits = floats <= _FLOATS and description.nargs - floats <= _WORDS
    return fits and description.abi == clibffi.FFI_DEFAULT_ABI


def _bits(code):
    # type: (int) -> int
    is_sized = clibffi.FFI_TYPE_UINT8 <= code < FFI_TYPE_STRUCT
    return 8 << (code - clibffi.FFI_TYPE_UINT8 >> 1) if is_sized else 64


def _extended(word, code):
    # type: (int, int) -> int
    bits = _bits(code)
    if bits == 64:
        return word
    low, is_signed = word & (1 << bits) - 1, (code - clibffi.FFI_TYPE_UINT8) & 1
    return (low ^ 1 << bits - 1) - (1 << bits - 1) if is_signed else low


def _load_word(address, offset, code):
    # type: (int, int, int) -> int
    bits = _bits(code)
    if bits == 8:
        return _extended(intmask(raw_load(address, offset, 8, True)), code)
    if bits == 16:
        return _extended(intmask(raw_load(address, offset, 16, True)), code)
    if bits == 32:
        return _extended(intmask(raw_load(address, offset, 32, True)), code)
    return intmask(raw_load(address, offset, 64, True))


@jit.unroll_safe
def _call_directly(description, function, buffer):
    # type: (Any, Any, int) -> None
    w, f = [0] * _WORDS, [0.0] * _FLOATS
    floats = 0
    for at in range(_count(description)):
        code, offset = _code(description, at), _offset(description, at)
        if code == clibffi.FFI_TYPE_DOUBLE:
            f[floats] = lltype.Float.load(buffer, offset)
            floats += 1
        else:
            w[at - floats] = _load_word(buffer, offset, code)
    args = (function, w[0], w[1], w[2], w[3], w[4], w[5])  # type: Any
    args += (f[0], f[1], f[2], f[3], f[4], f[5], f[6], f[7])
    code, offset = _code(description, _RESULT), _offset(description, _RESULT)
    if code == clibffi.FFI_TYPE_DOUBLE:
        lltype.Float.store(buffer, offset, _call_for_float(*args))
        return
    word = _call_for_word(*args)
    if code != clibffi.FFI_TYPE_VOID:
        lltype.Signed.store(buffer, offset, _extended(word, code))


@jit.dont_look_inside
def _call_through_libffi(description, function, buffer):
    # type: (Any, Any, Any) -> None
    with lltype.scoped_alloc(rffi.VOIDPP.TO, description.nargs) as pointers:
        for at in range(description.nargs):
            pointers[at] = rffi.ptradd(buffer, description.exchange_args[at])
        result = rffi.ptradd(buffer, description.exchange_result)
        clibffi.c_ffi_call(description.cif, function, result, pointers)


def jit_ffi_call(description, function, buffer):
    # type: (Any, Any, Any) -> None
    """An integer result fills a whole word."""
    if jit.isconstant(description) and _fits_registers(description):
        _call_directly(description, function, address_in(buffer))
    else:
        _call_through_libffi(description, function, buffer)
