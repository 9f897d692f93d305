"""Compiling a pattern, which only the host can do. Its own `re` parses the syntax."""

import re
import sys

from rpython.rlib.rsre import rsre_char
from rpython.rlib.rsre import rsre_constants as constants
from rpython.rlib.rsre.rsre_core import CompiledPattern, is_in_set

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterable

if sys.version_info >= (3, 11):
    from re import _parser as sre_parse  # type: ignore[attr-defined]
else:
    import sre_parse

_ONE_CHARACTER = ("ANY", "IN", "LITERAL", "NOT_LITERAL")


def _named(symbol):
    # type: (Any) -> str
    return str(symbol).upper()


def _spanning(opcode, body):
    # type: (int, list[int]) -> list[int]
    """An instruction whose first operand is the distance from that to its end."""
    return [opcode, len(body) + 1] + body


def _sequence(nodes, flags):
    # type: (Iterable[Any], int) -> list[int]
    return [word for kind, value in nodes for word in _node(_named(kind), value, flags)]


def _node(kind, value, flags):
    # type: (str, Any, int) -> list[int]
    ignoring = "_IGNORE" if flags & constants.SRE_FLAG_IGNORECASE else ""
    if kind in ("LITERAL", "NOT_LITERAL"):
        code = rsre_char.getlower(value, flags) if ignoring else value
        return [getattr(constants, "OPCODE_" + kind + ignoring), code]
    if kind == "IN":
        return _spanning(getattr(constants, "OPCODE_IN" + ignoring), _set(value, flags))
    if kind == "ANY":
        return [constants.OPCODE_ANY + bool(flags & constants.SRE_FLAG_DOTALL)]
    if kind == "AT":
        return [constants.OPCODE_AT, _anchor(_named(value), flags)]
    if kind == "GROUPREF":
        return [getattr(constants, "OPCODE_GROUPREF" + ignoring), value - 1]
    if kind == "FAILURE":
        return [constants.OPCODE_FAILURE]
    if kind == "SUBPATTERN":
        return _group(value, flags)
    if kind == "BRANCH":
        return _branch([_sequence(choice, flags) for choice in value[1]])
    if kind in ("MAX_REPEAT", "MIN_REPEAT"):
        return _repeat(kind == "MAX_REPEAT", value, flags)
    if kind in ("ASSERT", "ASSERT_NOT"):
        direction, body = value
        least, most = body.getwidth() if direction < 0 else (0, 0)
        if least != most:
            raise re.error("look-behind requires fixed-width pattern")
        test = [int(least)] + _sequence(body, flags) + [constants.OPCODE_SUCCESS]
        return _spanning(getattr(constants, "OPCODE_" + kind), test)
    if kind == "GROUPREF_EXISTS":
        group, present, absent = value
        taken = _sequence(present, flags)
        other = _spanning(constants.OPCODE_JUMP, _sequence(absent or [], flags))
        return [constants.OPCODE_GROUPREF_EXISTS, group - 1, len(taken) + 4] + taken + other
    raise re.error("a built program cannot match %s" % kind.lower().replace("_", " "))


def _anchor(name, flags):
    # type: (str, int) -> int
    if name in ("AT_BEGINNING", "AT_END") and flags & constants.SRE_FLAG_MULTILINE:
        name += "_LINE"
    if name.endswith("BOUNDARY") and flags & constants.SRE_FLAG_UNICODE:
        name = name.replace("AT_", "AT_UNI_")
    return getattr(constants, name)


def _group(value, flags):
    # type: (tuple[Any, ...], int) -> list[int]
    number, body = value[0], value[-1]
    if len(value) == 4:
        flags = flags & ~value[2] | value[1]
    if number is None:
        return _sequence(body, flags)
    mark = constants.OPCODE_MARK
    return [mark, 2 * number - 2] + _sequence(body, flags) + [mark, 2 * number - 1]


def _branch(choices):
    # type: (list[list[int]]) -> list[int]
    rest = [0]
    for choice in reversed(choices):
        rest = [len(choice) + 3] + choice + _spanning(constants.OPCODE_JUMP, rest)
    return [constants.OPCODE_BRANCH] + rest


def _repeat(is_greedy, value, flags):
    # type: (bool, tuple[int, int, Any], int) -> list[int]
    least, most, body = value
    code = [int(least), int(min(most, rsre_char.MAXREPEAT))] + _sequence(body, flags)
    if len(body) == 1 and _named(body[0][0]) in _ONE_CHARACTER:
        opcode = constants.OPCODE_REPEAT_ONE if is_greedy else constants.OPCODE_MIN_REPEAT_ONE
        return _spanning(opcode, code + [constants.OPCODE_SUCCESS])
    until = constants.OPCODE_MAX_UNTIL if is_greedy else constants.OPCODE_MIN_UNTIL
    return _spanning(constants.OPCODE_REPEAT, code) + [until]


def _set(members, flags):
    # type: (Iterable[Any], int) -> list[int]
    head, tests = [], []  # type: tuple[list[int], list[int]]
    for kind, value in members:
        if _named(kind) == "NEGATE":
            head = [constants.OPCODE_NEGATE]
        elif _named(kind) == "CATEGORY":
            prefix = "CATEGORY_UNI_" if flags & constants.SRE_FLAG_UNICODE else "CATEGORY_"
            category = getattr(constants, prefix + _named(value).rpartition("_")[2])
            tests += [constants.OPCODE_CATEGORY, category + ("NOT" in _named(value))]
        else:
            tests += [constants.OPCODE_RANGE] + (
                list(value) if _named(kind) == "RANGE" else [value] * 2
            )
    tests.append(constants.OPCODE_FAILURE)
    # The first 256 code points are looked up in a bitmap.
    bitmap = [0] * 8
    for code in range(256):
        bitmap[code >> 5] |= is_in_set(tests, 0, code) << (code & 31)
    return head + [constants.OPCODE_CHARSET] + bitmap + tests


def get_code(regexp, flags=0, allargs=False):
    # type: (str, int, bool) -> Any
    """With `allargs`, also the flags, and the number and the names of the groups."""
    parsed = sre_parse.parse(regexp, flags)
    state = parsed.state if hasattr(parsed, "state") else parsed.pattern
    flags = int(state.flags | flags)
    pattern = CompiledPattern(_sequence(parsed, flags) + [constants.OPCODE_SUCCESS], flags)
    if not allargs:
        return pattern
    names = {number: name for name, number in state.groupdict.items()}
    by_number = [names.get(number) for number in range(state.groups)]
    return pattern, flags, (state.groups - 1, dict(state.groupdict), by_number)
