"""Runs a script untranslated, as `python SCRIPT` or `python -m MODULE` would."""

from __future__ import absolute_import

import os
import sys

from keelback_agent import importer, recording, shadowing

# Python 2 clears the globals of a module that nothing refers to.
_launcher = sys.modules["__main__"]


def run(argv):
    # type: (list[str]) -> None
    if sys.version_info[0] == 2:
        setattr(sys.modules["__builtin__"], importer.EXEC_HOOK, lambda operand: operand)
    if argv[0] == "-m":
        _run_module(argv[1:])
    else:
        _run_file(argv)


def _run_module(argv):
    # type: (list[str]) -> None
    import runpy

    sys.argv[:] = argv
    sys.path[0] = os.getcwd()
    shadowing.protect(sys.path[0])
    # It is what `python -m` calls, and reports a missing module as that does.
    getattr(runpy, "_run_module_as_main")(argv[0])


def _run_file(argv):
    # type: (list[str]) -> None
    path = os.path.abspath(argv[0])
    sys.argv[:] = argv
    sys.path[0] = os.path.dirname(os.path.realpath(path))
    shadowing.protect(sys.path[0])
    script = sys.modules["__main__"] = importer.ModuleType("__main__")
    script.__file__ = path
    try:
        eval(importer.load_code(path), vars(script))
    except Exception:
        kind, error, traceback = sys.exc_info()
        assert kind is not None and error is not None
        while traceback and traceback.tb_frame.f_code.co_filename.startswith(recording.AGENT):
            traceback = traceback.tb_next
        if sys.version_info[0] > 2:
            error.__traceback__ = traceback
        sys.excepthook(kind, error, traceback)
        sys.exit(1)
