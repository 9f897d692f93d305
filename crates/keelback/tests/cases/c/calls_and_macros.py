"""Functions, macros and variables of C, from libraries and from the program's own source."""
from __future__ import print_function

import errno

from rpython.rlib import rposix
from rpython.rlib.rarithmetic import intmask, r_singlefloat
from rpython.rtyper.lltypesystem import lltype, rffi
from rpython.rtyper.tool import rffi_platform
from rpython.translator.tool.cbuild import ExternalCompilationInfo

eci = ExternalCompilationInfo(
    includes=["ctype.h", "errno.h", "limits.h", "math.h", "stdio.h", "stdlib.h", "sys/time.h", "unistd.h"],
    libraries=["m"],
    post_include_bits=[
        """
        #define TWICE(x) ((x) * 2)
        #define GREETING "hello"
        struct record { char skipped[3]; unsigned short count; double weight; char name[8]; };
        RPY_EXTERN int calls;
        RPY_EXTERN void in_another_library(void);
        RPY_EXTERN void fill(struct record *);
        RPY_EXTERN signed char narrow(signed char, float);
        RPY_EXTERN double many(long, double, long, long, long, long, long, long, double);
        """
    ],
    separate_module_sources=[
        """
        #include <string.h>
        int calls;
        void fill(struct record *r) { calls++; r->count = 65535; r->weight = 1.5; strcpy(r->name, "ada"); }
        signed char narrow(signed char a, float b) { calls++; return a + b; }
        double many(long a, double b, long c, long d, long e, long f, long g, long h, double i) {
            return a + b + c + d + e + f + g * 100 + h * 1000 + i;
        }
        """
    ],
)


class CConfig:
    _compilation_info_ = eci
    RECORD = rffi_platform.Struct("struct record", [("weight", rffi.DOUBLE), ("count", rffi.INT), ("name", rffi.CFixedArray(rffi.CHAR, 1))])
    INT_MIN = rffi_platform.ConstantInteger("INT_MIN")
    ABSENT = rffi_platform.DefinedConstantInteger("NO_SUCH_MACRO")
    GREETING = rffi_platform.DefinedConstantString("GREETING")
    HAS_EOF = rffi_platform.Defined("EOF")
    TIME = rffi_platform.SimpleType("time_t", rffi.INT)
    TIMEVAL_SIZE = rffi_platform.SizeOf("struct timeval")
    HAS_GETPID = rffi_platform.Has("getpid")
    HAS_LATER = rffi_platform.Has("in_another_library")
    HAS_NOTHING = rffi_platform.Has("no_such_function")


found = rffi_platform.configure(CConfig)
RECORD = found.pop("RECORD")
found["TIME"] = rffi.sizeof(found["TIME"])
PROBED = " ".join("%s=%s" % item for item in sorted(found.items()))


def external(name, args, result, **options):
    return rffi.llexternal(name, args, result, compilation_info=eci, **options)


strlen = rffi.llexternal("strlen", [rffi.CCHARP], rffi.SIZE_T)
hypot = external("hypot", [rffi.DOUBLE, rffi.DOUBLE], rffi.DOUBLE, elidable_function=True, releasegil=False)
strtol = external("strtol", [rffi.CCHARP, rffi.CCHARPP, rffi.INT], rffi.LONG)
snprintf = external("snprintf", [rffi.CCHARP, rffi.SIZE_T, rffi.CCHARP, rffi.INT, rffi.DOUBLE], rffi.INT)
close = external("close", [rffi.INT], rffi.INT, save_err=rffi.RFFI_SAVE_ERRNO)
write = external("write", [rffi.INT, rffi.CCHARP, rffi.SIZE_T], rffi.SSIZE_T)
twice = external("TWICE", [rffi.INT], rffi.INT, macro=True)
long_max = external("LONG_MAX", [], rffi.LONG, macro="value")
fill = external("fill", [lltype.Ptr(RECORD)], lltype.Void)
narrow = external("narrow", [rffi.SIGNEDCHAR, rffi.FLOAT], rffi.SIGNEDCHAR)
many = external("many", [rffi.LONG, rffi.DOUBLE] + [rffi.LONG] * 6 + [rffi.DOUBLE], rffi.DOUBLE)
get_calls, set_calls = rffi.CExternVariable(rffi.INT, "calls", eci, c_type="int")


def main(argv):
    print(PROBED)
    print("%d %f" % (intmask(strlen("four" * len(argv))), hypot(3.0, 4.0)))
    print("%d %d %d" % (strtol("-ff", lltype.nullptr(rffi.CCHARPP.TO), 16), twice(-21), long_max()))
    with rffi.scoped_alloc_buffer(32) as buffer:
        print(buffer.str(snprintf(buffer.raw, 32, "%04d|%.2f", 42, 0.125)))
    print("%d %d" % (close(-1), rposix.get_saved_errno() == errno.EBADF))
    write(1, "in order\n", 9)
    set_calls(rffi.cast(rffi.INT, 10))
    with lltype.scoped_alloc(RECORD) as record:
        fill(record)
        print("%d %f %s" % (intmask(record.c_count), record.c_weight, rffi.charp2str(rffi.cast(rffi.CCHARP, record.c_name))))
    print("%d %d" % (intmask(narrow(-100, r_singlefloat(2.0))), intmask(get_calls())))
    print("%f" % many(1, 0.5, 2, 3, 4, 5, 6, 7, 0.25))
    return 0
