"""The properties that the runtime has no tables for, from the host's. A program carries only the
tables that it reaches."""

from __future__ import absolute_import

import bisect
import unicodedata

from rpython._prelude.intrinsics import memo
from rpython.rlib.runicode import MAXUNICODE, UNICHR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

version = unicodedata.unidata_version


def _characters():
    # type: () -> Iterator[tuple[int, str]]
    """Those that are assigned, other than for private use."""
    for code in range(MAXUNICODE + 1):
        if unicodedata.category(UNICHR(code)) not in ("Cn", "Co"):
            yield code, UNICHR(code)


def _once(make):
    # type: (Callable[[], Any]) -> Callable[[], Any]
    made = []  # type: list[Any]

    @memo
    def table():
        # type: () -> Any
        if not made:
            made.append(make())
        return made[0]

    return table


def _sparse(ask):
    # type: (Callable[[Any], Any]) -> Callable[[], dict[int, Any]]
    """A dict of the answers other than None."""

    def make():
        # type: () -> dict[int, Any]
        answers = ((code, ask(character)) for code, character in _characters())
        return {code: answer for code, answer in answers if answer is not None}

    return _once(make)


def _by_runs(ask):
    # type: (Callable[[Any], Any]) -> Callable[[int], Any]
    """A property that every code point has, and that neighbours mostly share."""

    def make():
        # type: () -> tuple[list[int], list[Any]]
        starts, values = [0], [ask(UNICHR(0))]
        for code in range(1, MAXUNICODE + 1):
            value = ask(UNICHR(code))
            if value != values[-1]:
                starts.append(code)
                values.append(value)
        return starts, values

    runs = _once(make)

    def look_up(code):
        # type: (int) -> Any
        starts, values = runs()
        return values[bisect.bisect_right(starts, code) - 1]

    return look_up


bidirectional = _by_runs(unicodedata.bidirectional)
combining = _by_runs(unicodedata.combining)
east_asian_width = _by_runs(unicodedata.east_asian_width)
mirrored = _by_runs(lambda character: bool(unicodedata.mirrored(character)))


def _codes(text):
    # type: (str) -> list[int]
    data = bytearray(text.encode("utf-32-be"))
    return [data[at + 1] << 16 | data[at + 2] << 8 | data[at + 3] for at in range(0, len(data), 4)]


def _expansions(form):
    # type: (Any) -> Callable[[], dict[int, list[int]]]
    def expansion(character):
        # type: (str) -> list[int] | None
        normal = unicodedata.normalize(form, character)
        is_listed = unicodedata.decomposition(character) and normal != character
        return _codes(normal) if is_listed else None

    return _sparse(expansion)


def _pairs():
    # type: () -> dict[tuple[int, int], int]
    pairs = {}
    for code, mapping in _decompositions().items():
        parts = mapping.split()
        is_canonical_pair = len(parts) == 2 and not mapping.startswith("<")
        if is_canonical_pair and unicodedata.normalize("NFC", UNICHR(code)) == UNICHR(code):
            pairs[int(parts[0], 16), int(parts[1], 16)] = code
    return pairs


_names = _sparse(lambda character: unicodedata.name(character, None))
_named = _once(lambda: {name: code for code, name in _names().items()})
_digits = _sparse(lambda character: unicodedata.digit(character, None))
_numbers = _sparse(lambda character: unicodedata.numeric(character, None))
_decompositions = _sparse(lambda character: unicodedata.decomposition(character) or None)
_canonical, _compatible = _expansions("NFD"), _expansions("NFKD")
_compositions = _once(_pairs)
_NO_CODES = []  # type: list[int]

# These five raise KeyError where there is no answer.


def name(code):
    # type: (int) -> str
    return _names()[code]


def lookup(name, with_named_sequence=False, with_alias=False):
    # type: (str, bool, bool) -> int
    return _named()[name]


def digit(code):
    # type: (int) -> int
    return _digits()[code]


def numeric(code):
    # type: (int) -> float
    return _numbers()[code]


def composition(current, next):
    # type: (int, int) -> int
    return _compositions()[current, next]


def decomposition(code):
    # type: (int) -> str
    return _decompositions().get(code, "")


def canon_decomposition(code):
    # type: (int) -> list[int]
    return _canonical().get(code, _NO_CODES)


def compat_decomposition(code):
    # type: (int) -> list[int]
    return _compatible().get(code, _NO_CODES)
