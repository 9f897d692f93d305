"""Python's `re`, for patterns that are constants."""

import re

from rpython._prelude.intrinsics import PY3, generic, memo, per_site, we_are_translated
from rpython.rlib.rsre import rsre_core
from rpython.rlib.rsre.rpy import get_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

I = IGNORECASE = int(re.I)  # noqa: E741
L = LOCALE = int(re.L)
U = UNICODE = int(re.U)
M = MULTILINE = int(re.M)
S = DOTALL = int(re.S)
X = VERBOSE = int(re.X)
escape = re.escape
error = re.error
_STRINGS = (str, type(b"".decode("ascii")))
_END = 0x7FFFFFFFFFFFFFFF


class RSREMatch(object):
    def __init__(self, pattern, context):
        # type: (RSREPattern, rsre_core.StrMatchContext) -> None
        self.re = pattern
        self._context = context
        self.string = context._string
        self.pos = context.original_pos
        self.endpos = context.end

    @generic
    def span(self, group=0):
        # type: (Any) -> tuple[int, int]
        number = group if isinstance(group, int) else self.re.groupindex.get(group, -1)
        if not 0 <= number <= self.re.groups:
            raise IndexError("no such group")
        return self._context.span(number)

    @generic
    def start(self, group=0):
        # type: (Any) -> int
        return self.span(group)[0]

    @generic
    def end(self, group=0):
        # type: (Any) -> int
        return self.span(group)[1]

    @generic
    def group(self, group=0):
        # type: (Any) -> Any
        start, stop = self.span(group)
        return None if start < 0 else self.string[start:stop]

    def _group_or(self, number, default):
        # type: (int, str | None) -> Any
        text = self.group(number)
        return default if text is None else text

    def groups(self, default=None):
        # type: (str | None) -> Any
        """A list in a built program, where a tuple cannot vary in length."""
        texts = [self._group_or(number, default) for number in range(1, self.re.groups + 1)]
        return texts if we_are_translated() else tuple(texts)

    def groupdict(self, default=None):
        # type: (str | None) -> dict[str, Any]
        texts = {}
        for name, number in self.re.groupindex.items():
            texts[name] = self._group_or(number, default)
        return texts

    def expand(self, template):
        # type: (str) -> str
        pieces = template.split("\\", 1)
        while len(pieces) > 1 and pieces[-1]:
            rest = pieces.pop()
            length = 1
            if rest.startswith("g<") and ">" in rest:
                length = rest.find(">") + 1
                name = rest[2 : length - 1]
                pieces.append((self.group(int(name)) if name.isdigit() else self.group(name)) or "")
            elif rest[0] == "0" or (len(rest) > 2 and not rest[:3].strip("01234567")):
                length = len(rest[:3]) - len(rest[:3].lstrip("01234567"))
                pieces.append(chr(int(rest[:length], 8) & 0xFF))
            elif rest[0].isdigit():
                length = 2 if rest[1:2].isdigit() else 1
                pieces.append(self.group(int(rest[:length])) or "")
            else:
                known = "abfnrtv\\".find(rest[0])
                pieces.append("\a\b\f\n\r\t\v\\"[known] if known >= 0 else "\\" + rest[0])
            if "\\" not in rest[length:]:
                return "".join(pieces) + rest[length:]
            pieces += rest[length:].split("\\", 1)
        return "".join(pieces)

    @property
    def lastindex(self):
        # type: () -> Any
        """In a built program, -1 if no group matched."""
        mark = self._context.match_marks
        if mark is None:
            return -1 if we_are_translated() else None
        return mark.gid // 2 + 1

    @property
    def lastgroup(self):
        # type: () -> str | None
        return None if self._context.match_marks is None else self.re._names[self.lastindex]


class SREScanner(object):
    """Each of its matches starts where the last one ended."""

    def __init__(self, pattern, string, start, end):
        # type: (RSREPattern, str, int, int) -> None
        self.pattern = pattern
        self._string = string
        self._start, self._end = rsre_core._adjust(start, end, len(string))
        self._was_empty = False

    def _next(self, is_search):
        # type: (bool) -> RSREMatch | None
        # After an empty match Python 2 skips a character, and Python 3 wants one that is not empty.
        start = self._start + 1 if self._was_empty and not PY3 else self._start
        context = rsre_core.StrMatchContext(self._string, start, self._end)
        context.reset(start, self._was_empty and PY3)
        code = self.pattern._code
        if not (
            rsre_core.search_context(context, code)
            if is_search
            else rsre_core.match_context(context, code)
        ):
            self._start = self._end + 1
            return None
        self._start = context.match_end
        self._was_empty = context.match_start == context.match_end
        return RSREMatch(self.pattern, context)

    def match(self):
        # type: () -> RSREMatch | None
        return self._next(False)

    def search(self):
        # type: () -> RSREMatch | None
        return self._next(True)


class RSREPattern(object):
    def __init__(self, pattern, flags):
        # type: (str, int) -> None
        self.pattern = pattern
        self._code, self.flags, groups = get_code(pattern, flags, allargs=True)
        self.groups, self.groupindex, self._names = groups

    def _freeze_(self):
        # type: () -> bool
        return True

    def _wrapped(self, context):
        # type: (rsre_core.StrMatchContext | None) -> RSREMatch | None
        return None if context is None else RSREMatch(self, context)

    def match(self, string, pos=0, endpos=_END):
        # type: (str, int, int) -> RSREMatch | None
        return self._wrapped(rsre_core.match(self._code, string, pos, endpos))

    def fullmatch(self, string, pos=0, endpos=_END):
        # type: (str, int, int) -> RSREMatch | None
        return self._wrapped(rsre_core.fullmatch(self._code, string, pos, endpos))

    def search(self, string, pos=0, endpos=_END):
        # type: (str, int, int) -> RSREMatch | None
        return self._wrapped(rsre_core.search(self._code, string, pos, endpos))

    def scanner(self, string, pos=0, endpos=_END):
        # type: (str, int, int) -> SREScanner
        return SREScanner(self, string, pos, endpos)

    def finditer(self, string, pos=0, endpos=_END):
        # type: (str, int, int) -> Iterator[RSREMatch]
        scanner = self.scanner(string, pos, endpos)
        found = scanner.search()
        while found is not None:
            yield found
            found = scanner.search()

    @per_site
    def findall(self, string, pos=0, endpos=_END):
        # type: (str, int, int) -> list[Any]
        if self.groups > 1:
            if we_are_translated():
                raise ValueError("findall takes a pattern with at most one group")
            return [found.groups("") for found in self.finditer(string, pos, endpos)]
        return [found.group(self.groups) or "" for found in self.finditer(string, pos, endpos)]

    @generic
    def subn(self, repl, string, count=0):
        # type: (Any, str, int) -> tuple[str, int]
        pieces = []  # type: list[str]
        copied = 0
        for found in self.finditer(string):
            if count != 0 and len(pieces) >= 2 * count:
                break
            if PY3 or not pieces or found.end() > copied:
                pieces.append(string[copied : found.start()])
                pieces.append(found.expand(repl) if isinstance(repl, _STRINGS) else repl(found))
                copied = found.end()
        return "".join(pieces) + string[copied:], len(pieces) // 2

    @generic
    def sub(self, repl, string, count=0):
        # type: (Any, str, int) -> str
        return self.subn(repl, string, count)[0]

    @per_site
    def split(self, string, maxsplit=0):
        # type: (str, int) -> list[Any]
        pieces = []  # type: list[Any]
        copied = 0
        for found in self.finditer(string):
            if maxsplit != 0 and len(pieces) >= maxsplit * (self.groups + 1):
                break
            if PY3 or found.start() < found.end():
                pieces.append(string[copied : found.start()])
                pieces.extend(found.groups())
                copied = found.end()
        pieces.append(string[copied:])
        return pieces


_COMPILED = {}  # type: dict[tuple[type, str, int], RSREPattern]


@memo
def compile(pattern, flags=0):
    # type: (Any, int) -> RSREPattern
    if isinstance(pattern, RSREPattern):
        return pattern
    key = type(pattern), pattern, flags
    if key not in _COMPILED:
        _COMPILED[key] = RSREPattern(pattern, flags)
    return _COMPILED[key]


@per_site
def match(pattern, string, flags=0):
    # type: (Any, str, int) -> RSREMatch | None
    return compile(pattern, flags).match(string)


@per_site
def fullmatch(pattern, string, flags=0):
    # type: (Any, str, int) -> RSREMatch | None
    return compile(pattern, flags).fullmatch(string)


@per_site
def search(pattern, string, flags=0):
    # type: (Any, str, int) -> RSREMatch | None
    return compile(pattern, flags).search(string)


@per_site
def findall(pattern, string, flags=0):
    # type: (Any, str, int) -> list[Any]
    return compile(pattern, flags).findall(string)


@per_site
def finditer(pattern, string, flags=0):
    # type: (Any, str, int) -> Iterator[RSREMatch]
    return compile(pattern, flags).finditer(string)


@per_site
def sub(pattern, repl, string, count=0, flags=0):
    # type: (Any, Any, str, int, int) -> str
    return compile(pattern, flags).sub(repl, string, count)


@per_site
def subn(pattern, repl, string, count=0, flags=0):
    # type: (Any, Any, str, int, int) -> tuple[str, int]
    return compile(pattern, flags).subn(repl, string, count)


@per_site
def split(pattern, string, maxsplit=0, flags=0):
    # type: (Any, str, int, int) -> list[Any]
    return compile(pattern, flags).split(string, maxsplit)
