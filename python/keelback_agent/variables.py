"""The globals that a Python 3 module's functions assign. Each lives in a prebuilt cell."""

from __future__ import absolute_import

import sys

from keelback_agent import sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_names = {}  # type: dict[sources.Source, frozenset[str]]
# By the `id` of the module's namespace, and the name.
_cells = {}  # type: dict[tuple[int, str], object]


def assigned_globals(source):
    # type: (sources.Source | None) -> frozenset[str]
    if source is None or source.is_library or sys.version_info[0] == 2:
        return frozenset()
    if source not in _names:
        names = []  # type: list[str]
        if any(b"global" in line for line in source.lines()):
            from keelback_agent.importer import walk

            declarations = [it for it in walk(source.parse()) if type(it).__name__ == "Global"]
            names = [name for declaration in declarations for name in declaration.names]
        _names[source] = frozenset(names)
    return _names[source]


def cell(namespace, name):
    # type: (dict[str, Any], str) -> object
    if (id(namespace), name) not in _cells:
        made = _cells[id(namespace), name] = type(name, (object,), {"_keelback_global_": True})()
        if name in namespace:
            made.value = namespace[name]
    return _cells[id(namespace), name]
