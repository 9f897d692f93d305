"""Unit tests for traces: run a function under the JIT, and look at what was compiled.

    run = run_jitted(interpret, program, 1000)
    assert run.result == 499500
    assert run.loop.count("new", "call") == 0
"""

from __future__ import absolute_import

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile

from keelback_agent import attached, recording
from rpython.jit.testing import _entry_point
from rpython.jit.testing._results import Operation, Run, Trace
from rpython.rlib import jit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

__all__ = ["BuildError", "Operation", "ProgramError", "Run", "Trace", "run_jitted"]

# So that a test's loop need turn only a few times.
_EAGER = {"threshold": 3, "function_threshold": 4, "trace_eagerness": 2}

# Functions that `exec` makes from now on can be compiled.
recording.install()


class BuildError(Exception):
    """The function is not RPython, or has no JIT."""


class ProgramError(Exception):
    """The compiled function stopped, as for an uncaught exception. The message is its traceback."""


def run_jitted(function, *args, **parameters):
    # type: (Callable[..., object], *object, **Any) -> Run
    """Compiles `function(*args)` with a JIT, and runs it in a process of its own.

    The keywords are the JIT's parameters, and `policy`, a `JitPolicy`.
    """
    __tracebackhide__ = True
    policy = parameters.pop("policy", None)
    for name in parameters:
        if name not in jit.PARAMETERS:
            raise TypeError("the JIT has no parameter `%s`" % name)
    settings = ",".join("%s=%s" % it for it in sorted(dict(_EAGER, **parameters).items()))
    folder = tempfile.mkdtemp(prefix="keelback-")
    executable, log = os.path.join(folder, "test"), os.path.join(folder, "log")
    try:
        with attached.agent_for(_entry_point.calling(function, args), policy) as agent:
            build = ["build", "--attach", "-Ojit", "-o", executable, "test"]
            _run([_keelback()] + build, BuildError, stdin=agent)
        environment = dict(os.environ, KEELBACK_JIT=settings, PYPYLOG="jit-profile:" + log)
        printed = _run([executable], ProgramError, env=environment)
        if not os.path.exists(log) or not os.path.getsize(log):
            raise BuildError("the function reaches no `jit_merge_point`")
        report = json.loads(_run([_keelback(), "trace", "--json", log], ProgramError))
    finally:
        shutil.rmtree(folder)
    output, marker, result = printed.partition(_entry_point.MARKER)
    if not marker:
        raise ProgramError("the program exited before the function returned")
    run = Run(report, output, result[:-1])
    if "PYTEST_CURRENT_TEST" in os.environ:
        # pytest shows it only if the test fails.
        sys.stderr.write("%s\n" % run)
    return run


def _keelback():
    # type: () -> str
    """The command that was installed with this package, whether or not it is on the path."""
    installed = os.path.join(sysconfig.get_path("scripts"), "keelback")
    return os.environ.get("KEELBACK") or (installed if os.path.exists(installed) else "keelback")


def _run(command, failure, **options):
    # type: (list[str], type[Exception], **Any) -> str
    """Gives what the command prints, and passes its warnings on."""
    __tracebackhide__ = True
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
    printed, errors = [
        data if isinstance(data, str) else data.decode("utf-8", "replace")
        for data in process.communicate()
    ]
    if process.returncode != 0:
        raise failure("exit status %d\n%s" % (process.returncode, errors.rstrip()))
    sys.stderr.write(errors)
    return printed
