"""libffi: calls and callbacks whose signatures are known only at run time.

The layouts and constants are those of its stable interface on x86-64.
"""

from __future__ import absolute_import

from rpython._prelude.intrinsics import generic, generic_on, memo
from rpython.rlib.rarithmetic import intmask
from rpython.rlib.rdynload import DLLHANDLE, DLOpenError, dlclose, dlopen, dlsym
from rpython.rtyper.lltypesystem import lltype, rffi
from rpython.translator.tool.cbuild import ExternalCompilationInfo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
FFI_OK, FFI_BAD_TYPEDEF = 0, 1
FFI_DEFAULT_ABI = 2
FFI_ABI = rffi.UINT
FFI_TYPE_VOID, FFI_TYPE_FLOAT, FFI_TYPE_DOUBLE, FFI_TYPE_LONGDOUBLE = 0, 2, 3, 4
FFI_TYPE_UINT8, FFI_TYPE_STRUCT, FFI_TYPE_POINTER = 5, 13, 14
FUNCFLAG_STDCALL, FUNCFLAG_CDECL, FUNCFLAG_PYTHONAPI = 0, 1, 4
FUNCFLAG_USE_ERRNO, FUNCFLAG_USE_LASTERROR = 8, 16

ffi_arg = size_t = lltype.Unsigned
VOIDPP = rffi.VOIDPP
FFI_TYPE_P = lltype.Ptr(lltype.ForwardReference())
FFI_TYPE_PP = rffi.CArrayPtr(FFI_TYPE_P)
FFI_TYPE_P.TO.become(
    rffi.CStruct(
        "_ffi_type",
        ("size", size_t),
        ("alignment", rffi.USHORT),
        ("type", rffi.USHORT),
        ("elements", FFI_TYPE_PP),
    )
)
FFI_TYPE_NULL = lltype.nullptr(FFI_TYPE_P.TO)
FFI_STRUCT_P = lltype.Ptr(
    lltype.Struct("FFI_STRUCT", ("ffistruct", FFI_TYPE_P.TO), ("members", lltype.Array(FFI_TYPE_P)))
)
FFI_CIFP = lltype.Ptr(lltype.OpaqueType("ffi_cif", {"getsize": lambda: 32}))
FFI_CLOSUREP = rffi.CStructPtr(
    "ffi_closure",
    ("tramp", rffi.CFixedArray(rffi.CHAR, 32)),
    ("cif", FFI_CIFP),
    ("fun", rffi.VOIDP),
    ("user_data", rffi.VOIDP),
    hints={"typedef": True},
)
CALLBACK_TP = rffi.CCallback([FFI_CIFP, rffi.VOIDP, VOIDPP, rffi.VOIDP], lltype.Void)


def _simple(code, size):
    # type: (int, int) -> Any
    return rffi.make(FFI_TYPE_P.TO, c_size=size, c_alignment=size, c_type=code)


ffi_type_void = _simple(FFI_TYPE_VOID, 1)
ffi_type_float = _simple(FFI_TYPE_FLOAT, 4)
ffi_type_double = _simple(FFI_TYPE_DOUBLE, 8)
ffi_type_longdouble = _simple(FFI_TYPE_LONGDOUBLE, 16)
ffi_type_pointer = _simple(FFI_TYPE_POINTER, 8)
_INTEGERS = [_simple(FFI_TYPE_UINT8 + _at, 1 << _at // 2) for _at in range(8)]
ffi_type_uint8, ffi_type_sint8, ffi_type_uint16, ffi_type_sint16 = _INTEGERS[:4]
ffi_type_uint32, ffi_type_sint32, ffi_type_uint64, ffi_type_sint64 = _INTEGERS[4:]
ffi_type_uchar, ffi_type_schar, ffi_type_ushort, ffi_type_sshort = _INTEGERS[:4]
ffi_type_uint, ffi_type_sint, ffi_type_ulong, ffi_type_slong = _INTEGERS[4:]


@memo
def cast_type_to_ffitype(of_type):
    # type: (Any) -> Any
    if isinstance(of_type, lltype.Ptr):
        return ffi_type_pointer
    if of_type.passed_as == "word":
        return _INTEGERS[2 * (of_type.size.bit_length() - 1) + of_type.signed]
    floats = {4: ffi_type_float, 8: ffi_type_double, 16: ffi_type_longdouble}
    return floats.get(of_type.size, ffi_type_void)


eci = ExternalCompilationInfo(libraries=["ffi"])


def external(name, args, result, **options):
    # type: (str, Any, Any, **Any) -> Any
    return rffi.llexternal(name, args, result, compilation_info=eci, **options)


c_ffi_prep_cif = external(
    "ffi_prep_cif", [FFI_CIFP, FFI_ABI, rffi.UINT, FFI_TYPE_P, FFI_TYPE_PP], rffi.INT
)
c_ffi_prep_cif_var = external(
    "ffi_prep_cif_var", [FFI_CIFP, FFI_ABI, rffi.UINT, rffi.UINT, FFI_TYPE_P, FFI_TYPE_PP], rffi.INT
)
c_ffi_call = external(
    "ffi_call", [FFI_CIFP, rffi.VOIDP, rffi.VOIDP, VOIDPP], lltype.Void, save_err=rffi.RFFI_ERR_ALL
)
c_ffi_closure_alloc = external("ffi_closure_alloc", [size_t, VOIDPP], FFI_CLOSUREP)
c_ffi_closure_free = external("ffi_closure_free", [FFI_CLOSUREP], lltype.Void)
c_ffi_prep_closure_loc = external(
    "ffi_prep_closure_loc", [FFI_CLOSUREP, FFI_CIFP, CALLBACK_TP, rffi.VOIDP, rffi.VOIDP], rffi.INT
)
# For a closure from `closureHeap`.
c_ffi_prep_closure = external(
    "ffi_prep_closure", [FFI_CLOSUREP, FFI_CIFP, CALLBACK_TP, rffi.VOIDP], rffi.INT
)


_mmap = rffi.llexternal("mmap", [rffi.VOIDP, size_t] + [rffi.INT] * 3 + [rffi.LONG], rffi.LONG)
_PAGE, _READ_WRITE_EXECUTE, _PRIVATE_ANONYMOUS = 4096, 7, 0x22


class ClosureHeap(object):
    """Closures whose own address is the one that C calls."""

    def __init__(self):
        # type: () -> None
        self._cleanup_()

    def _cleanup_(self):
        # type: () -> None
        self.unused = []  # type: list[int]

    def alloc(self):
        # type: () -> Any
        if not self.unused:
            page = _mmap(None, _PAGE, _READ_WRITE_EXECUTE, _PRIVATE_ANONYMOUS, -1, 0)
            if page == -1:
                raise MemoryError
            size = rffi.sizeof(FFI_CLOSUREP.TO)
            self.unused = [page + at * size for at in range(_PAGE // size)]
        return rffi.cast(FFI_CLOSUREP, self.unused.pop())

    def free(self, closure):
        # type: (Any) -> None
        self.unused.append(rffi.cast(lltype.Signed, closure))


closureHeap = ClosureHeap()


class LibFFIError(Exception):
    pass


def get_libc_name():
    # type: () -> str
    return "libc.so.6"


def make_struct_ffitype_e(size, aligment, field_types, track_allocation=True):
    # type: (int, int, list[Any], bool) -> Any
    """Its `ffistruct` is the type. libffi works out a size and an alignment that are zero."""
    struct = lltype.malloc(FFI_STRUCT_P.TO, len(field_types) + 1, flavor="raw", zero=True)
    struct.ffistruct.c_size = size
    struct.ffistruct.c_alignment = aligment
    struct.ffistruct.c_type = FFI_TYPE_STRUCT
    struct.ffistruct.c_elements = lltype.direct_arrayitems(struct.members)
    for at in range(len(field_types)):
        struct.members[at] = field_types[at]
    return struct


@generic
def push_arg_as_ffiptr(ffi_type, value, buffer):
    # type: (Any, Any, Any) -> None
    """Stores a value where libffi takes an argument or a result from."""
    code, size, address = (
        intmask(ffi_type.c_type),
        intmask(ffi_type.c_size),
        lltype.cast_ptr_to_int(buffer),
    )
    if lltype.typeOf(value).passed_as == "float":
        if code == FFI_TYPE_FLOAT:
            rffi.FLOAT.store(address, 0, value)
        else:
            rffi.DOUBLE.store(address, 0, value)
        return
    word = rffi.cast(lltype.Signed, value)
    for at in range(size):
        buffer[at] = chr(word >> 8 * at & 0xFF)


def _word_sized(size):
    # type: (int) -> int
    return max(intmask(size), 8)


class AbstractFuncPtr(object):
    def __init__(self, name, argtypes, restype, flags=FUNCFLAG_CDECL):
        # type: (str, list[Any], Any, int) -> None
        self.name = name
        self.argtypes = argtypes
        self.restype = restype
        self.flags = flags
        self.ll_argtypes = lltype.malloc(FFI_TYPE_PP.TO, len(argtypes), flavor="raw")
        self.ll_cif = lltype.malloc(FFI_CIFP.TO, flavor="raw")
        for at in range(len(argtypes)):
            self.ll_argtypes[at] = argtypes[at]
        if c_ffi_prep_cif(self.ll_cif, FFI_DEFAULT_ABI, len(argtypes), restype, self.ll_argtypes):
            raise LibFFIError

    def __del__(self):
        # type: () -> None
        lltype.free(self.ll_cif, flavor="raw")
        lltype.free(self.ll_argtypes, flavor="raw")


class RawFuncPtr(AbstractFuncPtr):
    def __init__(self, name, argtypes, restype, funcsym, flags=FUNCFLAG_CDECL, keepalive=None):
        # type: (str, list[Any], Any, Any, int, Any) -> None
        AbstractFuncPtr.__init__(self, name, argtypes, restype, flags)
        self.funcsym = funcsym
        self.keepalive = keepalive

    def call_with(self, buffers, result):
        # type: (list[Any], Any) -> None
        if len(buffers) != len(self.argtypes):
            raise TypeError("wrong number of arguments")
        with lltype.scoped_alloc(VOIDPP.TO, len(buffers)) as pointers:
            for at in range(len(buffers)):
                pointers[at] = buffers[at]
            c_ffi_call(self.ll_cif, self.funcsym, result, pointers)

    call = call_with


class FuncPtr(RawFuncPtr):
    """Takes its arguments one at a time."""

    def __init__(self, name, argtypes, restype, funcsym, flags=FUNCFLAG_CDECL, keepalive=None):
        # type: (str, list[Any], Any, Any, int, Any) -> None
        RawFuncPtr.__init__(self, name, argtypes, restype, funcsym, flags, keepalive)
        self.pushed = []  # type: list[Any]

    @generic
    def push_arg(self, value):
        # type: (Any) -> None
        if len(self.pushed) == len(self.argtypes):
            raise TypeError("too many arguments")
        ffi_type = self.argtypes[len(self.pushed)]
        buffer = lltype.malloc(rffi.VOIDP.TO, _word_sized(intmask(ffi_type.c_size)), flavor="raw")
        push_arg_as_ffiptr(ffi_type, value, buffer)
        self.pushed.append(buffer)

    @generic_on(1)
    def call(self, result_type):  # type: ignore[override]
        # type: (Any) -> Any
        try:
            with lltype.scoped_alloc(
                rffi.VOIDP.TO, _word_sized(intmask(self.restype.c_size))
            ) as result:
                self.call_with(self.pushed, result)
                return result_type.load(lltype.cast_ptr_to_int(result), 0)
        finally:
            while self.pushed:
                lltype.free(self.pushed.pop(), flavor="raw")


class RawCDLL(object):
    def __init__(self, handle):
        # type: (Any) -> None
        self.lib = handle

    def getpointer(self, name, argtypes, restype, flags=FUNCFLAG_CDECL):
        # type: (str, list[Any], Any, int) -> FuncPtr
        return FuncPtr(name, argtypes, restype, dlsym(self.lib, name), flags, self)

    def getrawpointer(self, name, argtypes, restype, flags=FUNCFLAG_CDECL):
        # type: (str, list[Any], Any, int) -> RawFuncPtr
        return RawFuncPtr(name, argtypes, restype, dlsym(self.lib, name), flags, self)

    def getaddressindll(self, name):
        # type: (str) -> Any
        return dlsym(self.lib, name)


class CDLL(RawCDLL):
    """The library stays loaded until the program ends."""

    def __init__(self, libname, mode=-1):
        # type: (str, int) -> None
        RawCDLL.__init__(self, dlopen(libname, mode))
