"""A `match` statement as a chain of tests."""

from __future__ import absolute_import

import _ast

from keelback_agent.synthetic import apply, assign, attribute, compare, constant, local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from keelback_agent.syntax import Converter

    Node = Any
    Wire = tuple[Any, ...]

# Their one positional pattern matches the whole subject.
_SELF_MATCHING = frozenset("bool bytearray bytes dict float int list set str tuple".split())


def statements(converter, node):
    # type: (Converter, Node) -> list[Wire]
    matcher = _Matcher(converter)
    subject = matcher.temporary(node)
    arms = []
    for case in node.cases:
        guard = [converter.expr(case.guard)] if case.guard else []
        tests = matcher.tests(case.pattern, subject)
        tests += matcher.take_captures() + guard
        arms.append((_all(converter.span(case.pattern), tests), converter.block(case.body)))
    return [assign(subject, converter.expr(node.subject))[1], ("If", arms, [])]


def _all(span, tests):
    # type: (Wire, list[Wire]) -> Wire
    return (span, ("And", tests)) if tests else constant(True, span)


def _let(target, value):
    # type: (Wire, Wire) -> Wire
    return (value[0], ("Let", target, value))


def _item(sequence, index):
    # type: (Wire, Wire) -> Wire
    return (sequence[0], ("Subscript", sequence, index))


class _Matcher(object):
    """Each method is named after a pattern, and gives the tests that a local must all pass."""

    def __init__(self, converter):
        # type: (Converter) -> None
        self._converter = converter
        # The target of each name that the current pattern captures.
        self._captures = {}  # type: dict[str, Wire]

    def temporary(self, node):
        # type: (Node) -> Wire
        name = ".%s.%d.%d" % (type(node).__name__, node.lineno, node.col_offset)
        return local(name, self._converter.span(node))

    def tests(self, pattern, subject):
        # type: (Node, Wire) -> list[Wire]
        subject = (self._converter.span(pattern), subject[1])
        return list(getattr(self, type(pattern).__name__)(pattern, subject))

    def _part(self, pattern, value):
        # type: (Node, Wire) -> list[Wire]
        part = self.temporary(pattern)
        tests = self.tests(pattern, part)
        return [_let(part, value)] + tests if tests else []

    def _capture(self, name, node, value):
        # type: (str | None, Node, Wire) -> list[Wire]
        if not name:
            return []
        self._captures[name] = self._converter.variable(name, node)
        return [_let(local(name + ".captured", value[0]), value)]

    def take_captures(self):
        # type: () -> list[Wire]
        """A pattern assigns its names only once all of it has matched."""
        captures, self._captures = sorted(self._captures.items()), {}
        return [_let(target, local(name + ".captured", target[0])) for name, target in captures]

    def MatchValue(self, pattern, subject):
        # type: (Node, Wire) -> list[Wire]
        return [compare(subject, "Eq", self._converter.expr(pattern.value))]

    def MatchSingleton(self, pattern, subject):
        # type: (Node, Wire) -> list[Wire]
        return [compare(subject, "Is", constant(pattern.value))]

    def MatchAs(self, pattern, subject):
        # type: (Node, Wire) -> list[Wire]
        tests = self.tests(pattern.pattern, subject) if pattern.pattern else []
        return tests + self._capture(pattern.name, pattern, subject)

    def MatchOr(self, pattern, subject):
        # type: (Node, Wire) -> list[Wire]
        choices = [_all(subject[0], self.tests(it, subject)) for it in pattern.patterns]
        return [(subject[0], ("Or", choices))]

    def MatchClass(self, pattern, subject):
        # type: (Node, Wire) -> list[Wire]
        cls = self._converter.expr(pattern.cls)
        tests = [apply(isinstance, subject, cls)]
        for position, inner in enumerate(pattern.patterns):
            if type(pattern.cls) is _ast.Name and pattern.cls.id in _SELF_MATCHING:
                tests += self.tests(inner, subject)
            else:
                name = _item(attribute(cls, "__match_args__"), constant(position))
                tests += self._part(inner, apply(getattr, subject, name))
        for keyword, inner in zip(pattern.kwd_attrs, pattern.kwd_patterns):
            tests += self._part(inner, attribute(subject, keyword))
        return tests

    def MatchSequence(self, pattern, subject):
        # type: (Node, Wire) -> list[Wire]
        from collections import deque

        count = len(pattern.patterns)
        stars = [n for n, it in enumerate(pattern.patterns) if type(it).__name__ == "MatchStar"]
        tests = [
            apply(isinstance, subject, constant((list, tuple, range, deque))),
            compare(apply(len, subject), "Ge" if stars else "Eq", constant(count - len(stars))),
        ]
        for position, inner in enumerate(pattern.patterns):
            if position in stars:
                bounds = [constant(position), constant(position + 1 - count or None), None]
                rest = apply(list, _item(subject, (subject[0], ("Slice", bounds))))
                tests += self._capture(inner.name, inner, rest)
            else:
                index = position - count if stars and position > stars[0] else position
                tests += self._part(inner, _item(subject, constant(index)))
        return tests

    def MatchMapping(self, pattern, subject):
        # type: (Node, Wire) -> list[Wire]
        tests = [apply(isinstance, subject, constant(dict))]
        for key, inner in zip(map(self._converter.expr, pattern.keys), pattern.patterns):
            tests += [compare(key, "In", subject)] + self._part(inner, _item(subject, key))
        if pattern.rest:
            from rpython._prelude.dicts import without

            rest = apply(without, subject, *map(self._converter.expr, pattern.keys))
            tests += self._capture(pattern.rest, pattern, rest)
        return tests
