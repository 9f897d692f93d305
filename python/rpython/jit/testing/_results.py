"""What a run under the JIT gave, from the JSON of `keelback trace`."""

from __future__ import absolute_import

import fnmatch
from collections import Counter

from rpython.jit.testing import _entry_point

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

# These say how a trace starts and ends, and do none of the interpreter's work.
_SCAFFOLDING = ("input", "label", "goto", "jump")


class Operation(object):
    def __init__(self, record):
        # type: (dict[str, Any]) -> None
        self.name = record["name"]  # type: str
        # The class, field or function that it names, if any.
        self.subject = record["subject"]  # type: str
        self.text = record["text"]  # type: str
        self.runs = record["runs"]  # type: int
        # The interpreter's `FILE:LINE`.
        self.source = _place(record["source"])

    def __repr__(self):
        # type: () -> str
        return _native("%-60s # %s" % (self.text, self.source))


class Trace(object):
    """A sequence of operations. Its `str` lists them."""

    def __init__(self, title, operations, known_names):
        # type: (str, list[Operation], list[str]) -> None
        self.title = title
        self.operations = operations
        self._known_names = known_names

    @property
    def body(self):
        # type: () -> Trace
        """What runs on every turn: of a peeled loop, the part after the label."""
        names = [operation.name for operation in self.operations]
        start = names.index("label") if "label" in names else 0
        return Trace(self.title, self.operations[start:], self._known_names)

    @property
    def counts(self):
        # type: () -> dict[str, int]
        return dict(Counter(operation.name for operation in self))

    def count(self, *patterns):
        # type: (*str) -> int
        return len(self.find(*patterns))

    def find(self, *patterns):
        # type: (*str) -> list[Operation]
        """The operations that match `"NAME"`, `"PREFIX*"` or `"NAME SUBJECT"`."""
        wanted = set()  # type: set[tuple[str, str]]
        for pattern in patterns:
            name, _, subject = pattern.partition(" ")
            wanted.update((known, subject) for known in self._names_matching(name))
        return [
            operation
            for operation in self.operations
            if (operation.name, "") in wanted or (operation.name, operation.subject) in wanted
        ]

    def _names_matching(self, pattern):
        # type: (str) -> list[str]
        names = fnmatch.filter(self._known_names, pattern)
        if not names:
            # Otherwise a misspelt name would pass for an operation that was optimised away.
            known = ", ".join(sorted(self._known_names))
            raise ValueError("no operation is named `%s`; there are: %s" % (pattern, known))
        return names

    def __iter__(self):
        # type: () -> Iterator[Operation]
        return (it for it in self.operations if it.name not in _SCAFFOLDING)

    def __len__(self):
        # type: () -> int
        return sum(1 for _ in self)

    def __repr__(self):
        # type: () -> str
        return "<%s>" % _native(self.title)

    def __str__(self):
        # type: () -> str
        return "\n    ".join([_native(self.title)] + [repr(it) for it in self.operations])


class Run(object):
    def __init__(self, report, output, encoded_result):
        # type: (dict[str, Any], str, str) -> None
        self.output = output
        self._encoded_result = encoded_result
        self._known_names = report["operation_names"]
        # Each in the order of compilation.
        self.loops = [self._trace(it) for it in report["traces"] if it["parent"] is None]
        self.bridges = [self._trace(it) for it in report["traces"] if it["parent"] is not None]
        self.aborts = [abort["reason"] for abort in report["aborts"]]  # type: list[str]
        self.advice = [
            "%s: %s" % (_place(advice["source"]), advice["problem"]) for advice in report["advice"]
        ]

    def _trace(self, record):
        # type: (dict[str, Any]) -> Trace
        operations = [Operation(operation) for operation in record["operations"]]
        title = "%s: %s" % (record["title"], record["location"])
        return Trace(title, operations, self._known_names)

    @property
    def result(self):
        # type: () -> Any
        return _entry_point.decode(self._encoded_result)

    @property
    def loop(self):
        # type: () -> Trace
        """The body of the only loop."""
        if len(self.loops) != 1:
            raise AssertionError("%d loops were compiled, not one\n%s" % (len(self.loops), self))
        return self.loops[0].body

    @property
    def everything(self):
        # type: () -> Trace
        """All loops and bridges, end to end."""
        operations = [it for trace in self.loops + self.bridges for it in trace.operations]
        return Trace("all traces", operations, self._known_names)

    def __repr__(self):
        # type: () -> str
        return "<run with %d loops and %d bridges>" % (len(self.loops), len(self.bridges))

    def __str__(self):
        # type: () -> str
        aborts = [_native("abandoned: " + reason) for reason in self.aborts]
        return "\n".join([str(trace) for trace in self.loops + self.bridges] + aborts)


def _place(source):
    # type: (dict[str, Any] | None) -> str
    return "%s:%d" % (source["file"], source["line"]) if source else ""


def _native(text):
    # type: (Any) -> str
    """Python 2's `repr` must be bytes."""
    return text if isinstance(text, str) else text.encode("utf-8")
