"""Records the source that the program gives to `exec`, `eval`, `execfile` and `compile`."""

from __future__ import absolute_import

import _ast
import os
import sys

from keelback_agent import importer
from keelback_agent.handles import Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

# The bits of `co_flags` that `from __future__` sets.
FUTURE_FLAGS = 0x3E000 if sys.version_info[0] == 2 else 0x1000000
AGENT = os.path.dirname(__file__) + os.sep


class Recorded(object):
    def __init__(self, source, flags, caller, code):
        # type: (Any, int, FrameType, CodeType | None) -> None
        self.source = source
        self.flags = flags
        self.caller = caller.f_code
        self.line = caller.f_lineno
        # None where Python compiled the source out of our sight.
        self.code = code


# By the file name that the source was compiled under, which many may share.
recorded = {}  # type: dict[str, list[Recorded]]
_is_installed = False


def install():
    # type: () -> None
    global _is_installed
    if _is_installed:
        return
    _is_installed = True
    if sys.version_info[0] == 2:
        vars(sys.modules["__builtin__"]).update(
            {importer.EXEC_HOOK: _exec, "compile": _compile, "eval": _eval, "execfile": _execfile}
        )
    elif sys.version_info >= (3, 9):
        sys.addaudithook(_audit)


def _audit(event, args):
    # type: (str, tuple[Any, ...]) -> None
    if event == "compile" and args[0] is not None:
        caller = sys._getframe(1)
        if not caller.f_code.co_filename.startswith((AGENT, "<frozen importlib")):
            entry = Recorded(args[0], caller.f_code.co_flags & FUTURE_FLAGS, caller, None)
            recorded.setdefault(os.fsdecode(args[1] or "<string>"), []).append(entry)


if sys.version_info[0] == 2:
    _STRINGS = (bytes, Text)

    def _separate_definitions(tree):
        # type: (Any) -> None
        """Gives each `def` of a generated tree a line of its own, by which its code finds it."""
        nodes = [node for node in importer.walk(tree) if hasattr(node, "lineno")]
        spare = max([0] + [node.lineno for node in nodes])
        taken = {0}
        for node in [node for node in nodes if type(node) is _ast.FunctionDef]:
            if node.lineno in taken:
                spare += 1
                for part in [node] + node.decorator_list:
                    part.lineno = spare
            taken.add(node.lineno)

    def _record(source, filename, mode, flags, caller):
        # type: (Any, str, str, int, FrameType) -> CodeType
        if isinstance(source, _ast.AST):
            _separate_definitions(source)
        code = importer.compile_source(source, filename, mode, flags)
        recorded.setdefault(filename, []).append(Recorded(source, flags, caller, code))
        return code

    def _inherited(caller):
        # type: (FrameType) -> int
        return caller.f_code.co_flags & FUTURE_FLAGS

    def _scopes(caller, global_scope, local_scope):
        # type: (FrameType, Any, Any) -> tuple[Any, Any]
        if global_scope is None:
            return caller.f_globals, caller.f_locals if local_scope is None else local_scope
        return global_scope, global_scope if local_scope is None else local_scope

    def _exec(operand):
        # type: (Any) -> Any
        caller = sys._getframe(1)
        if isinstance(operand, _STRINGS):
            return _record(operand, "<string>", "exec", _inherited(caller), caller)
        return operand

    def _compile(source, filename, mode, flags=0, dont_inherit=False):
        # type: (Any, str, str, int, bool) -> Any
        caller = sys._getframe(1)
        if not dont_inherit:
            flags |= _inherited(caller)
        if flags & _ast.PyCF_ONLY_AST:
            return importer.python_compile(source, filename, mode, flags, True)
        return _record(source, filename, mode, flags, caller)

    def _eval(source, global_scope=None, local_scope=None):
        # type: (Any, Any, Any) -> Any
        caller = sys._getframe(1)
        if isinstance(source, _STRINGS):
            source = _record(source.lstrip(" \t"), "<string>", "eval", _inherited(caller), caller)
        return importer.python_eval(source, *_scopes(caller, global_scope, local_scope))

    def _execfile(path, global_scope=None, local_scope=None):
        # type: (str, Any, Any) -> None
        caller = sys._getframe(1)
        with open(path, "rb") as file:
            code = _record(file.read(), path, "exec", _inherited(caller), caller)
        importer.python_eval(code, *_scopes(caller, global_scope, local_scope))
