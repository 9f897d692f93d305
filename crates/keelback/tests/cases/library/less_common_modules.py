"""Marshalling, terminals, complex numbers, raw buffers, the locale and Unicode's rarer tables."""

import os
import time

from rpython.rlib import (
    buffer,
    rbisect,
    rcomplex,
    rdtoa,
    rlocale,
    rmarshal,
    rmmap,
    rposix,
    rposix_environ,
    rtermios,
    runicode,
    rurandom,
    rutf8,
)
from rpython.rlib.rarithmetic import byteswap, intmask, r_uint32
from rpython.rlib.rbigint import _divrem1, rbigint
from rpython.rlib.rshrinklist import AbstractShrinkList
from rpython.rlib.unicodedata import unicodedb
from rpython.rtyper.annlowlevel import llstr
from rpython.rtyper.lltypesystem import llmemory, lltype, rffi, rstr
from rpython.rtyper.lltypesystem.module.ll_math import math_fmod

RECORD = (int, [(bytes, float)], {int: bool})
marshal, unmarshal = rmarshal.get_marshaller(RECORD), rmarshal.get_unmarshaller(RECORD)
ENTRY = rffi.CStruct("entry", ("key", rffi.LONG), ("name", rffi.CCHARP), ("weight", rffi.DOUBLE))
EOF = rffi.CConstant("EOF", rffi.INT)
escape = rutf8.make_utf8_escape_function(quotes=True, prefix=b"u")


def text(data):
    return "".join([chr(code) for code in bytearray(data)])


def marshalling():
    written = []
    marshal(written, (1 << 40, [(b"pi", 3.25)], {-1: True}))
    data = bytes(bytearray(written))
    number, pairs, table = unmarshal(data)
    print("%d %d %s %.2f %d" % (len(data), number, text(pairs[0][0]), pairs[0][1], table[-1]))
    try:
        unmarshal(data[:-1])
    except ValueError:
        print("cut short")


def terminals():
    master, slave = os.openpty()
    inputs, outputs, control, local, speed, _, keys = rtermios.tcgetattr(slave)
    quiet = inputs, outputs, control, local & ~rtermios.ECHO, speed, speed, keys
    rtermios.tcsetattr(slave, rtermios.TCSANOW, quiet)
    print("%d %d" % (local & rtermios.ECHO, rtermios.tcgetattr(slave)[3] & rtermios.ECHO))
    os.closerange(master, master + 1)
    os.close(slave)
    try:
        rtermios.tcdrain(slave)
    except OSError as error:
        print(os.strerror(error.errno))


def system():
    print("%d %d" % (os.statvfs("/").f_namemax == os.statvfs("/")[9], rposix.cpu_count() > 0))
    print("%d %d" % (os.stat("/dev/null").st_rdev, len(rurandom.urandom(None, 5))))
    rposix_environ.r_putenv("LESS_COMMON", "set")
    print(rposix_environ.r_getenv("LESS_COMMON"))
    print(rffi.charp2str(rlocale.localeconv().c_decimal_point))
    memory = rmmap.mmap(-1, 8192)
    memory.madvise(rmmap.MADV_SEQUENTIAL, 0, 1 << 20)
    memory.close()


def dates():
    moment = time.gmtime(951782400.5)
    print("%s, day %d, weekday %d" % (time.asctime(moment), moment.tm_yday, moment[6]))
    print("%s %d" % (time.strftime("%Y-%m-%d %j", moment), time.mktime(time.localtime(1e9)) == 1e9))
    print("%d" % EOF)


def numbers():
    print("%.3f %.3f" % rcomplex.c_sqrt(-4.0, 0.0))
    print("%.3f %.3f" % rcomplex.c_div(rcomplex.c_pow((1.0, 1.0), (2.0, 0.0)), (1.0, 2.0)))
    try:
        rcomplex.c_log(0.0, 0.0)
    except ValueError:
        print("pole")
    quotient, remainder = _divrem1(rbigint.fromint(-17), 5)
    print("%d %d %.1f" % (quotient.toint(), remainder, math_fmod(-7.0, 2.0)))
    print(rbigint([5, 1], -1).add(rbigint.fromint(6)).str())
    print("%x %d" % (intmask(byteswap(r_uint32(0x1234))), rbisect.bisect_right([1, 2, 2, 2], 2, 3)))
    with rffi.scoped_str2charp("-1.5e2e") as start, lltype.scoped_alloc(rffi.CCHARPP.TO, 1) as end:
        print("%.1f %s" % (rdtoa.dg_strtod(start, end), rffi.charp2str(end[0])))


def buffers():
    raw = buffer.RawByteBuffer(8)
    window = buffer.SubBuffer(buffer.SubBuffer(raw, 1, 6), 1, -1)
    window.typed_write(rffi.USHORT, 0, 0x6261)
    print("%d %d" % (window.getlength(), intmask(raw.typed_read(rffi.UINT, 0))))
    print(rffi.charp2str(window.get_raw_address()))
    start = rffi.offsetof(rstr.STR, "chars") + rffi.itemoffsetof(rstr.STR.chars, 0)
    print(rffi.charp2str(rffi.cast(rffi.CCHARP, llmemory.cast_ptr_to_adr(llstr(b"laid")) + start)))


def made():
    entry = rffi.make(ENTRY, c_weight=2.5, c_key=7)
    print("%d %.1f" % (entry.c_key, entry.c_weight))
    lltype.free(entry, flavor="raw")


def characters():
    print("%d %d %d" % (unicodedb.digit(0xB2), unicodedb.combining(0x301), unicodedb.mirrored(40)))
    print("%x %s" % (unicodedb.composition(0x65, 0x301), unicodedb.decomposition(0xE9)))
    print(text(escape(b"it's \xc3\xa9\n")))
    word = b"\xc3\xa9\xe2\x82\xac".decode("utf-8")
    print(text(runicode.unicode_encode_unicode_escape(word, 2, "strict")))
    print(len(runicode.unicode_encode_raw_unicode_escape(word, 2, "strict")))


class Evens(AbstractShrinkList):
    def must_keep(self, number):
        return number % 2 == 0


def main(argv):
    marshalling()
    terminals()
    system()
    dates()
    numbers()
    buffers()
    made()
    characters()
    evens = Evens()
    for number in range(17):
        evens.append(number)
    print(len(evens.items()))
    return 0
