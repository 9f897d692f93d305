"""Finds the source that a live code object was compiled from."""

from __future__ import absolute_import

import _ast
import os
import sys

from keelback_agent import importer, recording
from keelback_agent.handles import Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    import types
    from typing import Any, Iterator

CodeType = type((lambda: None).__code__)
ROOT = os.path.dirname(os.path.dirname(__file__)) + os.sep
# An installed `ROOT` holds the packages of others too.
_LIBRARY = tuple(ROOT + name + os.sep for name in ("rpython", "keelback_agent", "fallback"))
_WORKING_DIRECTORY = os.path.join(os.getcwd(), "")
_CO_OPTIMIZED = 1
_LATIN_1 = ("latin-1", "latin_1", "iso-8859-1")


class Source(object):
    """A file, or something that the program compiled."""

    def __init__(self, name, content, flags, code, is_library):
        # type: (str, Any, int, types.CodeType | None, bool) -> None
        # What diagnostics call it.
        self.name = name
        # Bytes, text or a syntax tree.
        self.content = content
        self.flags = flags
        self.code = code
        self.is_library = is_library
        self._lines = None  # type: list[bytes] | None
        self._class_lines = None  # type: dict[str, int] | None
        by_name[name] = self

    def parse(self):
        # type: () -> Any
        if isinstance(self.content, _ast.AST):
            return self.content
        tree = parse(self.content, self.flags)
        if sys.version_info[0] == 2 and self._encoding().lower() in _LATIN_1:
            # Python 2 recodes every other encoding to UTF-8 before it counts columns.
            for node in importer.walk(tree):
                if getattr(node, "col_offset", 0) > 0:
                    before = self.lines()[node.lineno - 1][: node.col_offset]
                    node.col_offset = len(before.decode("latin-1").encode("utf-8"))
        return tree

    def lines(self):
        # type: () -> list[bytes]
        if self._lines is None:
            self._lines = self.content.splitlines() if type(self.content) is bytes else []
        return self._lines

    def class_line(self, name):
        # type: (str) -> int | None
        if self._class_lines is None:
            bodies = nested_code(self.code) if self.code else ()
            self._class_lines = {
                body.co_name: body.co_firstlineno
                for body in bodies
                if not body.co_flags & _CO_OPTIMIZED
            }
        return self._class_lines.get(name)

    def text(self):
        # type: () -> str | None
        if type(self.content) is not bytes:
            return self.content if isinstance(self.content, Text) else None
        return self.content.decode(self._encoding(), "replace")

    def _encoding(self):
        # type: () -> str
        for line in self.lines()[:2]:
            before, found, after = line.replace(b"=", b":").partition(b"coding:")
            if found and before.lstrip().startswith(b"#") and after.split():
                name = after.split()[0].decode("latin-1")
                try:
                    b"#".decode(name, "replace")
                    return name
                except LookupError:
                    break
        return "utf-8-sig"


by_name = {}  # type: dict[str, Source]
_by_path = {}  # type: dict[str, Source | None]
_by_fingerprint = {}  # type: dict[object, Source]
# How many recordings of each file name are in `_by_fingerprint`.
_indexed = {}  # type: dict[str, int]
_name_uses = {}  # type: dict[str, int]


def parse(content, flags):
    # type: (Any, int) -> Any
    return importer.python_compile(content, "<source>", "exec", flags | _ast.PyCF_ONLY_AST, True)


def nested_code(code):
    # type: (types.CodeType) -> Iterator[types.CodeType]
    """The code object and all those inside it."""
    pending = [code]
    while pending:
        code = pending.pop()
        yield code
        pending.extend([const for const in code.co_consts if type(const) is CodeType])


def fingerprint(code):
    # type: (types.CodeType) -> object
    """Equal for code objects that start on one line and do the same, whatever they are called."""
    constants = [
        fingerprint(const) if type(const) is CodeType else repr(const)
        for const in code.co_consts
        # Some versions keep the qualified name of a nested function here.
        if not (type(const) is str and ".<locals>." in const)
    ]
    names = (code.co_names, code.co_varnames, code.co_freevars, code.co_argcount)
    return (code.co_firstlineno, code.co_code, names, tuple(constants))


def display_name(path):
    # type: (str) -> str
    for folder in (ROOT, _WORKING_DIRECTORY):
        if path.startswith(folder):
            return path[len(folder) :]
    return path


def of_file(path):
    # type: (str) -> Source | None
    if path not in _by_path:
        _by_path[path] = _read_file(path)
    return _by_path[path]


def of_program():
    # type: () -> list[tuple[str, Source]]
    """The files of its own that it has imported, each with its path."""
    found = [(path, of_file(path)) for path in list(importer.loaded)]
    return [(path, source) for path, source in found if source and not source.is_library]


def _read_file(path):
    # type: (str) -> Source | None
    if path.startswith("<frozen "):
        path = getattr(sys.modules.get(path[len("<frozen ") : -1]), "__file__", path)
    if path in importer.loaded:
        content, code = importer.loaded[path]  # type: tuple[bytes, types.CodeType | None]
    else:
        try:
            with open(path, "rb") as file:
                content, code = file.read(), None
        except (EnvironmentError, ValueError):
            return None
    return Source(display_name(path), content, 0, code, path.startswith(_LIBRARY))


def of_code(code):
    # type: (types.CodeType) -> Source | None
    filename = code.co_filename
    entries = recording.recorded.get(filename)
    if entries:
        while _indexed.get(filename, 0) < len(entries):
            position = _indexed.get(filename, 0)
            _indexed[filename] = position + 1
            _index(filename, entries[position])
        source = _by_fingerprint.get((filename, fingerprint(code)))
        if source:
            return source
    return of_file(filename)


def _index(filename, entry):
    # type: (str, recording.Recorded) -> None
    code = entry.code or _recompile(entry)
    if code is None:
        return
    source = of_file(filename)
    if source is None or source.content != entry.source:
        caller = of_file(entry.caller.co_filename)
        origin = "%s:%d" % (caller.name if caller else entry.caller.co_filename, entry.line)
        uses = _name_uses[origin] = _name_uses.get(origin, 0) + 1
        name = "<exec%s at %s>" % (" #%d" % uses if uses > 1 else "", origin)
        source = Source(name, entry.source, entry.flags, code, bool(caller and caller.is_library))
    for inner in nested_code(code):
        _by_fingerprint.setdefault((filename, fingerprint(inner)), source)


def _recompile(entry):
    # type: (recording.Recorded) -> Any
    mode = "eval" if isinstance(entry.source, _ast.Expression) else "exec"
    try:
        return importer.compile_source(entry.source, "<source>", mode, entry.flags)
    except (SyntaxError, ValueError, TypeError):
        return None
