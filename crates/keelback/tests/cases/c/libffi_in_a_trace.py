"""A hot loop calls C by name, through a pointer and through libffi."""
from __future__ import print_function

from rpython.rlib import clibffi, jit, jit_libffi, rdynload
from rpython.rlib.rarithmetic import intmask, r_singlefloat
from rpython.rtyper.lltypesystem import lltype, rffi

labs = rffi.llexternal("labs", [rffi.LONG], rffi.LONG)
driver = jit.JitDriver(greens=["function"], reds="auto")


class Function(object):
    _immutable_fields_ = ["description"]

    def __init__(self, library, name, params, result):
        with rffi.scoped_str2charp(name) as symbol:
            self.address = rdynload.dlsym(library, symbol)
        description = lltype.malloc(jit_libffi.CIF_DESCRIPTION, len(params), flavor="raw")
        description.abi = clibffi.FFI_DEFAULT_ABI
        description.nargs = len(params)
        description.rtype = result
        description.atypes = lltype.malloc(jit_libffi.FFI_TYPE_PP.TO, len(params), flavor="raw")
        for at in range(len(params)):
            description.atypes[at] = params[at]
            description.exchange_args[at] = 32 + 8 * at
        description.exchange_result = 24
        description.exchange_size = 64
        assert jit_libffi.jit_ffi_prep_cif(description) == clibffi.FFI_OK
        self.description = description


def repeat(function, count):
    total = 0.0
    while count > 0:
        driver.jit_merge_point(function=function)
        buffer = lltype.malloc(rffi.CCHARP.TO, 64, flavor="raw")
        rffi.cast(rffi.DOUBLEP, buffer)[4] = 1.5
        rffi.cast(rffi.INTP, buffer)[10] = rffi.cast(rffi.INT, count % 4 - 2)
        jit_libffi.jit_ffi_call(function.description, function.address, buffer)
        total += rffi.cast(rffi.DOUBLEP, buffer)[3] + labs(count % 3 - 1)
        lltype.free(buffer, flavor="raw")
        count -= 1
    return total


def scaled(cif, result, args, data):
    rffi.cast(rffi.DOUBLEP, result)[0] = rffi.cast(rffi.DOUBLEP, args[0])[0] * rffi.cast(lltype.Signed, data)


def main(argv):
    name = rffi.str2charp("libm.so.6")
    library = rdynload.dlopen(name)
    params = [clibffi.ffi_type_double, clibffi.cast_type_to_ffitype(rffi.INT)]
    print("%f" % repeat(Function(library, "ldexp", params, clibffi.ffi_type_double), 6000))
    function, closure = Function(library, "ldexp", params, clibffi.ffi_type_double), clibffi.closureHeap.alloc()
    clibffi.c_ffi_prep_closure(closure, function.description.cif, scaled, rffi.cast(rffi.VOIDP, 4))
    function.address = rffi.cast(rffi.VOIDP, closure)
    print("%f" % repeat(function, 6000))
    try:
        Function(library, "no_such_function", params, clibffi.ffi_type_void)
    except KeyError:
        print("no symbol")
    try:
        clibffi.CDLL("libno_such_library.so")
    except rdynload.DLOpenError as error:
        print(error.msg.split(":")[0])
    atoi = clibffi.CDLL(clibffi.get_libc_name()).getpointer("atoi", [clibffi.ffi_type_pointer], clibffi.ffi_type_sint)
    with rffi.scoped_str2charp("-12") as digits:
        atoi.push_arg(digits)
        print("%d" % intmask(atoi.call(rffi.INT)))
    root = clibffi.CDLL("libm.so.6").getpointer("sqrtf", [clibffi.ffi_type_float], clibffi.ffi_type_float)
    root.push_arg(r_singlefloat(6.25))
    print("%f" % float(root.call(rffi.FLOAT)))
    return 0
