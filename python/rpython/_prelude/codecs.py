"""ASCII, Latin-1 and UTF-8. Native functions know each by the highest code point that it holds."""

from rpython._prelude.characters import alike, recast, whole
from rpython._prelude.intrinsics import PY3, generic, is_kind, native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ASCII = 0x7F
LATIN_1 = 0xFF
UTF_8 = 0x10FFFF


def normal_name(encoding):
    # type: (str) -> str
    return encoding.lower().replace("_", "").replace("-", "")


def _codec(encoding):
    # type: (str) -> int
    if encoding == "utf-8":
        return UTF_8
    if encoding == "ascii":
        return ASCII
    if encoding == "latin-1":
        return LATIN_1
    name = normal_name(encoding)
    if name == "utf8":
        return UTF_8
    if name == "ascii" or name == "usascii":
        return ASCII
    if name == "latin1" or name == "iso88591":
        return LATIN_1
    raise LookupError("unknown encoding: " + encoding)


def _handler(errors):
    # type: (str) -> bytes
    if errors == "strict":
        # Python 2 takes lone surrogates for characters.
        return b"strict" if PY3 else b"surrogatepass"
    if errors not in ("ignore", "replace", "surrogateescape", "surrogatepass"):
        raise LookupError("unknown error handler name '" + errors + "'")
    return recast(b"", errors)


def encode(text, encoding, errors):
    # type: (Any, str, str) -> bytes
    if PY3 and (encoding != "utf-8" or errors != "strict"):
        from rpython._prelude import codec_errors

        if codec_errors.is_wide(normal_name(encoding)):
            return codec_errors.encode_wide(text, normal_name(encoding))
        if errors in ("backslashreplace", "xmlcharrefreplace"):
            text, errors = codec_errors.escaped(text, _codec(encoding), errors), "strict"
    return _encode(text, _codec(encoding), _handler(errors))


def _encode(text, codec, handler):
    # type: (Any, int, bytes) -> bytes
    if not native("can_encode", text, codec, handler):
        if PY3:
            from rpython._prelude.codec_errors import encoding_error

            raise encoding_error(text, codec)
        raise UnicodeEncodeError
    return native("encode", text, codec, handler)


def decode(data, encoding, errors):
    # type: (bytes, str, str) -> Any
    if PY3 and encoding != "utf-8":
        from rpython._prelude import codec_errors

        if codec_errors.is_wide(normal_name(encoding)):
            return codec_errors.decode_wide(data, normal_name(encoding))
    codec = _codec(encoding)
    handler = _handler(errors)
    if not native("can_decode", data, codec, handler):
        if PY3:
            from rpython._prelude.codec_errors import decoding_error

            raise decoding_error(data, codec)
        raise UnicodeDecodeError
    return native("decode", data, codec, handler)


@generic
def to_system(string):
    # type: (Any) -> bytes
    """The bytes by which the operating system knows a string."""
    if is_kind(string, "char", "text"):
        return _encode(whole(string), UTF_8, b"surrogateescape" if PY3 else b"surrogatepass")
    return alike(b"", string)


def from_system(data):
    # type: (bytes) -> str
    if PY3:
        return native("decode", data, UTF_8, b"surrogateescape")
    return data
