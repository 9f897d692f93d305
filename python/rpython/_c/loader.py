"""Gives an untranslated program its C, through the wrappers that a built one would have."""

from __future__ import absolute_import

import ctypes

from rpython._c.compiler import Workshop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
_REGISTERS = {"word": ctypes.c_long, "float": ctypes.c_double, "nothing": None}

_functions = {}  # type: dict[object, Any]
# C's variables must exist once, however many functions name the file that has them.
_loaded_modules = set()  # type: set[str]


def _open(workshop, objects):
    # type: (Workshop, list[str]) -> Any
    library = workshop.path(workshop.link(["-shared"] + objects, "library.so"))
    # Lazily, since one module may call into another that is not loaded yet.
    return ctypes.CDLL(library, ctypes.RTLD_GLOBAL | 1)


def load(function):
    # type: (Any) -> Any
    if function not in _functions:
        eci = function.eci.without_modules(_loaded_modules)
        symbol = "kb_c_%d" % len(_functions)
        with Workshop(eci) as workshop:
            objects = workshop.compile_modules() + [workshop.compile_wrappers({symbol: function})]
            loaded = getattr(_open(workshop, objects), symbol)
        _loaded_modules.update(eci.separate_module_sources + eci.separate_module_files)
        loaded.restype = _REGISTERS[function.gives]
        loaded.argtypes = [_REGISTERS[param.passed_as] for param in function.passed()]
        loaded.argtypes += [ctypes.c_long] * bool(function.errno_handling)
        _functions[function] = loaded
    return _functions[function]
