"""The classes of `ctypes` as ordinary ones. `rpython._c.c_types` has their members."""

from __future__ import absolute_import

import sys

from keelback_agent import synthetic
from keelback_agent.handles import encode
from keelback_agent.synthetic import call, constant, local

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_bases = {}  # type: dict[type, type]


def _derives_from(cls, *names):
    # type: (Any, *str) -> bool
    if "_ctypes" not in sys.modules or not isinstance(cls, type):
        return False
    ours = [base for base in cls.__mro__ if base.__module__ in ("_ctypes", "ctypes")]
    return any(base.__name__ in names for base in ours)


def is_frozen(cls):
    # type: (Any) -> bool
    """Whether its instances are constants: libraries and their functions."""
    return _derives_from(cls, "CDLL", "CFuncPtr", "PyCFuncPtr")


def is_data(cls):
    # type: (Any) -> bool
    """Whether its instances are values in memory."""
    if not _derives_from(cls, "_CData") or is_frozen(cls):
        return False
    return hasattr(cls, "_type_") or hasattr(cls, "_fields_")


def _stand_ins(cls):
    # type: (Any) -> dict[str, Any]
    from rpython._c.c_types import kinds, members

    if not kinds.is_supported(cls):
        return {"__init__": members.refusal(cls)}
    stand_ins = members.members_of(cls, is_lazy=hasattr(cls.__init__, "__code__"))
    if "__init__" not in stand_ins:
        names, set_fields = members.field_setter(cls, synthetic.MISSING)
        params = [(name, [encode(synthetic.MISSING)]) for name in names]
        params.insert(0, (".self", []))
        init = synthetic.Function(cls.__name__, "<%s>" % cls.__name__, 0, params)
        setting = call(constant(set_fields), *[local(name) for name, _ in params])
        init.statements = [(synthetic.NOWHERE, ("Expr", setting))]
        stand_ins["__init__"] = init
    return stand_ins


def base_of(cls):
    # type: (Any) -> Any
    """The first of a line gets a base of its own, where `super().__init__` finds the stand-in."""
    if is_data(cls.__base__):
        return cls.__base__
    if cls not in _bases:
        _bases[cls] = type(cls.__base__.__name__, (object,), {})
        _bases[cls].__init__ = _stand_ins(cls)["__init__"]  # type: ignore[misc]
    return _bases[cls]


def adapt(cls, members):
    # type: (Any, dict[str, Any]) -> None
    """What the program has written in Python stays."""
    stand_ins = _stand_ins(cls)
    for name in stand_ins:
        own = getattr(cls, name, None)
        is_ours = getattr(own, "__module__", None) == "ctypes"
        if is_ours or not (hasattr(own, "__code__") or isinstance(own, property)):
            members[name] = stand_ins[name]


def attributes_of(instance):
    # type: (Any) -> dict[str, object]
    from rpython._c.c_types import prebuilt

    return prebuilt.attributes_of(instance)
