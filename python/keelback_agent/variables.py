"""The globals, class attributes and captured variables that Python 3 functions assign.

Each lives in a prebuilt cell.
"""

from __future__ import absolute_import

import sys

from keelback_agent import importer, sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_names = {}  # type: dict[tuple[sources.Source, str], frozenset[str]]
# The owner and the name in each indented `owner.name = ...`, by file.
_stores = {}  # type: dict[str, set[tuple[str, str]]]
_STORE = r"(?m)(?:^|[:;])[ \t]+(\w+|type\(\w+\)|\w+\.__class__)\.(\w+) *(?:[-+*/%&|^]*|<<|>>)=(?!=)"
# By the `id` of the module's namespace, and the name.
_cells = {}  # type: dict[tuple[int, str], object]


def assigned_globals(source):
    # type: (sources.Source | None) -> frozenset[str]
    return _declared(source, "Global")


def assigned_nonlocals(source):
    # type: (sources.Source | None) -> frozenset[str]
    return _declared(source, "Nonlocal")


def _declared(source, statement):
    # type: (sources.Source | None, str) -> frozenset[str]
    if source is None or source.is_library or sys.version_info[0] == 2:
        return frozenset()
    if (source, statement) not in _names:
        names = []  # type: list[str]
        keyword = statement.lower().encode()
        if any(keyword in line for line in source.lines()):
            found = [it for it in importer.walk(source.parse()) if type(it).__name__ == statement]
            names = [name for declaration in found for name in declaration.names]
        _names[source, statement] = frozenset(names)
    return _names[source, statement]


def for_closure(python_cell, name):
    # type: (Any, str) -> object
    """The cell of a variable that a closure which was made while importing has captured."""
    if (id(python_cell), name) not in _cells:
        try:
            _cells[id(python_cell), name] = _new_cell(name, {name: python_cell.cell_contents})
        except ValueError:
            _cells[id(python_cell), name] = _new_cell(name, {})
    return _cells[id(python_cell), name]


def cell(namespace, name):
    # type: (dict[str, Any], str) -> object
    if (id(namespace), name) not in _cells:
        _cells[id(namespace), name] = _new_cell(name, namespace)
    return _cells[id(namespace), name]


def _new_cell(name, namespace):
    # type: (str, dict[str, Any]) -> object
    made = type(name, (object,), {"_keelback_global_": True})()
    if name in namespace:
        made.value = namespace[name]
    return made


def put_in_cells(cls, members):
    # type: (Any, dict[str, Any]) -> None
    """Replaces each plain attribute that the program seems to assign through the class."""
    home = getattr(sys.modules.get(cls.__module__), "__file__", None)
    plain = [name for name, value in vars(cls).items() if not hasattr(type(value), "__get__")]
    plain = [name for name in plain if not str(name).endswith("_")]
    if sys.version_info[0] == 2 or home not in importer.loaded or not plain:
        return
    if not _stores:
        import re

        for path, source in sources.of_program():
            found = re.findall(_STORE, source.text() or "")
            _stores[path] = {it for it in found if it[0] != "self"}
    for path, stores in _stores.items():
        for owner, name in stores:
            is_own_class = owner == "cls" or owner.endswith((")", ".__class__"))
            is_named = owner == cls.__name__ or (is_own_class and path == home)
            if is_named and name in plain:
                members[name] = cell(members, name)
