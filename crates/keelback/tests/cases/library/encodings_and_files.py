"""Codecs, packed numbers, buffers and buffered files."""

import os
import sys

from rpython.rlib import rfile, runicode, rutf8
from rpython.rlib.buffer import StringBuffer, SubBuffer
from rpython.rlib.mutbuffer import MutableStringBuffer
from rpython.rlib.rStringIO import RStringIO
from rpython.rlib.rstruct import ieee
from rpython.rlib.rstruct.runpack import runpack

DATA = [b"plain", b"\xc3\xa9\xe2\x82\xac", b"a\xff\xe2\x82b", b"cut\xe2\x82", b"\xed\xa0\x80"]


def show(data):
    return "".join(["%02x" % code for code in bytearray(data)])


def points(text):
    return " ".join(["%x" % ord(character) for character in text])


def explain(errors, encoding, message, data, start, stop):
    print("%s %s %d-%d" % (encoding, message, start, stop))
    return runicode.UNICHR(63), stop


def codecs():
    for data in DATA:
        text, used = runicode.str_decode_utf_8(data, len(data), "replace")
        print("%s, %d" % (points(text), used))
        text, _ = runicode.str_decode_utf_8(data, len(data), "strict", True, explain, True)
        wide = runicode.unicode_encode_utf_16(text, len(text), "strict")
        print(show(wide) + " " + points(runicode.str_decode_utf_16(wide, len(wide), "ignore")[0]))
        print(show(runicode.unicode_encode_ascii(text, len(text), "replace")))
        try:
            print(show(runicode.unicode_encode_utf_8(text, len(text), "strict")))
            print("%d %s" % (rutf8.check_utf8(data, False), list(rutf8.Utf8StringIterator(data))))
        except UnicodeEncodeError:
            print("a surrogate")
        except rutf8.CheckError as error:
            print("bad at %d" % error.pos)
    escaped = b"a\\n\\x41\\u20ac\\101\\q"
    print(points(runicode.str_decode_unicode_escape(escaped, len(escaped), "strict")[0]))
    long_text = rutf8.unichr_as_utf8(0x1F600) * 20 + DATA[1]
    index = rutf8.create_utf8_index_storage(long_text, 22)
    print("%x" % rutf8.codepoint_at_index(long_text, index, 21))


def numbers(one):
    for x in [0.0, -1.5 * one, 0.1, 65504.0, 6e-8, float("inf")]:
        bits = [ieee.float_pack(x, size) for size in (2, 4, 8)]
        print("%x %x %x %g" % (bits[0], bits[1], bits[2], ieee.float_unpack(bits[0], 2)))
    buffer = MutableStringBuffer(6)
    ieee.pack_float(buffer, one, 2.5, 4, True)
    data = buffer.finish()
    print("%s %f" % (show(data), ieee.unpack_float(data[1:5], True)))
    print("%s %d" % (runpack(">bHh", data), runpack("<I", b"\xff" * 4 * one)))
    print(show(SubBuffer(StringBuffer(data), 1, 2).as_str()))
    memory = RStringIO()
    memory.write(b"ab\ncd")
    memory.seek(one)
    memory.write(b"B")
    print(show(memory.readline()) + " " + show(memory.getvalue()))


def files():
    path = "rfile_%d.tmp" % os.getpid()
    with rfile.create_file(path, "w+") as file:
        file.write(b"one\ntwo\n")
        file.seek(0)
        print("%s %s %d" % (show(file.readline(2)), show(file.readline()), file.tell()))
    os.unlink(path)
    try:
        rfile.create_file(path)
    except IOError as error:
        print(error.errno)
    pipe = rfile.create_popen_file("echo hi; exit 3", "r")
    print("%s %d" % (show(pipe.read()), pipe.close() >> 8))
    stdin, stdout, _ = rfile.create_stdio()
    stdout.write(stdin.readline() + b"in order\n")
    print("done")


def entry_point(argv):
    codecs()
    numbers(len(argv))
    files()
    return 0


if __name__ == "__main__":
    sys.exit(entry_point(sys.argv))
