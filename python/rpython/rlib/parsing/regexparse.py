"""The syntax of the regular expressions that define tokens."""

import re
import string

from rpython.rlib.parsing.deterministic import ALPHABET
from rpython.rlib.parsing.regex import AddExpression, CharacterSet, OrExpression, RegularExpression

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|([0-3]?[0-7]{1,2})|c(.)|(.))", re.DOTALL)
_COUNT = re.compile(r"\{(\d+)(,?)(\d*)\}")
_NAMED = dict(zip("abefnrtv", "\a\b\x1b\f\n\r\t\v"))
_CLASSES = {
    "\\d": set(string.digits),
    "\\s": set(" \t\n\f\r"),
    "\\w": set(string.ascii_letters + string.digits + "_"),
}
_CLASSES.update({name.upper(): set(ALPHABET) - members for name, members in _CLASSES.items()})


def _escaped(match):
    # type: (Any) -> str
    hexadecimal, octal, control, other = match.groups()
    if other is not None:
        return _NAMED.get(other, other)
    if control is not None:
        return chr(ord(control.upper()) ^ 0x40)
    return chr(int(hexadecimal, 16) if hexadecimal else int(octal, 8))


def unescape(text):
    # type: (str) -> str
    return _ESCAPE.sub(_escaped, text)


class _Reader(object):
    def __init__(self, text):
        # type: (str) -> None
        self.text = text
        self.at = 0

    def fail(self):
        # type: () -> NoReturn
        raise ValueError("%r is no regular expression: see position %d" % (self.text, self.at))

    def peek(self, count=1):
        # type: (int) -> str
        return self.text[self.at : self.at + count]

    def accept(self, wanted):
        # type: (str) -> bool
        found = self.peek(len(wanted)) == wanted
        self.at += len(wanted) * found
        return found

    def choices(self):
        # type: () -> RegularExpression
        choices = [self.sequence()]
        while self.accept("|"):
            choices.append(self.sequence())
        return OrExpression(*choices)

    def sequence(self):
        # type: () -> RegularExpression
        parts = []
        while self.peek() not in ("", "|", ")"):
            parts.append(self.repeated(self.atom()))
        return AddExpression(*parts)

    def repeated(self, atom):
        # type: (RegularExpression) -> RegularExpression
        optional = atom | AddExpression()
        for suffix, meaning in [("*", atom.kleene()), ("+", +atom), ("?", optional)]:
            if self.accept(suffix):
                return meaning
        count = _COUNT.match(self.text, self.at)
        if count is None:
            return atom
        self.at = count.end()
        least, comma, most = count.groups()
        if comma and not most:
            return atom * int(least) + atom.kleene()
        return atom * int(least) + optional * (int(most or least) - int(least))

    def atom(self):
        # type: () -> RegularExpression
        if self.accept("("):
            inner = self.choices()
            return inner if self.accept(")") else self.fail()
        if self.accept("["):
            is_negated = self.accept("^")
            members = self.members()
            return CharacterSet(set(ALPHABET) - members if is_negated else members)
        if self.peek() in "*+?^":
            self.fail()
        return CharacterSet(ALPHABET if self.accept(".") else self.characters())

    def members(self):
        # type: () -> set[str]
        members = set()  # type: set[str]
        while not (members and self.accept("]")):
            first = self.characters()
            if len(first) == 1 and self.peek(2) != "-]" and self.accept("-"):
                first = set(map(chr, range(ord(min(first)), ord(max(self.characters())) + 1)))
            members |= first
        return members

    def characters(self):
        # type: () -> set[str]
        """One character, or a class."""
        for name, members in _CLASSES.items():
            if self.accept(name):
                return members
        escape = _ESCAPE.match(self.text, self.at)
        character = _escaped(escape) if escape else self.peek() or self.fail()
        self.at = escape.end() if escape else self.at + 1
        return {character}


def parse_regex(text):
    # type: (str) -> RegularExpression
    reader = _Reader(text)
    regex = reader.choices()
    return reader.fail() if reader.peek() else regex


def make_runner(text, view=False):
    # type: (str, bool) -> Any
    automaton = parse_regex(text).make_automaton().make_deterministic()
    automaton.optimize()
    return automaton.get_runner()
