"""Grammars in EBNF.

`NAME: "regex";` defines a token and `name: a b | c;` a rule, in which `"text"` is a literal and
`*`, `+` and `?` repeat. Brackets say how `ToAST` tidies the parse tree: `[a]` drops a child, `>a<`
puts its children in its place, and `<a>` puts it in the place of its parent.
"""

import re

from rpython.rlib.parsing.deterministic import LexerError
from rpython.rlib.parsing.lexer import Lexer, SourcePos
from rpython.rlib.parsing.parsing import ErrorInformation, PackratParser, ParseError, Rule
from rpython.rlib.parsing.regex import StringExpression
from rpython.rlib.parsing.regexparse import parse_regex, unescape
from rpython.rlib.parsing.tree import Node, Nonterminal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable

_SPACE = re.compile(r"(?:\s|#.*)+")
_TOKEN = re.compile(r"""\w+|"(?:\\"|[^"])*"|'"'|[][:;|*+?<>()]|\Z""", re.DOTALL)
_KEEP, _DROP, _SPLICE, _HOIST = " ", "[", ">", "<"
_CLOSERS = {_DROP: "]", _SPLICE: "<", _HOIST: ">", "(": ")"}


class _Grammar(object):
    """Reads a grammar. An expansion is a list of symbols, each with what `ToAST` does to it."""

    def __init__(self, text):
        # type: (str) -> None
        self.text = text
        self.start = self.stop = 0
        self.token = ""
        self.literals = []  # type: list[str]
        self.regexes = []  # type: list[tuple[str, Any]]
        self.rules = []  # type: list[tuple[str, list[list[tuple[str, str]]]]]
        self.optional = []  # type: list[str]
        self.repetitions = 0
        self.advance()
        first = None
        while self.token:
            name = self.definition()
            first = first or name
        self.rules.sort(key=lambda rule: rule[0] != first)

    def position(self):
        # type: () -> SourcePos
        before = self.text[: self.start]
        return SourcePos(self.start, before.count("\n"), len(before.rpartition("\n")[2]))

    def advance(self):
        # type: () -> str
        space = _SPACE.match(self.text, self.stop)
        self.start = space.end() if space else self.stop
        match = _TOKEN.match(self.text, self.start)
        if match is None:
            raise LexerError(self.text, 0, self.position())
        passed, self.token, self.stop = self.token, match.group(), match.end()
        return passed

    def expect(self, wanted):
        # type: (str) -> None
        if self.token != wanted:
            raise ParseError(self.position(), ErrorInformation(self.start, [wanted]))
        self.advance()

    def definition(self):
        # type: () -> str | None
        """Gives the name, if it is a rule's."""
        name = self.advance()
        self.expect(":")
        if name.isupper():
            self.regexes.append((name, parse_regex(self.advance()[1:-1].replace('\\"', '"'))))
            self.expect(";")
            return None
        expansions = [self.sequence("")]
        while self.token == "|":
            self.advance()
            expansions.append(self.sequence(""))
        self.expect(";")
        self.rules.append((name, expansions))
        return name if expansions[0] else None

    def sequence(self, closer):
        # type: (str) -> list[tuple[str, str]]
        symbols = []  # type: list[tuple[str, str]]
        while self.token not in ("", ";", "|", "]", ")", closer):
            symbols += self.repeated(self.atom())
        return symbols

    def atom(self):
        # type: () -> list[tuple[str, str]]
        if self.token in "*+?:":
            self.expect("a symbol")
        token = self.advance()
        if token in _CLOSERS:
            symbols = self.sequence(_CLOSERS[token])
            self.expect(_CLOSERS[token])
            return symbols if token == "(" else [(symbol, token) for symbol, _ in symbols]
        if token[0] not in "\"'":
            return [(token, _KEEP)]
        text = unescape(token[1:-1])
        if text not in self.literals:
            self.literals.append(text)
        return [("__%d_%s" % (self.literals.index(text), text), _KEEP)]

    def repeated(self, symbols):
        # type: (list[tuple[str, str]]) -> list[tuple[str, str]]
        if self.token == "+":
            name = "_plus_symbol%d" % self.repetitions
            self.repetitions += 1
            self.rules.append((name, [symbols + [(name, _SPLICE)], symbols]))
        elif self.token in ("*", "?"):
            name = "_%s_symbol%d" % ("star" if self.token == "*" else "maybe", len(self.optional))
            self.optional.append(name)
            self.rules.append((name, [symbols + [(name, _SPLICE)] * (self.token == "*")]))
        else:
            return symbols
        self.advance()
        return [(name, _SPLICE)]

    def tokens(self):
        # type: () -> list[tuple[str, Any]]
        """Literals come first, so that a keyword wins over a name."""
        literals = [
            ("__%d_%s" % pair, StringExpression(pair[1])) for pair in enumerate(self.literals)
        ]
        return literals[::-1] + self.regexes

    def plain_rules(self):
        # type: () -> list[tuple[str, list[list[tuple[str, str]]]]]
        """The rules with two expansions for each optional symbol: with it, and without."""
        helpers = []

        def spelled_out(symbols, stem, depth):
            # type: (list[tuple[str, str]], str, int) -> list[list[tuple[str, str]]]
            places = [at for at, (symbol, _) in enumerate(symbols) if symbol in self.optional]
            if not places:
                return [symbols]
            at = places[0]
            rest = symbols[at + 1 :]
            if len(places) > 1:
                helpers.append((stem + str(depth), spelled_out(rest, stem, depth + 1)))
                rest = [(stem + str(depth), _SPLICE)]
            return [symbols[: at + 1] + rest, symbols[:at] + rest]

        rules = []
        for name, expansions in self.rules:
            plain = []  # type: list[list[tuple[str, str]]]
            for number, symbols in enumerate(expansions):
                if symbols and all(symbol in self.optional for symbol, _ in symbols):
                    raise ValueError("rule %r needs a symbol that is not optional" % name)
                plain += spelled_out(symbols, "__%s_rest_%d_" % (name, number), 0)
            rules.append((name, plain))
        return rules + helpers


def _transformer(rules):
    # type: (list[tuple[str, list[list[tuple[str, str]]]]]) -> type
    # What to do to each child of a node, by the symbols of the node and its children.
    plans = {}  # type: dict[str, str]
    for name, expansions in rules:
        for symbols in expansions:
            shape = "\0".join([name] + [symbol for symbol, _ in symbols])
            plans.setdefault(shape, "".join([action for _, action in symbols]))

    def tidied(node):
        # type: (Node) -> Node
        if not isinstance(node, Nonterminal):
            return node
        plan = plans["\0".join([node.symbol] + [child.symbol for child in node.children])]
        if _HOIST in plan:
            return tidied(node.children[plan.find(_HOIST)])
        children = []
        for at in range(len(plan)):
            if plan[at] == _KEEP:
                children.append(tidied(node.children[at]))
            elif plan[at] == _SPLICE:
                spliced = tidied(node.children[at])
                assert isinstance(spliced, Nonterminal)
                children.extend(spliced.children)
        return Nonterminal(node.symbol, children)

    members = {"visit_" + name: lambda self, node: [tidied(node)] for name, _ in rules}  # type: dict[str, Any]
    members["transform"] = lambda self, tree: tidied(tree)
    return type("ToAST", (object,), members)


def parse_ebnf(text):
    # type: (str) -> tuple[list[tuple[str, Any]], list[Rule], type]
    """The tokens with their expressions, the rules, and the class `ToAST`."""
    grammar = _Grammar(text)
    plain = grammar.plain_rules()
    rules = [
        Rule(name, [[symbol for symbol, _ in symbols] for symbols in expansions])
        for name, expansions in plain
    ]
    return grammar.tokens(), rules, _transformer(plain)


def check_for_missing_names(names, regexs, rules):
    # type: (Iterable[str], Any, list[Rule]) -> None
    known = set(names) | {rule.nonterminal for rule in rules} | {"EOF"}
    used = {symbol for rule in rules for expansion in rule.expansions for symbol in expansion}
    if used - known:
        raise ValueError("symbol '%s' not known" % min(used - known))


def make_parse_function(regexs, rules, eof=False):
    # type: (list[tuple[str, Any]], list[Rule], bool) -> Callable[[str], Any]
    """A function from text to a tree of the first rule. It skips the tokens named IGNORE."""
    names = [name for name, _ in regexs]
    check_for_missing_names(names, regexs, rules)
    lexer = Lexer([regex for _, regex in regexs], names, ignore=["IGNORE"])
    parser = PackratParser(rules, rules[0].nonterminal)

    def parse(text):
        # type: (str) -> Any
        return parser.parse(lexer.tokenize(text, eof))

    return parse
