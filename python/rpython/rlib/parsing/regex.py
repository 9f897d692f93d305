"""Regular expressions as trees, which combine with `+`, `|`, `*` and `~`."""

from rpython.rlib.parsing.deterministic import ALPHABET, NFA

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Iterable


class RegularExpression(object):
    def extend(self, automaton, start):
        # type: (NFA, int) -> int
        """Adds the paths that match from a state, none of which return to it; gives their end."""
        raise NotImplementedError

    def make_automaton(self):
        # type: () -> NFA
        automaton = NFA()
        automaton.final_states.add(self.extend(automaton, automaton.add_state(start=True)))
        return automaton

    def __add__(self, other):
        # type: (RegularExpression) -> RegularExpression
        return AddExpression(self, other)

    def __or__(self, other):
        # type: (RegularExpression) -> RegularExpression
        return OrExpression(self, other)

    def __pos__(self):
        # type: () -> RegularExpression
        return self + self.kleene()

    def __invert__(self):
        # type: () -> RegularExpression
        return NotExpression(self)

    def __mul__(self, times):
        # type: (int) -> RegularExpression
        return AddExpression(*[self] * times)

    def kleene(self):
        # type: () -> RegularExpression
        return KleeneClosure(self)


class CharacterSet(RegularExpression):
    def __init__(self, characters):
        # type: (Iterable[str]) -> None
        self.characters = set(characters)

    def extend(self, automaton, start):
        # type: (NFA, int) -> int
        end = automaton.add_state()
        for character in self.characters:
            automaton.add_transition(start, end, character)
        return end


class RangeExpression(CharacterSet):
    def __init__(self, first, last):
        # type: (str, str) -> None
        CharacterSet.__init__(self, map(chr, range(ord(first), ord(last) + 1)))


class AddExpression(RegularExpression):
    def __init__(self, *parts):
        # type: (*RegularExpression) -> None
        self.parts = parts

    def extend(self, automaton, start):
        # type: (NFA, int) -> int
        for part in self.parts:
            start = part.extend(automaton, start)
        return start


class StringExpression(AddExpression):
    def __init__(self, string):
        # type: (str) -> None
        AddExpression.__init__(self, *map(CharacterSet, string))
        self.string = string

    def __repr__(self):
        # type: () -> str
        return "StringExpression(%r)" % self.string


class OrExpression(RegularExpression):
    def __init__(self, *choices):
        # type: (*RegularExpression) -> None
        self.choices = choices

    def extend(self, automaton, start):
        # type: (NFA, int) -> int
        end = automaton.add_state()
        for choice in self.choices:
            automaton.add_transition(choice.extend(automaton, start), end)
        return end


class KleeneClosure(RegularExpression):
    def __init__(self, regex):
        # type: (RegularExpression) -> None
        self.regex = regex

    def extend(self, automaton, start):
        # type: (NFA, int) -> int
        hub, end = automaton.add_state(), automaton.add_state()
        automaton.add_transition(start, hub)
        automaton.add_transition(self.regex.extend(automaton, hub), hub)
        automaton.add_transition(hub, end)
        return end


class NotExpression(RegularExpression):
    def __init__(self, regex):
        # type: (RegularExpression) -> None
        self.regex = regex

    def extend(self, automaton, start):
        # type: (NFA, int) -> int
        inner = self.regex.make_automaton().make_deterministic()
        # The last copy stands for having left the inner automaton.
        copies = [automaton.add_state() for _ in range(inner.num_states + 1)]
        end = automaton.add_state()
        automaton.add_transition(start, copies[0])
        for state, copy in enumerate(copies):
            if state not in inner.final_states:
                automaton.add_transition(copy, end)
            for character in ALPHABET:
                following = inner.transitions.get((state, character), -1)
                automaton.add_transition(copy, copies[following], character)
        return end


class ExpressionTag(RegularExpression):
    """Names the state at the end of an expression."""

    def __init__(self, regex, tag):
        # type: (RegularExpression, str) -> None
        self.regex = regex
        self.tag = tag

    def extend(self, automaton, start):
        # type: (NFA, int) -> int
        end = automaton.add_state(self.tag, unmergeable=True)
        automaton.add_transition(self.regex.extend(automaton, start), end)
        return end


class LexingOrExpression(OrExpression):
    def __init__(self, regexes, names):
        # type: (Iterable[RegularExpression], Iterable[str]) -> None
        OrExpression.__init__(self, *map(ExpressionTag, regexes, names))
