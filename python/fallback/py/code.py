"""Source text, for code that a program generates."""

import inspect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Source(object):
    """The lines of strings, functions, classes and other sources, each part unindented."""

    def __init__(self, *parts, **options):
        # type: (*Any, **bool) -> None
        self.lines = []  # type: list[str]
        for part in parts:
            if isinstance(part, (list, tuple)):
                part = "\n".join([line.rstrip("\n") for line in part])
            elif isinstance(part, Source):
                part = str(part)
            elif not hasattr(part, "splitlines"):
                part = inspect.getsource(part) if part else ""
            if options.get("deindent", True):
                part = _unindented(part)
            self.lines += part.rstrip().split("\n") if part.strip() else []

    def __str__(self):
        # type: () -> str
        return "\n".join(self.lines)

    def __len__(self):
        # type: () -> int
        return len(self.lines)

    def __getitem__(self, index):
        # type: (Any) -> Any
        lines = self.lines[index]
        return Source(lines, deindent=False) if isinstance(index, slice) else lines

    def strip(self):
        # type: () -> Source
        return Source(str(self).lstrip("\n"), deindent=False)

    def deindent(self):
        # type: () -> Source
        return Source(self)

    def indent(self, indent="    "):
        # type: (str) -> Source
        return Source([indent + line for line in self.lines], deindent=False)

    def putaround(self, before="", after="", indent="    "):
        # type: (str, str, str) -> Source
        return Source(Source(before), self.indent(indent), Source(after), deindent=False)

    def compile(self, filename=None, mode="exec", flag=0, dont_inherit=0):
        # type: (str | None, str, int, int) -> Any
        return _compile(str(self) + "\n", filename or "<generated>", mode, flag, True)


def _unindented(text):
    # type: (str) -> str
    """Each line loses the indentation of the first, if it has as much."""
    lines = text.split("\n")
    first = ([line for line in lines if line.strip()] or [""])[0]
    margin = first[: len(first) - len(first.lstrip())]
    return "\n".join([line[len(margin) :] if line.startswith(margin) else line for line in lines])


_compile = compile


def compile(source, filename=None, mode="exec", flags=0, dont_inherit=0):
    # type: (Any, str | None, str, int, int) -> Any
    return Source(source).compile(filename, mode, flags)
