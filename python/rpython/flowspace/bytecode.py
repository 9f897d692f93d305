"""The parameters of a code object."""

from __future__ import absolute_import

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CO_VARARGS, CO_VARKEYWORDS, CO_GENERATOR = 4, 8, 32

Signature = namedtuple("Signature", ["argnames", "varargname", "kwargname"])


def cpython_code_signature(code):
    # type: (Any) -> Signature
    named = code.co_argcount + getattr(code, "co_kwonlyargcount", 0)
    starred = iter(code.co_varnames[named:])
    varargname = next(starred) if code.co_flags & CO_VARARGS else None
    kwargname = next(starred) if code.co_flags & CO_VARKEYWORDS else None
    return Signature(list(code.co_varnames[: code.co_argcount]), varargname, kwargname)
