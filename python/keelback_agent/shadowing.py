"""Lets a program have its own `operator.py` or `string.py`, while our code gets Python's."""

from __future__ import absolute_import

import os
import sys

from keelback_agent import importer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OURS = ("rpython", "keelback_agent")


def protect(folder):
    # type: (str) -> None
    """Call it once the folder is first on `sys.path`. It costs nothing if no name clashes."""
    standard = _modules_in(importer.STANDARD_LIBRARY)
    standard |= _modules_in(importer.STANDARD_LIBRARY + "lib-dynload")
    clashing = (_modules_in(folder) & standard).difference(sys.modules)
    if clashing:
        builtins = sys.modules["__builtin__" if sys.version_info[0] == 2 else "builtins"]
        setattr(builtins, "__import__", _Import(builtins.__import__, folder, clashing))


def _modules_in(folder):
    # type: (str) -> set[str]
    try:
        return {name.partition(".")[0] for name in os.listdir(folder)}
    except EnvironmentError:
        return set()


class _Import(object):
    """An `__import__` that swaps the program's clashing modules for Python's while ours import."""

    def __init__(self, python_import, folder, clashing):
        # type: (Any, str, set[str]) -> None
        self._import = python_import
        self._folder = folder
        self._clashing = clashing
        # Those of the two sets of clashing modules that are not in `sys.modules`.
        self._aside = {}  # type: dict[str, Any]
        self._is_swapped = False

    def __call__(self, name, globals=None, *args, **keywords):
        # type: (str, Any, *Any, **Any) -> Any
        importing = (globals or {}).get("__name__") or ""
        if self._is_swapped or importing.partition(".")[0] not in _OURS:
            return self._import(name, globals, *args, **keywords)
        path = sys.path[:]
        sys.path.sort(key=lambda entry: entry == self._folder)
        self._swap()
        try:
            return self._import(name, globals, *args, **keywords)
        finally:
            self._swap()
            sys.path[:] = path

    def _swap(self):
        # type: () -> None
        loaded = [name for name in sys.modules if name.partition(".")[0] in self._clashing]
        leaving = {name: sys.modules.pop(name) for name in loaded}
        sys.modules.update(self._aside)
        self._aside = leaving
        self._is_swapped = not self._is_swapped
