"""Declared types of functions. They document what inference finds for itself."""

from rpython._prelude.intrinsics import mark
from rpython.rlib import types as types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


def signature(*parameters, **result):
    # type: (*Any, **Any) -> Callable[[Any], Any]
    if "returns" not in result:
        raise TypeError("signature() needs `returns`")
    return mark(_signature_=(parameters, result["returns"]))


def finishsigs(cls):
    # type: (type) -> type
    return cls
