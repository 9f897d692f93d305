"""Where and why ASCII, Latin-1 or UTF-8 fails, and the encodings that few programs use."""

from rpython._prelude.codecs import ASCII, LATIN_1, UTF_8
from rpython._prelude.intrinsics import native

_NAMES = {ASCII: "ascii", LATIN_1: "latin-1", UTF_8: "utf-8"}


def _fits(character, codec):
    # type: (str, int) -> bool
    return ord(character) <= codec and not 0xD800 <= ord(character) <= 0xDFFF


def encoding_error(text, codec):
    # type: (str, int) -> Exception
    start = 0
    while _fits(text[start], codec):
        start += 1
    end = start + 1
    while end < len(text) and not _fits(text[end], codec):
        end += 1
    why = "ordinal not in range(%d)" % (codec + 1) if codec != UTF_8 else "surrogates not allowed"
    return UnicodeEncodeError(_NAMES[codec], text, start, end, why)


def decoding_error(data, codec):
    # type: (bytes, int) -> Exception
    start = 0
    while codec == UTF_8 or data[start] <= codec:
        lead = data[start]
        size = 1 if lead < 0xC2 or lead > 0xF4 else 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
        if not native("can_decode", data[start : start + size], UTF_8, b"strict"):
            return _utf_8_error(data, start, size)
        start += size
    return UnicodeDecodeError("ascii", data, start, start + 1, "ordinal not in range(128)")


def _utf_8_error(data, start, size):
    # type: (bytes, int, int) -> Exception
    low = {0xE0: 0xA0, 0xF0: 0x90}.get(data[start], 0x80)
    high = {0xED: 0x9F, 0xF4: 0x8F}.get(data[start], 0xBF)
    end = start + 1
    while end < min(start + size, len(data)) and low <= data[end] <= high:
        end, low, high = end + 1, 0x80, 0xBF
    why = "unexpected end of data" if end == len(data) else "invalid continuation byte"
    return UnicodeDecodeError("utf-8", data, start, end, why if size > 1 else "invalid start byte")


def escaped(text, codec, errors):
    # type: (str, int, str) -> str
    """Applies `backslashreplace` or `xmlcharrefreplace`."""
    parts = []
    for character in text:
        if _fits(character, codec):
            parts.append(character)
        else:
            is_xml = errors == "xmlcharrefreplace"
            parts.append("&#%d;" % ord(character) if is_xml else ascii(character)[1:-1])
    return "".join(parts)


def _layout(name):
    # type: (str) -> tuple[int, str]
    """The size of a unit, and its order: empty if a mark gives it."""
    orders = {"": "", "le": "little", "be": "big"}
    if name[:5] not in ("utf16", "utf32") or name[5:] not in orders:
        return 0, ""
    return 2 if name[:5] == "utf16" else 4, orders[name[5:]]


def is_wide(name):
    # type: (str) -> bool
    return _layout(name)[0] > 0


def encode_wide(text, name):
    # type: (str, str) -> bytes
    size, order = _layout(name)
    units = [] if order else [0xFEFF]
    for at, character in enumerate(text):
        code = ord(character)
        if not _fits(character, UTF_8):
            raise UnicodeEncodeError(name, text, at, at + 1, "surrogates not allowed")
        if code > 0xFFFF and size == 2:
            units += [0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF)]
        else:
            units.append(code)
    return b"".join([unit.to_bytes(size, "big" if order == "big" else "little") for unit in units])


def decode_wide(data, name):
    # type: (bytes, str) -> str
    size, order = _layout(name)
    mark = b"\xff\xfe\0\0"[:size]
    at = size if not order and data[:size] in (mark, mark[::-1]) else 0
    is_big = order == "big" or (at > 0 and data[:size] != mark)
    characters = []
    while at < len(data):
        code, end = _unit(data, at, size, is_big), at + size
        if size == 2 and 0xD800 <= code < 0xDC00 and _unit(data, end, 2, is_big) >> 10 == 0x37:
            code, end = (code - 0xD7C0) << 10 | _unit(data, end, 2, is_big) & 0x3FF, end + 2
        if end > len(data) or code > UTF_8 or 0xD800 <= code <= 0xDFFF:
            raise UnicodeDecodeError(name, data, at, min(end, len(data)), "illegal encoding")
        characters.append(chr(code))
        at = end
    return "".join(characters)


def _unit(data, at, size, is_big):
    # type: (bytes, int, int, bool) -> int
    return int.from_bytes(data[at : at + size], "big" if is_big else "little")
