"""Finds the functions that choose a method by the name of a class, as visitors do.

    return getattr(self, "visit_" + type(node).__name__)(node)

The compiler copies one for each class of `node`, so that the name is a constant.
"""

from __future__ import absolute_import

import _ast
import sys

from keelback_agent import definitions, importer, sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any


def visited_parameter(code, source):
    # type: (CodeType, sources.Source | None) -> int | None
    """The number of the last parameter whose class such a function takes."""
    if sys.version_info[0] == 2 or source is None or source.is_library:
        return None
    if "getattr" not in code.co_names or "__name__" not in code.co_names:
        return None
    found = definitions.index_of(source).find(code)
    nodes = list(importer.walk(found[0].node)) if found else []
    names = [it.args[1] for it in nodes if _is_call_of(it, "getattr") and len(it.args) > 1]
    if all(type(name).__name__ == "Constant" for name in names):
        return None
    visited = [it.args[0] for it in nodes if _is_call_of(it, "type") and it.args]
    visited += [it.value for it in nodes if getattr(it, "attr", "") == "__class__"]
    parameters = code.co_varnames[: code.co_argcount]
    numbers = [parameters.index(it.id) for it in visited if getattr(it, "id", "") in parameters]
    return max(numbers) if numbers else None


def _is_call_of(node, name):
    # type: (Any, str) -> bool
    return type(node) is _ast.Call and getattr(node.func, "id", "") == name
