"""A packrat parser: it takes the first expansion that matches, and remembers every attempt."""

from rpython._prelude.intrinsics import generic, mark
from rpython.rlib.parsing.deterministic import point_at
from rpython.rlib.parsing.lexer import SourcePos as SourcePos
from rpython.rlib.parsing.tree import Node, Nonterminal, Symbol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable


class Rule(object):
    def __init__(self, nonterminal, expansions):
        # type: (str, list[list[str]]) -> None
        self.nonterminal = nonterminal
        self.expansions = expansions

    def getkey(self):
        # type: () -> tuple[str, tuple[list[str], ...]]
        return self.nonterminal, tuple(self.expansions)

    def __eq__(self, other):
        # type: (Any) -> bool
        return isinstance(other, Rule) and self.getkey() == other.getkey()

    def __ne__(self, other):
        # type: (Any) -> bool
        return not self == other

    def __str__(self):
        # type: () -> str
        return "%s -> %s" % (self.nonterminal, " | ".join(map(repr, self.expansions)))

    def __repr__(self):
        # type: () -> str
        return "Rule(%r, %r)" % (self.nonterminal, self.expansions)


class ErrorInformation(object):
    """What could have come at the token with this index."""

    def __init__(self, pos, failure_reasons=None):
        # type: (int, list[str] | None) -> None
        self.pos = pos
        self.failure_reasons = [] if failure_reasons is None else failure_reasons


def combine_errors(first, second):
    # type: (ErrorInformation | None, ErrorInformation | None) -> ErrorInformation | None
    """The one that got further, or both if they got as far. One with no reason says the least."""
    if first is None or second is None:
        return first or second
    if not second.failure_reasons or second.pos < first.pos:
        return first
    if not first.failure_reasons or first.pos < second.pos:
        return second
    more = [reason for reason in second.failure_reasons if reason not in first.failure_reasons]
    return ErrorInformation(first.pos, first.failure_reasons + more) if more else first


class ParseError(Exception):
    def __init__(self, source_pos, errorinformation):
        # type: (Any, ErrorInformation | None) -> None
        self.source_pos = source_pos
        self.errorinformation = errorinformation

    def nice_error_message(self, filename="<unknown>", source=""):
        # type: (str, str) -> str
        lines = ["  File %s, line %d" % (filename, self.source_pos.lineno + 1)]
        lines += point_at(source, self.source_pos) if source else ["<couldn't get source>"]
        lines.append("ParseError")
        if self.errorinformation is not None and self.errorinformation.failure_reasons:
            reasons = self.errorinformation.failure_reasons
            listed = "'%s' or '%s'" % ("', '".join(reasons[:-1]), reasons[-1])
            lines[-1] += ": expected " + (listed if len(reasons) > 1 else reasons[0])
        return "\n".join(lines)


def _as_written(symbol):
    # type: (str) -> str
    """A grammar's literal `text` has the symbol `__NUMBER_text`."""
    number, _, text = symbol[2:].partition("_")
    return text if symbol.startswith("__") and number.isdigit() else symbol


class LazyParseTable(object):
    """The attempts to match one list of tokens.

    An attempt gives a node or None, the index after it, and what else would have been accepted.
    """

    def __init__(self, input, parser):
        # type: (list[Any], PackratParser) -> None
        self.input = input
        self.parser = parser
        self.matched = {}  # type: dict[tuple[int, str], tuple[Node | None, int, Any]]

    def terminal_equality(self, symbol, token):
        # type: (str, Any) -> bool
        return symbol == token.name

    def match_symbol(self, index, symbol):
        # type: (int, str) -> tuple[Node | None, int, Any]
        if self.parser.is_nonterminal(symbol):
            if (index, symbol) not in self.matched:
                self.matched[index, symbol] = self._match_rule(index, self.parser.get_rule(symbol))
            return self.matched[index, symbol]
        if index >= len(self.input):
            return None, 0, ErrorInformation(index)
        token = self.input[index]
        if self.terminal_equality(symbol, token):
            return Symbol(symbol, token.source, token), index + 1, None
        return None, 0, ErrorInformation(index, [_as_written(symbol)])

    def _match_rule(self, index, rule):
        # type: (int, Rule) -> tuple[Node | None, int, Any]
        failures = None
        for expansion in rule.expansions:
            children = []  # type: list[Node]
            at = index
            while len(children) < len(expansion):
                child, at, failure = self.match_symbol(at, expansion[len(children)])
                if child is None:
                    failures = combine_errors(failures, failure)
                    break
                children.append(child)
            if len(children) == len(expansion):
                return Nonterminal(rule.nonterminal, children), at, failures
        return None, 0, failures


class PackratParser(object):
    def __init__(
        self, rules, startsymbol, parsetablefactory=LazyParseTable, check_for_left_recursion=True
    ):
        # type: (list[Rule], str, Callable[..., LazyParseTable], bool) -> None
        self.rules = rules
        self.startsymbol = startsymbol
        self.parsetablefactory = parsetablefactory
        self.nonterminal_to_rule = {}  # type: dict[str, Rule]
        for rule in rules:
            self.nonterminal_to_rule[rule.nonterminal] = rule
        if check_for_left_recursion:
            assert not self.has_left_recursion(), "the grammar is left-recursive"

    def is_nonterminal(self, symbol):
        # type: (str) -> bool
        return symbol in self.nonterminal_to_rule

    def get_rule(self, symbol):
        # type: (str) -> Rule
        return self.nonterminal_to_rule[symbol]

    @generic
    def parse(self, tokens, lazy=False):
        # type: (Iterable[Any], bool) -> Any
        table = self.parsetablefactory(list(tokens), self)
        tree, _, failure = table.match_symbol(0, self.startsymbol)
        if tree is None:
            if not table.input:
                raise ParseError(SourcePos(0, 0, 0), failure)
            raise ParseError(
                table.input[min(failure.pos, len(table.input) - 1)].source_pos, failure
            )
        return tree

    def has_left_recursion(self):
        # type: () -> bool
        for rule in self.rules:
            leading = [rule.nonterminal]
            for symbol in leading:
                for expansion in self.get_rule(symbol).expansions:
                    if expansion and expansion[0] == rule.nonterminal:
                        return True
                    if expansion and self.is_nonterminal(expansion[0]):
                        if expansion[0] not in leading:
                            leading.append(expansion[0])
        return False

    @mark(_not_rpython_=True)
    def __repr__(self):
        # type: () -> str
        return "%s(%r, %r)" % (type(self).__name__, self.rules, self.startsymbol)
