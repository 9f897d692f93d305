"""Codecs with error handlers.

A decoder gives the text and the number of bytes that it used; unless the input is `final`, it
leaves a character that is cut short. A handler is called as `handler(errors, encoding, message,
input, start, stop)`. For a decoder it gives text and where to go on; for an encoder it gives text,
bytes or None, and where to go on.
"""

import sys

from rpython._prelude.intrinsics import PY3, generic, generic_on, native, we_are_translated
from rpython.rlib import rutf8
from rpython.rlib.rarithmetic import intmask
from rpython.rlib.rstring import BytesBuilder, UnicodeBuilder
from rpython.rlib.rstruct.ieee import word_from_bytes, word_to_bytes
from rpython.rlib.rutf8 import byte_at, byte_string

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

MAXUNICODE = 0x10FFFF
BYTEORDER = sys.byteorder
allow_surrogate_by_default = False

if PY3:
    unichr = chr


@generic
def UNICHR(code):
    # type: (int) -> str
    if we_are_translated() or code <= sys.maxunicode:
        return unichr(code)
    return ("\\U%08x" % code).encode("ascii").decode("unicode-escape")


code_to_unichr = UNICHR
ORD = ord
_REPLACEMENT = unichr(0xFFFD)
_NOTHING = _REPLACEMENT[:0]
_utf8_code_length = "".join(
    [chr(rutf8.sequence_length(lead) if 0xC2 <= lead <= 0xF4 else 0) for lead in range(128, 256)]
)


def default_unicode_error_decode(errors, encoding, message, data, start, stop):
    # type: (str, str, str, bytes, int, int) -> tuple[str, int]
    if errors == "replace" or errors == "ignore":
        return _REPLACEMENT if errors == "replace" else _NOTHING, stop
    raise UnicodeDecodeError(encoding, data, start, stop, message)


def default_unicode_error_encode(errors, encoding, message, text, start, stop):
    # type: (str, str, str, str, int, int) -> tuple[str, bytes | None, int]
    if errors == "replace" or errors == "ignore":
        return unichr(63) * (stop - start) if errors == "replace" else _NOTHING, None, stop
    raise UnicodeEncodeError(encoding, text, start, stop, message)


@generic
def _recover(handler, text, errors, encoding, message, data, start, stop):
    # type: (Any, UnicodeBuilder, str, str, str, bytes, int, int) -> int
    chosen = default_unicode_error_decode if handler is None else handler
    replacement, position = chosen(errors, encoding, message, data, start, stop)
    text.append(replacement)
    return position


@generic
def str_decode_utf_8(data, size, errors, final=False, errorhandler=None, allow_surrogates=False):
    # type: (bytes, int, str, bool, Any, bool) -> tuple[str, int]
    size = intmask(size)
    if (
        we_are_translated()
        and size == len(data)
        and native("can_decode", data, MAXUNICODE, b"strict")
    ):
        return native("decode", data, MAXUNICODE, b"strict"), size
    text = UnicodeBuilder(size)
    at = 0
    while at < size:
        valid = rutf8.valid_length(data, at, size, allow_surrogates)
        if valid == rutf8.sequence_length(byte_at(data, at)):
            text.append(UNICHR(rutf8.codepoint_at_pos(data, at)))
            at += valid
            continue
        is_cut = valid > 0 and at + valid == size
        if is_cut and not final:
            break
        message = "invalid continuation byte" if valid else "invalid start byte"
        if is_cut:
            message = "unexpected end of data"
        at = _recover(errorhandler, text, errors, "utf8", message, data, at, at + max(valid, 1))
    return text.build(), at


@generic
def str_decode_latin_1(data, size, errors, final=False, errorhandler=None):
    # type: (bytes, int, str, bool, Any) -> tuple[str, int]
    size = intmask(size)
    return data[:size].decode("latin-1"), size


@generic
def str_decode_ascii(data, size, errors, final=False, errorhandler=None):
    # type: (bytes, int, str, bool, Any) -> tuple[str, int]
    size = intmask(size)
    text = UnicodeBuilder(size)
    at = 0
    while at < size:
        if byte_at(data, at) < 128:
            text.append(unichr(byte_at(data, at)))
            at += 1
        else:
            message = "ordinal not in range(128)"
            at = _recover(errorhandler, text, errors, "ascii", message, data, at, at + 1)
    return text.build(), at


def fast_str_decode_ascii(data):
    # type: (bytes) -> str
    """Raises ValueError unless it is ASCII."""
    return data.decode("ascii")


def _is_surrogate(code):
    # type: (int) -> bool
    return 0xD800 <= code <= 0xDFFF


def _paired(high, low):
    # type: (int, int) -> int
    """The code point of two surrogates, or -1."""
    if 0xD800 <= high <= 0xDBFF and 0xDC00 <= low <= 0xDFFF:
        return 0x10000 + ((high & 0x3FF) << 10 | low & 0x3FF)
    return -1


def _wide_decoder(width, order):
    # type: (int, str) -> Callable[..., tuple[str, int]]
    """For UTF-16 or UTF-32. The order is "big", "little", or "" to obey a byte order mark."""
    encoding = "utf%d" % (8 * width)

    @generic
    def decode(data, size, errors, final=True, errorhandler=None):
        # type: (bytes, int, str, bool, Any) -> tuple[str, int]
        size = intmask(size)
        is_big = (order or BYTEORDER) == "big"
        at = 0
        if order == "" and size >= width:
            for candidate in (False, True):
                if word_from_bytes(data, 0, width, candidate) == 0xFEFF:
                    is_big, at = candidate, width
        text = UnicodeBuilder(size // width)
        while at < size:
            code = word_from_bytes(data, at, width, is_big) if at + width <= size else -1
            length = 4 if 0xD800 <= code <= 0xDBFF else width
            if at + length > size:
                if not final:
                    break
                at = _recover(
                    errorhandler, text, errors, encoding, "truncated data", data, at, size
                )
                continue
            if width == 2 and _is_surrogate(code):
                code = _paired(code, word_from_bytes(data, at + length - 2, 2, is_big))
            if 0 <= code <= MAXUNICODE:
                text.append(UNICHR(code))
                at += length
            else:
                at = _recover(
                    errorhandler, text, errors, encoding, "illegal encoding", data, at, at + width
                )
        return text.build(), at

    return decode


str_decode_utf_16 = _wide_decoder(2, "")
str_decode_utf_16_be = _wide_decoder(2, "big")
str_decode_utf_16_le = _wide_decoder(2, "little")
str_decode_utf_32 = _wide_decoder(4, "")
str_decode_utf_32_be = _wide_decoder(4, "big")
str_decode_utf_32_le = _wide_decoder(4, "little")


@generic_on(0)
def _encode(spell, encoding, message, text, size, errors, handler):
    # type: (Callable[[int], Any], str, str, str, int, str, Any) -> bytes
    """`spell` gives the bytes of a code point, or None."""
    result = BytesBuilder(size)
    at = 0
    while at < size:
        joined = _paired(ord(text[at]), ord(text[at + 1])) if at + 1 < size and not PY3 else -1
        spelled = spell(ord(text[at]) if joined < 0 else joined)
        if spelled is not None:
            result.append(spelled)
            at += 1 if joined < 0 else 2
            continue
        stop = at + 1
        while stop < size and spell(ord(text[stop])) is None:
            stop += 1
        chosen = default_unicode_error_encode if handler is None else handler
        replacement, raw, at = chosen(errors, encoding, message, text, at, stop)
        if raw is None:
            raw = _encode(spell, encoding, message, replacement, len(replacement), "strict", None)
        result.append(raw)
    return result.build()


def _spell_utf_8(code):
    # type: (int) -> bytes
    return rutf8.unichr_as_utf8(code, True)


def _spell_strict_utf_8(code):
    # type: (int) -> bytes | None
    return None if _is_surrogate(code) else _spell_utf_8(code)


@generic
def unicode_encode_utf_8(text, size, errors, errorhandler=None, allow_surrogates=False):
    # type: (str, int, str, Any, bool) -> bytes
    size = intmask(size)
    if (
        we_are_translated()
        and size == len(text)
        and native("can_encode", text, MAXUNICODE, b"strict")
    ):
        return native("encode", text, MAXUNICODE, b"strict")
    if allow_surrogates:
        return _encode(_spell_utf_8, "utf8", "", text, size, errors, errorhandler)
    return _encode(
        _spell_strict_utf_8, "utf8", "surrogates not allowed", text, size, errors, errorhandler
    )


def _narrow_encoder(encoding, limit):
    # type: (str, int) -> Callable[..., bytes]
    message = "ordinal not in range(%d)" % limit

    def spell(code):
        # type: (int) -> bytes | None
        return byte_string(code) if code < limit else None

    @generic
    def encode(text, size, errors, errorhandler=None):
        # type: (str, int, str, Any) -> bytes
        size = intmask(size)
        return _encode(spell, encoding, message, text, size, errors, errorhandler)

    return encode


unicode_encode_ascii = _narrow_encoder("ascii", 128)
unicode_encode_latin_1 = _narrow_encoder("latin-1", 256)


def _wide_encoder(width, order):
    # type: (int, str) -> Callable[..., bytes]
    is_big = (order or BYTEORDER) == "big"
    encoding = "utf-%d" % (8 * width)

    def spell(code):
        # type: (int) -> bytes
        if width == 2 and code > 0xFFFF:
            return spell(0xD7C0 + (code >> 10)) + spell(0xDC00 | code & 0x3FF)
        return word_to_bytes(code, width, is_big)

    def spell_strictly(code):
        # type: (int) -> bytes | None
        return None if _is_surrogate(code) else spell(code)

    @generic
    def encode(text, size, errors, errorhandler=None, allow_surrogates=True):
        # type: (str, int, str, Any, bool) -> bytes
        size = intmask(size)
        mark = b"" if order else spell(0xFEFF)
        if allow_surrogates:
            return mark + _encode(spell, encoding, "", text, size, errors, errorhandler)
        message = "surrogates not allowed"
        return mark + _encode(spell_strictly, encoding, message, text, size, errors, errorhandler)

    return encode


unicode_encode_utf_16 = _wide_encoder(2, "")
unicode_encode_utf_16_be = _wide_encoder(2, "big")
unicode_encode_utf_16_le = _wide_encoder(2, "little")
unicode_encode_utf_32 = _wide_encoder(4, "")
unicode_encode_utf_32_be = _wide_encoder(4, "big")
unicode_encode_utf_32_le = _wide_encoder(4, "little")


def _digits_end(source, start, most, digits):
    # type: (str, int, int, str) -> int
    stop = start
    while stop < min(start + most, len(source)) and chr(ord(source[stop])) in digits:
        stop += 1
    return stop


@generic
def str_decode_unicode_escape(
    data, size, errors, final=False, errorhandler=None, unicodedata_handler=None
):
    # type: (bytes, int, str, bool, Any, Any) -> tuple[str, int]
    size = intmask(size)
    source = data[:size].decode("latin-1")
    text = UnicodeBuilder(size)
    at = 0
    while at < size:
        if ord(source[at]) != 92:
            text.append(source[at])
            at += 1
            continue
        letter = chr(ord(source[at + 1])) if at + 1 < size else "x"
        simple = "\n\\'\"abfnrtv".find(letter)
        if letter in "xuU":
            count = 2 if letter == "x" else 4 if letter == "u" else 8
            stop = min(_digits_end(source, at + 2, count, "0123456789abcdefABCDEF"), size)
            code = int(source[at + 2 : stop], 16) if stop == at + 2 + count else -1
            if 0 <= code <= MAXUNICODE:
                text.append(UNICHR(code))
                at = stop
            else:
                message = (
                    "illegal Unicode character"
                    if code > 0
                    else "truncated \\%s%s escape" % (letter, "X" * count)
                )
                at = _recover(errorhandler, text, errors, "unicodeescape", message, data, at, stop)
        elif "0" <= letter <= "7":
            stop = _digits_end(source, at + 1, 3, "01234567")
            text.append(unichr(int(source[at + 1 : stop], 8)))
            at = stop
        elif letter == "N":
            message = "\\N escapes are not supported"
            at = _recover(errorhandler, text, errors, "unicodeescape", message, data, at, at + 2)
        else:
            if simple > 0:
                text.append(unichr(ord("\n\\'\"\a\b\f\n\r\t\v"[simple])))
            elif simple < 0:
                text.append(source[at : at + 2])
            at += 2
    return text.build(), at


def make_unicode_escape_function(
    pass_printable=False, unicode_output=False, quotes=False, prefix=None
):
    # type: (bool, bool, bool, Any) -> Callable[..., Any]
    """An encoder that spells text as a Python literal does."""
    database = None  # type: Any
    if pass_printable:
        from rpython.rlib.unicodedata import unicodedb

        database = unicodedb
    marker = prefix and prefix.encode("ascii")
    escape = rutf8.make_utf8_escape_function(pass_printable, quotes, marker, database)

    @generic
    def encode(text, size, errors, errorhandler=None):
        # type: (str, int, str, Any) -> Any
        data = escape(unicode_encode_utf_8(text, size, errors, None, True))
        return str_decode_utf_8(data, len(data), errors, True)[0] if unicode_output else data

    return encode


unicode_encode_unicode_escape = make_unicode_escape_function()


def _spell_raw_escape(code):
    # type: (int) -> bytes
    return byte_string(code) if code < 0x100 else rutf8.escape_sequence(code)


@generic
def unicode_encode_raw_unicode_escape(text, size, errors, errorhandler=None):
    # type: (str, int, str, Any) -> bytes
    return _encode(_spell_raw_escape, "", "", text, intmask(size), errors, errorhandler)
