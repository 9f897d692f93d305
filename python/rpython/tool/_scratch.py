"""Temporary folders that do not outlive the host, although a build ends it with a signal."""

from __future__ import absolute_import

import os
import subprocess
import tempfile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

# It waits in the background until its input is closed, which the end of the host does.
_JANITOR = 'exec 3<&0; (read _ <&3; command -p rm -rf "$0") &'


def make_folder(prefix):
    # type: (str) -> tuple[str, IO[bytes]]
    """Gives a new folder, and a pipe whose closing removes it."""
    folder = tempfile.mkdtemp(prefix=prefix)
    with open(os.devnull, "wb") as nowhere:
        # In a session of its own, it is out of the reach of Ctrl-C.
        starter = subprocess.Popen(
            ["/bin/sh", "-c", _JANITOR, folder],
            stdin=subprocess.PIPE,
            stdout=nowhere,
            stderr=nowhere,
            close_fds=True,
            preexec_fn=os.setsid,
        )
    starter.wait()
    assert starter.stdin is not None
    return folder, starter.stdin
