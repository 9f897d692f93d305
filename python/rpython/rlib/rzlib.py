"""Compression and checksums, by the system's zlib. Only a program that uses them links it."""

from __future__ import absolute_import

import zlib

from rpython.rlib import _libc
from rpython.rlib.rarithmetic import intmask, r_uint
from rpython.rtyper.lltypesystem import lltype, rffi
from rpython.translator.tool.cbuild import ExternalCompilationInfo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

Z_NO_FLUSH, Z_PARTIAL_FLUSH, Z_SYNC_FLUSH, Z_FULL_FLUSH, Z_FINISH, Z_BLOCK = range(6)
Z_BUF_ERROR, Z_MEM_ERROR, Z_DATA_ERROR, Z_STREAM_ERROR = range(-5, -1)
Z_OK, Z_STREAM_END, Z_NEED_DICT = range(3)
Z_DEFAULT_COMPRESSION, Z_NO_COMPRESSION, Z_BEST_SPEED, Z_BEST_COMPRESSION = -1, 0, 1, 9
Z_DEFAULT_STRATEGY, Z_FILTERED, Z_HUFFMAN_ONLY, Z_RLE, Z_FIXED = range(5)
Z_DEFLATED = DEFLATED = 8
ZLIB_VERSION = zlib.ZLIB_VERSION
MAX_WBITS = 15
DEF_MEM_LEVEL = 8
MAX_MEM_LEVEL = 9
CRC32_DEFAULT_START = 0
ADLER32_DEFAULT_START = 1
OUTPUT_BUFFER_SIZE = 1 << 15
# zlib counts in 32 bits.
INPUT_BUFFER_MAX = 1 << 30
_END = 0x7FFFFFFFFFFFFFFF

z_stream = rffi.CStruct(
    "z_stream",
    ("next_in", rffi.CCHARP), ("avail_in", rffi.UINT), ("total_in", rffi.ULONG),
    ("next_out", rffi.CCHARP), ("avail_out", rffi.UINT), ("total_out", rffi.ULONG),
    ("msg", rffi.CCHARP), ("own", rffi.CFixedArray(rffi.LONG, 7)),
)  # fmt: skip
z_stream_p = lltype.Ptr(z_stream)
null_stream = lltype.nullptr(z_stream)
eci = ExternalCompilationInfo(libraries=["z"])


def _external(name, parameters, result=rffi.INT):
    # type: (str, list[Any], Any) -> Callable[..., Any]
    return rffi.llexternal(
        name, parameters, result, compilation_info=eci, random_effects_on_gcobjs=False
    )


_BYTES = [rffi.CCHARP, rffi.INT]
_version = _external("zlibVersion", [], rffi.CCHARP)
_describe = _external("zError", [rffi.INT], rffi.CCHARP)
_crc32 = _external("crc32_z", [rffi.ULONG, rffi.CCHARP, rffi.SIZE_T], rffi.ULONG)
_adler32 = _external("adler32_z", [rffi.ULONG, rffi.CCHARP, rffi.SIZE_T], rffi.ULONG)
_deflateInit = _external("deflateInit2_", [z_stream_p] + [rffi.INT] * 5 + _BYTES)
_inflateInit = _external("inflateInit2_", [z_stream_p, rffi.INT] + _BYTES)
_deflate = _external("deflate", [z_stream_p, rffi.INT])
_inflate = _external("inflate", [z_stream_p, rffi.INT])
_deflateEnd = _external("deflateEnd", [z_stream_p])
_inflateEnd = _external("inflateEnd", [z_stream_p])
_deflateCopy = _external("deflateCopy", [z_stream_p, z_stream_p])
_inflateCopy = _external("inflateCopy", [z_stream_p, z_stream_p])
_deflateSetDictionary = _external("deflateSetDictionary", [z_stream_p] + _BYTES)
_inflateSetDictionary = _external("inflateSetDictionary", [z_stream_p] + _BYTES)


class RZlibError(Exception):
    def __init__(self, msg):
        # type: (str) -> None
        self.msg = msg

    def __str__(self):
        # type: () -> str
        return self.msg

    @staticmethod
    def fromstream(stream, code, while_doing):
        # type: (Any, int, str) -> RZlibError
        reason = rffi.charp2str(stream.c_msg if stream.c_msg else _describe(code))
        if code == Z_BUF_ERROR:
            reason = "incomplete or truncated stream"
        return RZlibError("Error %d %s: %s" % (code, while_doing, reason))


def zlibVersion():
    # type: () -> str
    return rffi.charp2str(_version())


def crc32(data, start=CRC32_DEFAULT_START):
    # type: (bytes, int) -> int
    return _crc32(r_uint(start), data, len(data))


def adler32(data, start=ADLER32_DEFAULT_START):
    # type: (bytes, int) -> int
    return _adler32(r_uint(start), data, len(data))


def _new_stream():
    # type: () -> Any
    return lltype.malloc(z_stream, flavor="raw", zero=True)


def _started(stream, code):
    # type: (Any, int) -> Any
    if code == Z_OK:
        return stream
    lltype.free(stream, flavor="raw")
    if code == Z_MEM_ERROR:
        raise MemoryError
    raise ValueError("Invalid initialization option")


def deflateInit(
    level=Z_DEFAULT_COMPRESSION,
    method=Z_DEFLATED,
    wbits=MAX_WBITS,
    memLevel=DEF_MEM_LEVEL,
    strategy=Z_DEFAULT_STRATEGY,
    zdict=None,
):
    # type: (int, int, int, int, int, bytes | None) -> Any
    stream = _new_stream()
    size = rffi.sizeof(z_stream)
    _started(
        stream, _deflateInit(stream, level, method, wbits, memLevel, strategy, _version(), size)
    )
    if zdict is not None:
        deflateSetDictionary(stream, zdict)
    return stream


def inflateInit(wbits=MAX_WBITS, zdict=None):
    # type: (int, bytes | None) -> Any
    stream = _new_stream()
    _started(stream, _inflateInit(stream, wbits, _version(), rffi.sizeof(z_stream)))
    if zdict is not None and wbits < 0:
        inflateSetDictionary(stream, zdict)
    return stream


def deflateCopy(source):
    # type: (Any) -> Any
    stream = _new_stream()
    return _started(stream, _deflateCopy(stream, source))


def inflateCopy(source):
    # type: (Any) -> Any
    stream = _new_stream()
    return _started(stream, _inflateCopy(stream, source))


def deflateEnd(stream):
    # type: (Any) -> None
    _deflateEnd(stream)
    lltype.free(stream, flavor="raw")


def inflateEnd(stream):
    # type: (Any) -> None
    _inflateEnd(stream)
    lltype.free(stream, flavor="raw")


def deflateSetDictionary(stream, data):
    # type: (Any, bytes) -> None
    if _deflateSetDictionary(stream, data, len(data)) != Z_OK:
        raise RZlibError("the stream cannot take a dictionary now")


def inflateSetDictionary(stream, data):
    # type: (Any, bytes) -> None
    if _inflateSetDictionary(stream, data, len(data)) != Z_OK:
        raise RZlibError("the stream was not compressed with this dictionary")


def _pump(stream, inflates, data, flush, limit):
    # type: (Any, bool, bytes, int, int) -> tuple[bytes, int, int]
    """At most `limit` bytes of output, zlib's last code, and how much input is left."""
    pieces = []
    code = Z_OK
    left = len(data)
    with _libc.copied(data) as source, _libc.scratch(OUTPUT_BUFFER_SIZE) as target:
        while limit > 0 and code == Z_OK:
            given, room = min(left, INPUT_BUFFER_MAX), min(limit, OUTPUT_BUFFER_SIZE)
            stream.c_next_in = rffi.ptradd(source, len(data) - left)
            stream.c_next_out = target
            rffi.setintfield(stream, "c_avail_in", given)
            rffi.setintfield(stream, "c_avail_out", room)
            mode = flush if given == left else Z_NO_FLUSH
            code = _inflate(stream, mode) if inflates else _deflate(stream, mode)
            made = room - intmask(stream.c_avail_out)
            left -= given - intmask(stream.c_avail_in)
            limit -= made
            pieces.append(_libc.read(target, made))
            if left == 0 and made < room:
                break
    # There was merely nothing to do.
    code = Z_OK if code == Z_BUF_ERROR else code
    if code < 0:
        doing = "while decompressing data" if inflates else "while compressing"
        raise RZlibError.fromstream(stream, code, doing)
    return b"".join(pieces), code, left


def compress(stream, data, flush=Z_NO_FLUSH):
    # type: (Any, bytes, int) -> bytes
    return _pump(stream, False, data, flush, _END)[0]


def decompress(stream, data, flush=Z_SYNC_FLUSH, max_length=_END, zdict=None):
    # type: (Any, bytes, int, int, bytes | None) -> tuple[bytes, bool, int]
    """The output, whether the stream has ended, and how many bytes at the end were not used."""
    output, code, left = _pump(stream, True, data, Z_SYNC_FLUSH, max_length)
    if code == Z_NEED_DICT:
        if zdict is None:
            raise RZlibError.fromstream(stream, code, "while decompressing data")
        inflateSetDictionary(stream, zdict)
        return decompress(stream, data[len(data) - left :], flush, max_length)
    if flush == Z_FINISH and code != Z_STREAM_END and len(output) < max_length:
        raise RZlibError.fromstream(stream, Z_BUF_ERROR, "while decompressing data")
    return output, code == Z_STREAM_END, left
