"""Finds the `def` or `lambda` in a source that a code object was compiled from."""

from __future__ import absolute_import

import _ast

from keelback_agent import importer, recording, sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, Iterator

_FUNCTIONS = ("FunctionDef", "AsyncFunctionDef", "Lambda")
_MARKER = "keelback_lambda_"


class Definition(object):
    def __init__(self, node, class_name, line_offset=0):
        # type: (Any, str, int) -> None
        self.node = node
        # The class that its private names are mangled with.
        self.class_name = class_name
        self.line_offset = line_offset


def parse_alone(source, code):
    # type: (sources.Source, CodeType) -> Definition | None
    """Parses only the lines of a `def`, since a program reaches little of most library files.

    Gives None for one that holds a function, or whose meaning may depend on the rest of the file.
    It knows no class name, so it is no use for a body with private names.
    """
    lines = source.lines()
    start = code.co_firstlineno - 1
    if code.co_name == "<lambda>" or not 0 <= start < len(lines):
        return None
    indent = _indent(lines[start])
    seen_def = False
    end = start
    while end < len(lines):
        stripped = lines[end].lstrip()
        if not seen_def:
            seen_def = stripped.startswith(b"def ")
        elif stripped and stripped[:1] not in b"#)" and _indent(lines[end]) <= indent:
            break
        end += 1
    text = b"\n".join([b"if 1:" if indent else b""] + lines[start:end] + [b""])
    if b"lambda" in text or text.count(b"def ") != 1:
        return None
    try:
        # Other bytes depend on the file's encoding. A cut inside a string or brackets cannot parse.
        text.decode("ascii")
        node = sources.parse(text, code.co_flags & recording.FUTURE_FLAGS).body[0]
    except (UnicodeError, SyntaxError):
        return None
    node = node.body[0] if indent else node
    return Definition(node, "", start - 1) if getattr(node, "name", "") == code.co_name else None


def _indent(line):
    # type: (bytes) -> int
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


def _functions(tree):
    # type: (Any) -> Iterator[tuple[Any, str, int]]
    """Each function, with the name of the class around it and the number of lambdas around it."""
    pending = [(tree, "", 0)]
    while pending:
        node, class_name, depth = pending.pop()
        kind = type(node).__name__
        if kind in _FUNCTIONS:
            yield node, class_name, depth
            depth += kind == "Lambda"
        for child in importer.children(node):
            if kind == "ClassDef" and isinstance(child, _ast.stmt):
                pending.append((child, node.name, depth))
            elif child._fields:
                pending.append((child, class_name, depth))


class Index(object):
    """Every function of one source."""

    def __init__(self, source):
        # type: (sources.Source) -> None
        self._source = source
        self._all = []  # type: list[Definition]
        self._by_line = {}  # type: dict[tuple[int, bool], list[Definition]]
        self._lambdas = None  # type: dict[object, list[Definition]] | None
        self._deepest = 0
        for node, class_name, depth in _functions(source.parse()):
            definition = Definition(node, class_name)
            self._all.append(definition)
            self._deepest = max(self._deepest, depth)
            starts = [node] + getattr(node, "decorator_list", [])[:1]
            for line in {start.lineno for start in starts}:
                self._by_line.setdefault((line, type(node) is _ast.Lambda), []).append(definition)

    def find(self, code):
        # type: (CodeType) -> list[Definition]
        """The definitions that compile to this code. Several are all alike."""
        is_lambda = code.co_name == "<lambda>"
        found = self._by_line.get((code.co_firstlineno, is_lambda))
        found = found or self._by_line.get((code.co_firstlineno, not is_lambda), [])
        if len(found) < 2:
            return found
        if self._lambdas is None:
            self._lambdas = {}
            for depth in range(self._deepest + 1):
                for number, compiled in self._compile_lambdas(depth):
                    key = sources.fingerprint(compiled)
                    self._lambdas.setdefault(key, []).append(self._all[number])
        return self._lambdas.get(sources.fingerprint(code), [])

    def _compile_lambdas(self, depth):
        # type: (int) -> Iterator[tuple[int, CodeType]]
        """Tells lambdas on one line apart by compiling the source again.

        Each lambda at this depth is put inside another whose parameter spells its number, which
        leaves its own code as it was.
        """
        tree = self._source.parse()
        if tree is self._source.content:
            tree = __import__("copy").deepcopy(tree)
        for number, (node, _, found_depth) in enumerate(list(_functions(tree))):
            if type(node) is _ast.Lambda and found_depth == depth:
                inner = sources.parse("lambda %s%d: 0" % (_MARKER, number), 0).body[0].value
                for attribute in node._attributes:
                    setattr(inner, attribute, getattr(node, attribute))
                inner.args, node.args = node.args, inner.args
                inner.body, node.body = node.body, inner
        mode = "eval" if isinstance(tree, _ast.Expression) else "exec"
        module = importer.compile_source(tree, "<source>", mode, self._source.flags)
        for code in sources.nested_code(module):
            if code.co_varnames and code.co_varnames[0].startswith(_MARKER):
                inside = [const for const in code.co_consts if type(const) is sources.CodeType]
                # The lambdas among its defaults are compiled first.
                yield int(code.co_varnames[0][len(_MARKER) :]), inside[-1]


_indexes = {}  # type: dict[sources.Source, Index]


def index_of(source):
    # type: (sources.Source) -> Index
    if source not in _indexes:
        _indexes[source] = Index(source)
    return _indexes[source]
