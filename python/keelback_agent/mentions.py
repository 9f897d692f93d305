"""Whether a program speaks of types that otherwise meet only by mistake.

Each question gives the path of a file that does, or None.
"""

from __future__ import absolute_import

import _ast
import re

from keelback_agent import importer, sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONG_TUPLE = re.compile(r"[tT]uple\[.*, *\.\.\.\]|\btuple\(")
_BUILT_IN = frozenset("bool bytes dict float int list str tuple Dict List Tuple".split())


def long_tuple():
    # type: () -> str | None
    """Of tuples whose length varies."""
    files = sources.of_program()
    return next((path for path, source in files if _LONG_TUPLE.search(source.text() or "")), None)


def mixed_union():
    # type: () -> str | None
    """Of a union such as `int | str`, or of a `TypedDict`."""
    for path, source in sources.of_program():
        if any(_is_mixed(node) for node in importer.walk(source.parse())):
            return path
    return None


def _is_mixed(node):
    # type: (Any) -> bool
    names = _members(node) - {"None"}
    if len(names) < 2:
        return "TypedDict" in names
    return bool(names & _BUILT_IN) and names != {"int", "float"}


def _members(node):
    # type: (Any) -> set[str]
    """The names of the types in a union, without their arguments."""
    kind = type(node).__name__
    if kind == "BinOp" and type(node.op) is _ast.BitOr:
        return _members(node.left) | _members(node.right)
    if kind == "Subscript" and _members(node.value) == {"Union"}:
        return {name for item in getattr(node.slice, "elts", []) for name in _members(item)}
    if kind == "Subscript":
        return _members(node.value)
    if kind == "Constant" and type(node.value) is str:
        is_type = re.fullmatch(r"[\w.\[\], |]+", node.value)
        return set(re.findall(r"(?:^|\|) *(\w+)", node.value)) if is_type else set()
    return {node.id} if kind == "Name" else {node.attr} if kind == "Attribute" else set()
