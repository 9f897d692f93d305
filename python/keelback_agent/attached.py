"""Makes an agent of a copy of this process, so that a test can compile its own live objects."""

from __future__ import absolute_import

import os
import socket
import sys
from contextlib import contextmanager

from keelback_agent import importer, protocol, server
from keelback_agent.handles import handle_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator


@contextmanager
def agent_for(entry_point, policy):
    # type: (object, object) -> Iterator[int]
    """Gives the standard input for a `keelback build --attach` that compiles the entry point."""
    ours, theirs = socket.socketpair()
    process = os.fork()
    if process == 0:
        try:
            ours.close()
            os.dup2(theirs.fileno(), 0)
            _serve(entry_point, policy)
        finally:
            # The copy must never go on to run the tests.
            os._exit(1)
    theirs.close()
    try:
        yield ours.fileno()
    finally:
        ours.close()
        os.waitpid(process, 0)


def _serve(entry_point, policy):
    # type: (object, object) -> None
    def load(*_):
        # type: (*object) -> tuple[Any, ...]
        scope = {"jitpolicy": lambda driver: policy} if policy else {}
        build = protocol.Build("test", True)
        build.finish(scope, build.configure(scope))
        return ("Ready", handle_of(entry_point), None, True)

    _adopt_modules()
    # The other tests' drivers are not meant to be reached.
    server.QUESTIONS.update(load=load, unreached_drivers=list)
    server.serve()


def _adopt_modules():
    # type: () -> None
    """Makes the modules that Python's own importer loaded count as the program's."""
    for module in list(sys.modules.values()):
        path = vars(module).get("__file__") if type(module) is importer.ModuleType else None
        if not path or path in importer.loaded or path.startswith(importer.STANDARD_LIBRARY):
            continue
        if path.endswith(".py") and os.path.isfile(path):
            with open(path, "rb") as file:
                importer.loaded[path] = (file.read(), None)
