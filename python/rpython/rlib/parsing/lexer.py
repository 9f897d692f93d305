"""Cutting text into the longest tokens that match."""

from rpython.rlib.parsing.deterministic import DFA, LexerError
from rpython.rlib.parsing.regex import LexingOrExpression

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable


class _Comparable(object):
    _mixin_ = True

    def __ne__(self, other):
        # type: (Any) -> bool
        return not self == other


class SourcePos(_Comparable):
    """An index in the text, with its line and column. All count from 0."""

    def __init__(self, i, lineno, columnno):
        # type: (int, int, int) -> None
        self.i = i
        self.lineno = lineno
        self.columnno = columnno

    def copy(self):
        # type: () -> SourcePos
        return SourcePos(self.i, self.lineno, self.columnno)

    def __eq__(self, other):
        # type: (Any) -> bool
        return isinstance(other, SourcePos) and (self.i, self.lineno, self.columnno) == (
            other.i,
            other.lineno,
            other.columnno,
        )

    def __repr__(self):
        # type: () -> str
        return "SourcePos(%r, %r, %r)" % (self.i, self.lineno, self.columnno)


class Token(_Comparable):
    source_position_class = SourcePos

    def __init__(self, name, source, source_pos):
        # type: (str, str, SourcePos) -> None
        self.name = name
        self.source = source
        self.source_pos = source_pos

    def copy(self):
        # type: () -> Token
        return self.__class__(self.name, self.source, self.source_pos)

    def __eq__(self, other):
        # type: (Any) -> bool
        return isinstance(other, Token) and (self.name, self.source, self.source_pos) == (
            other.name,
            other.source,
            other.source_pos,
        )

    def __repr__(self):
        # type: () -> str
        return "Token(%r, %r, %r)" % (self.name, self.source, self.source_pos)


class AbstractLexingDFARunner(object):
    """Gives the tokens of one text. A subclass has `ignore_token` and `make_token`."""

    token_position_class = SourcePos

    def __init__(self, matcher, automaton, text, eof=False):
        # type: (Callable[[Any, int], int], DFA, str, bool) -> None
        self.matcher = matcher
        self.automaton = automaton
        self.text = text
        self.eof = eof
        self.state = self.last_matched_state = 0
        self.last_matched_index = -1
        self.lineno = self.columnno = 0

    def ignore_token(self, state):
        # type: (int) -> bool
        raise NotImplementedError

    def make_token(self, index, state, text, eof=False):
        # type: (int, int, str, bool) -> Any
        raise NotImplementedError

    def inner_loop(self, position):
        # type: (int) -> int
        return self.matcher(self, position)

    def adjust_position(self, source):
        # type: (str) -> None
        line_start = source.rfind("\n") + 1
        if line_start > 0:
            self.lineno += source.count("\n")
            self.columnno = 0
        self.columnno += len(source) - line_start

    def find_next_token(self):
        # type: () -> Any
        start = self.last_matched_index + 1
        while start < len(self.text):
            reached = self.inner_loop(start)
            source = self.text[start : self.last_matched_index + 1]
            if not source:
                index = max(reached, ~reached) - 1
                position = self.token_position_class(index, self.lineno, self.columnno)
                raise LexerError(self.text, self.state, position)
            is_wanted = not self.ignore_token(self.last_matched_state)
            token = self.make_token(start, self.last_matched_state, source) if is_wanted else None
            self.adjust_position(source)
            if is_wanted:
                return token
            start += len(source)
        if not self.eof or start > len(self.text):
            raise StopIteration
        self.last_matched_index = start
        return self.make_token(start, -1, "", True)

    next = __next__ = find_next_token

    def __iter__(self):
        # type: () -> Any
        return self


class LexingDFARunner(AbstractLexingDFARunner):
    def __init__(self, matcher, automaton, text, ignore, eof=False, token_class=None):
        # type: (Callable[[Any, int], int], DFA, str, dict[str, None], bool, Any) -> None
        AbstractLexingDFARunner.__init__(self, matcher, automaton, text, eof)
        self.ignore = ignore
        self.token_class = Token if token_class is None else token_class
        self.token_position_class = self.token_class.source_position_class

    def ignore_token(self, state):
        # type: (int) -> bool
        return self.automaton.names[state] in self.ignore

    def make_token(self, index, state, text, eof=False):
        # type: (int, int, str, bool) -> Any
        position = self.token_position_class(index, self.lineno, self.columnno)
        if eof:
            return self.token_class("EOF", "EOF", position)
        return self.token_class(self.automaton.names[state], text, position)


class Lexer(object):
    """Of tokens of one length, the one whose name comes first wins."""

    def __init__(self, token_regexs, names, ignore=None):
        # type: (list[Any], list[str], Iterable[str] | None) -> None
        self.token_regexs = token_regexs
        self.names = names
        self.ignore = dict.fromkeys(ignore or [])
        either = LexingOrExpression(token_regexs, names)
        self.automaton = either.make_automaton().make_deterministic(list(names))
        self.automaton.optimize()
        self.matcher = self.automaton.make_lexing_code()

    def get_runner(self, text, eof=False, token_class=None):
        # type: (str, bool, Any) -> LexingDFARunner
        return LexingDFARunner(self.matcher, self.automaton, text, self.ignore, eof, token_class)

    def tokenize(self, text, eof=False):
        # type: (str, bool) -> list[Token]
        """With `eof`, the last token is named EOF."""
        return [token for token in self.get_runner(text, eof)]

    def get_dummy_repr(self):
        # type: () -> str
        """Source that defines an equal `lexer`, with no work at import."""
        return "%s\nlexer = DummyLexer(recognize, %r, %r)" % (
            self.automaton.generate_lexing_code(),
            self.automaton,
            self.ignore,
        )


class DummyLexer(Lexer):
    def __init__(self, matcher, automaton, ignore):
        # type: (Callable[[Any, int], int], DFA, dict[str, None]) -> None
        self.matcher = matcher
        self.automaton = automaton
        self.ignore = ignore
