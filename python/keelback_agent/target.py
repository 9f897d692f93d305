"""Imports a target and finds its entry point, or says where that went wrong."""

from __future__ import absolute_import

import os
import sys

from keelback_agent import extension, importer, protocol, shadowing, sources
from keelback_agent.handles import FunctionType, MethodType, handle_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType
    from typing import Any

    Wire = tuple[Any, ...]


def load(path, args, jit, is_extension):
    # type: (str, list[str], bool, bool) -> Wire
    """The compiler's `Loaded`."""
    sys.argv[:] = ["rpython"] + (protocol.launch.command_line if protocol.launch else [path] + args)
    path = os.path.abspath(path)
    try:
        open(path, "rb").close()
    except EnvironmentError as error:
        return ("Unreadable", error.strerror)
    sys.path[0], filename = os.path.split(path)
    shadowing.protect(sys.path[0])
    stem = os.path.splitext(filename)[0]
    is_taken = stem in sys.modules or os.path.isdir(os.path.join(sys.path[0], stem))
    name = "__target__" if is_taken or "." in stem else stem
    try:
        build = protocol.Build(stem, jit)
        module = importer.run_module(name, path)
        if is_extension:
            return extension.prepare(module)
        scope = vars(module)
        scope["_keelback_main_"] = True
        driver = build.configure(scope)
        if callable(scope.get("target")):
            found = scope["target"](driver, args)
            entry_point = found[0] if isinstance(found, (tuple, list)) and found else found
        else:
            entry_point = scope.get("entry_point", scope.get("main"))
            if entry_point is None:
                return ("NoEntryPoint",)
        if type(entry_point) not in (FunctionType, MethodType):
            return ("NotAFunction", type(entry_point).__name__)
        if type(entry_point) is FunctionType and _takes_nothing(entry_point):
            entry_point = _without_arguments(entry_point)
        exe_name, jit = build.finish(scope, driver)
    except protocol.Refused as error:
        return ("Refused", str(error))
    except BaseException as error:
        return _failure(error, sys.exc_info()[2])
    return ("Ready", handle_of(entry_point), exe_name, jit)


def _takes_nothing(function):
    # type: (Any) -> bool
    return sys.version_info[0] > 2 and not function.__code__.co_argcount


def _without_arguments(main):
    # type: (Any) -> Any
    from rpython._prelude import startup

    return startup.without_arguments(main)


def describe_error(error):
    # type: (BaseException) -> str
    try:
        message = "%s" % (error,)
    except Exception:
        message = ""
    return error.__class__.__name__ + (": " + message if message else "")


def _failure(error, traceback):
    # type: (BaseException, TracebackType | None) -> Wire
    frames = _program_frames(traceback)
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        source = sources.of_file(error.filename)
        if source:
            place = (source.name, error.lineno, _column(error), 0)
            return ("SyntaxError", error.msg, frames + [place])
    if isinstance(error, SystemExit):
        return ("Exited", repr(error.code), frames)
    return ("Raised", describe_error(error), frames)


def _column(error):
    # type: (SyntaxError) -> int
    column = max((error.offset or 1) - 1, 0)
    if sys.version_info[0] == 2:
        return column
    return len((error.text or "")[:column].encode("utf-8", "replace"))


def _program_frames(traceback):
    # type: (TracebackType | None) -> list[Wire]
    """Where the program's own code was, outermost first."""
    frames = []  # type: list[Wire]
    while traceback:
        code, line = traceback.tb_frame.f_code, traceback.tb_lineno
        source = None if importer.is_standard(code) else sources.of_code(code)
        if source and not source.is_library and line:
            frames.append((source.name, line, 0, 0))
        traceback = traceback.tb_next
    return frames
