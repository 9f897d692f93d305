"""The matcher. Its choices wait on the heap, so no string is too long for the native stack."""

from rpython._prelude.intrinsics import generic, inline, mark
from rpython.rlib.rsre import rsre_char
from rpython.rlib.rsre import rsre_constants as op
from rpython.rlib.rsre.rsre_char import getlower, getupper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MODE_ANY = "\x00"
MODE_NONEMPTY = "\x01"
MODE_FULL = "\x02"
_END = 0x7FFFFFFFFFFFFFFF


# Gives a function a copy for each class of its first argument, a context.
specializectx = mark(_annspecialcase_="specialize:argtype(0)")
globals().update(
    {name: getattr(op, name) for name in dir(op) if name.startswith(("OPCODE", "AT_"))}
)


class Error(Exception):
    def __init__(self, msg):
        # type: (str) -> None
        self.msg = msg


class CompiledPattern(object):
    _immutable_fields_ = ["pattern[*]", "flags"]

    def __init__(self, pattern, flags):
        # type: (list[int], int) -> None
        self.pattern = pattern
        self.flags = flags

    def pat(self, index):
        # type: (int) -> int
        return self.pattern[index]


class Mark(object):
    """Where a group starts (an even `gid`) or ends, in a chain from the newest."""

    def __init__(self, gid, position, prev):
        # type: (int, int, Mark | None) -> None
        self.gid = gid
        self.position = position
        self.prev = prev


def find_mark(mark, gid):
    # type: (Mark | None, int) -> int
    while mark is not None and mark.gid != gid:
        mark = mark.prev
    return -1 if mark is None else mark.position


class AbstractMatchContext(object):
    """A string to match from `match_start` up to `end`, and afterwards the match."""

    match_mode = MODE_ANY

    def __init__(self, match_start, end):
        # type: (int, int) -> None
        self.match_start = self.original_pos = match_start
        self.match_end = 0
        self.match_marks = None  # type: Mark | None
        self.end = end

    def str(self, index):
        # type: (int) -> int
        raise NotImplementedError

    def reset(self, start, must_advance=False):
        # type: (int, bool) -> None
        self.match_start = start
        self.match_marks = None
        self.match_mode = MODE_NONEMPTY if must_advance else MODE_ANY

    def get_mark(self, gid):
        # type: (int) -> int
        return find_mark(self.match_marks, gid)

    def span(self, groupnum=0):
        # type: (int) -> tuple[int, int]
        if groupnum == 0:
            return self.match_start, self.match_end
        start, stop = self.get_mark(2 * groupnum - 2), self.get_mark(2 * groupnum - 1)
        return (start, stop) if 0 <= start <= stop else (-1, -1)

    def flatten_marks(self):
        # type: () -> list[int]
        """The start and the end of the match, then of each group up to the last that matched."""
        flat = [self.match_start, self.match_end]
        mark = self.match_marks
        while mark is not None:
            while len(flat) <= (mark.gid | 1) + 2:
                flat.append(self.get_mark(len(flat) - 2))
            mark = mark.prev
        return flat


class _OfString(object):
    _mixin_ = True

    def __init__(self, string, match_start, end, flags=0):
        # type: (Any, Any, int, int, int) -> None
        """Older callers pass the flags, which the pattern has as well."""
        AbstractMatchContext.__init__(self, match_start, end)
        self._string = string

    @inline
    def str(self, index):
        # type: (Any, int) -> int
        character = self._string[index]
        return character if isinstance(character, int) else ord(character)

    def group(self, groupnum=0):
        # type: (Any, int) -> Any
        start, stop = self.span(groupnum)
        return None if start < 0 else self._string[start:stop]

    def fresh_copy(self, start):
        # type: (Any, int) -> Any
        return self.__class__(self._string, start, self.end)


class StrMatchContext(_OfString, AbstractMatchContext):
    pass


class UnicodeMatchContext(_OfString, AbstractMatchContext):
    pass


class BufMatchContext(AbstractMatchContext):
    def __init__(self, buffer, match_start, end):
        # type: (Any, int, int) -> None
        AbstractMatchContext.__init__(self, match_start, end)
        self._buffer = buffer

    def str(self, index):
        # type: (int) -> int
        return ord(self._buffer.getitem(index))

    def fresh_copy(self, start):
        # type: (int) -> BufMatchContext
        return BufMatchContext(self._buffer, start, self.end)


def is_in_set(program, at, code):
    # type: (list[int], int, int) -> bool
    answer = True
    while True:
        opcode = program[at]
        if opcode == op.OPCODE_CHARSET:
            if code < 256:
                return bool(program[at + 1 + (code >> 5)] >> (code & 31) & 1) == answer
            at += 9
        elif opcode == op.OPCODE_NEGATE:
            answer = not answer
            at += 1
        elif opcode == op.OPCODE_RANGE:
            if program[at + 1] <= code <= program[at + 2]:
                return answer
            at += 3
        elif opcode == op.OPCODE_LITERAL:
            if program[at + 1] == code:
                return answer
            at += 2
        elif opcode == op.OPCODE_CATEGORY:
            if rsre_char.category_dispatch(program[at + 1], code):
                return answer
            at += 2
        else:
            return not answer


def _step(pattern, at, code):
    # type: (CompiledPattern, int, int) -> int
    """The instruction after one that takes a character, or -1 if it does not take this one."""
    program = pattern.pattern
    opcode = program[at]
    if opcode == op.OPCODE_LITERAL:
        return at + 2 if code == program[at + 1] else -1
    if opcode == op.OPCODE_IN:
        return at + 1 + program[at + 1] if is_in_set(program, at + 2, code) else -1
    if opcode == op.OPCODE_ANY or opcode == op.OPCODE_ANY_ALL:
        return at + 1 if code != 10 or opcode == op.OPCODE_ANY_ALL else -1
    if opcode == op.OPCODE_NOT_LITERAL:
        return at + 2 if code != program[at + 1] else -1
    if opcode == op.OPCODE_CATEGORY:
        return at + 2 if rsre_char.category_dispatch(program[at + 1], code) else -1
    lower = getlower(code, pattern.flags)
    if opcode == op.OPCODE_LITERAL_IGNORE or opcode == op.OPCODE_NOT_LITERAL_IGNORE:
        return at + 2 if (lower == program[at + 1]) == (opcode == op.OPCODE_LITERAL_IGNORE) else -1
    if opcode != op.OPCODE_IN_IGNORE:
        raise Error("the pattern has the unknown opcode %d" % opcode)
    members = at + 3 if program[at + 2] == op.OPCODE_NEGATE else at + 2
    found = is_in_set(program, members, lower) or is_in_set(
        program, members, getupper(code, pattern.flags)
    )
    return at + 1 + program[at + 1] if found == (members == at + 2) else -1


@generic
def _is_word_at(context, position, is_unicode):
    # type: (Any, int, bool) -> bool
    if not 0 <= position < context.end:
        return False
    code = context.str(position)
    return rsre_char.is_uni_word(code) if is_unicode else rsre_char.is_word(code)


@generic
def _is_anchored(context, anchor, position):
    # type: (Any, int, int) -> bool
    if anchor == op.AT_BEGINNING or anchor == op.AT_BEGINNING_STRING:
        return position == 0
    if anchor == op.AT_BEGINNING_LINE:
        return position == 0 or context.str(position - 1) == 10
    if anchor == op.AT_END or anchor == op.AT_END_LINE or anchor == op.AT_END_STRING:
        if position == context.end or anchor == op.AT_END_STRING:
            return position == context.end
        return context.str(position) == 10 and (anchor != op.AT_END or position + 1 == context.end)
    is_unicode = anchor >= op.AT_UNI_BOUNDARY
    before = _is_word_at(context, position - 1, is_unicode)
    is_boundary = before != _is_word_at(context, position, is_unicode)
    return context.end > 0 and is_boundary == (
        anchor == op.AT_BOUNDARY or anchor == op.AT_UNI_BOUNDARY
    )


@generic
def _after_group(context, pattern, at, position, marks):
    # type: (Any, CompiledPattern, int, int, Mark | None) -> int
    """The position after another copy of a group's text, or -1."""
    gid = 2 * pattern.pattern[at + 1]
    start, stop = find_mark(marks, gid), find_mark(marks, gid + 1)
    if not 0 <= start <= stop or stop - start > context.end - position:
        return -1
    for offset in range(stop - start):
        old, new = context.str(start + offset), context.str(position + offset)
        if pattern.pattern[at] == op.OPCODE_GROUPREF_IGNORE:
            old, new = getlower(old, pattern.flags), getlower(new, pattern.flags)
        if old != new:
            return -1
    return position + stop - start


class _Loop(object):
    """A repetition in progress: its instruction, its turns so far, and where the last began."""

    def __init__(self, at, turns, start, outer):
        # type: (int, int, int, _Loop | None) -> None
        self.at = at
        self.turns = turns
        self.start = start
        self.outer = outer


# What to do on coming back to a choice: go on from it, try the next branch, give back one
# character of a greedy repetition, or take one more for a lazy one.
_RESUME, _NEXT_BRANCH, _SHORTEN, _LENGTHEN = range(4)


class _Choice(object):
    def __init__(self, kind, at, position, limit, marks, loop, older):
        # type: (int, int, int, int, Mark | None, Any, _Choice | None) -> None
        self.kind = kind
        self.at = at
        self.position = position
        self.limit = limit
        self.marks = marks
        self.loop = loop
        self.older = older


@generic
def _run(context, pattern, at, position, marks, mode):
    # type: (Any, CompiledPattern, int, int, Mark | None, str) -> bool
    """Matches from an instruction. On success the context has the end and the marks."""
    program = pattern.pattern
    origin = position
    loop = None  # type: Any
    choice = None  # type: _Choice | None
    while True:
        # A negative instruction stands for failure.
        while at < 0:
            if choice is None:
                return False
            at, position, marks, loop = choice.at, choice.position, choice.marks, choice.loop
            is_spent = True
            if choice.kind == _NEXT_BRANCH:
                choice.at += program[at]
                is_spent = program[choice.at] == 0
                at += 1
            elif choice.kind == _SHORTEN:
                choice.position -= 1
                is_spent = position == choice.limit
            elif choice.kind == _LENGTHEN:
                if position < choice.limit and _step(pattern, at + 4, context.str(position)) >= 0:
                    position = choice.position = position + 1
                    at += 1 + program[at + 1]
                    is_spent = False
                else:
                    at = -1
            if is_spent:
                choice = choice.older

        opcode = program[at]
        if opcode == op.OPCODE_SUCCESS:
            if (mode == MODE_FULL and position != context.end) or (
                mode == MODE_NONEMPTY and position == origin
            ):
                at = -1
                continue
            context.match_end = position
            context.match_marks = marks
            return True
        elif opcode == op.OPCODE_FAILURE:
            at = -1
        elif opcode == op.OPCODE_JUMP or opcode == op.OPCODE_INFO:
            at += 1 + program[at + 1]
        elif opcode == op.OPCODE_MARK:
            marks = Mark(program[at + 1], position, marks)
            at += 2
        elif opcode == op.OPCODE_BRANCH:
            second = at + 1 + program[at + 1]
            if program[second] != 0:
                choice = _Choice(_NEXT_BRANCH, second, position, 0, marks, loop, choice)
            at += 2
        elif opcode == op.OPCODE_REPEAT_ONE or opcode == op.OPCODE_MIN_REPEAT_ONE:
            least = position + program[at + 2]
            most = min(position + program[at + 3], context.end)
            wanted = most if opcode == op.OPCODE_REPEAT_ONE else min(least, most)
            while position < wanted and _step(pattern, at + 4, context.str(position)) >= 0:
                position += 1
            following = at + 1 + program[at + 1]
            if opcode == op.OPCODE_MIN_REPEAT_ONE and position == least:
                choice = _Choice(_LENGTHEN, at, position, most, marks, loop, choice)
            elif position > least:
                choice = _Choice(_SHORTEN, following, position - 1, least, marks, loop, choice)
            at = following if position >= least else -1
        elif opcode == op.OPCODE_REPEAT:
            loop = _Loop(at, 0, -1, loop)
            at += 1 + program[at + 1]
        elif opcode == op.OPCODE_MAX_UNTIL or opcode == op.OPCODE_MIN_UNTIL:
            body = loop.at + 4
            if loop.turns < program[loop.at + 2]:
                at, loop = body, _Loop(loop.at, loop.turns + 1, loop.start, loop.outer)
            elif loop.turns >= program[loop.at + 3] or position == loop.start:
                at, loop = at + 1, loop.outer
            elif opcode == op.OPCODE_MAX_UNTIL:
                choice = _Choice(_RESUME, at + 1, position, 0, marks, loop.outer, choice)
                at, loop = body, _Loop(loop.at, loop.turns + 1, position, loop.outer)
            else:
                again = _Loop(loop.at, loop.turns + 1, position, loop.outer)
                choice = _Choice(_RESUME, body, position, 0, marks, again, choice)
                at, loop = at + 1, loop.outer
        elif opcode == op.OPCODE_AT:
            at = at + 2 if _is_anchored(context, program[at + 1], position) else -1
        elif opcode == op.OPCODE_ASSERT or opcode == op.OPCODE_ASSERT_NOT:
            start = position - program[at + 2]
            holds = start >= 0 and _run(context, pattern, at + 3, start, marks, MODE_ANY)
            if holds:
                marks = context.match_marks
            at = at + 1 + program[at + 1] if holds == (opcode == op.OPCODE_ASSERT) else -1
        elif opcode == op.OPCODE_GROUPREF or opcode == op.OPCODE_GROUPREF_IGNORE:
            position = _after_group(context, pattern, at, position, marks)
            at = at + 2 if position >= 0 else -1
        elif opcode == op.OPCODE_GROUPREF_EXISTS:
            at += 3 if find_mark(marks, 2 * program[at + 1] + 1) >= 0 else 1 + program[at + 2]
        else:
            at = _step(pattern, at, context.str(position)) if position < context.end else -1
            position += 1


@generic
def match_context(context, pattern):
    # type: (Any, CompiledPattern) -> bool
    start = context.original_pos = context.match_start
    return start <= context.end and _run(context, pattern, 0, start, None, context.match_mode)


@generic
def search_context(context, pattern):
    # type: (Any, CompiledPattern) -> bool
    context.original_pos = context.match_start
    mode = context.match_mode
    for start in range(context.match_start, context.end + 1):
        if _run(context, pattern, 0, start, None, mode):
            context.match_start = start
            return True
        if mode == MODE_NONEMPTY:
            mode = MODE_ANY
    return False


def _adjust(start, end, length):
    # type: (int, int, int) -> tuple[int, int]
    return min(max(start, 0), length), min(max(end, 0), length)


def match(pattern, string, start=0, end=_END, fullmatch=False):
    # type: (CompiledPattern, str, int, int, bool) -> StrMatchContext | None
    context = StrMatchContext(string, *_adjust(start, end, len(string)))
    context.match_mode = MODE_FULL if fullmatch else MODE_ANY
    return context if match_context(context, pattern) else None


def fullmatch(pattern, string, start=0, end=_END):
    # type: (CompiledPattern, str, int, int) -> StrMatchContext | None
    return match(pattern, string, start, end, True)


def search(pattern, string, start=0, end=_END):
    # type: (CompiledPattern, str, int, int) -> StrMatchContext | None
    context = StrMatchContext(string, *_adjust(start, end, len(string)))
    return context if search_context(context, pattern) else None
