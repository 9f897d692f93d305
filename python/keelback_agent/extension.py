"""Makes the entry point of a target that is to become an extension module."""

from __future__ import absolute_import

import sys

from keelback_agent import sources
from keelback_agent.handles import handle_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any


def prepare(module):
    # type: (ModuleType) -> tuple[Any, ...]
    """The compiler's `Loaded`."""
    if sys.version_info[0] == 2:
        return ("Unexportable", "an extension module must be built with Python 3", [])
    from rpython import _extension
    from rpython._extension.interface import Unexportable

    try:
        entry_point, stubs = _extension.prepare(module)
    except Unexportable as error:
        code = error.code
        source = code and sources.of_code(code)
        places = [(source.name, code.co_firstlineno, 0, 0)] if code and source else []
        return ("Unexportable", str(error), places)
    return ("Extension", handle_of(entry_point), stubs)
