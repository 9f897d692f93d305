"""Turns a module into a program that CPython can import. This runs in the host, in Python 3 only.

`interface` finds what the module exports. From that, `glue` writes the program's entry point,
`setup` the Python that fills the module on import, and `stubs` its `.pyi`.
"""

from rpython._extension import glue, setup, stubs
from rpython._extension.interface import Interface

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Callable


def prepare(module):
    # type: (ModuleType) -> tuple[Callable[..., int], str]
    """The entry point and the text of the stubs. Raises `interface.Unexportable`."""
    interface = Interface(module)
    return glue.entry_point(interface, setup.source(interface)), stubs.text(interface)
