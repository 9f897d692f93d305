"""Running a command."""

from __future__ import absolute_import

import subprocess


class ExecutionFailed(Exception):
    def __init__(self, status, cmd, out, err):
        # type: (int, str, str, str) -> None
        Exception.__init__(self, "%s gave %d: %s" % (cmd, status, err))
        self.status, self.cmd, self.out, self.err = status, cmd, out, err


def cmdexec(cmd):
    # type: (str) -> str
    """What a shell command prints. It raises `cmdexec.Error` if that fails."""
    process = subprocess.Popen(
        cmd, shell=True, universal_newlines=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    out, err = process.communicate()
    if process.returncode:
        raise ExecutionFailed(process.returncode, cmd, out, err)
    return out


cmdexec.Error = ExecutionFailed  # type: ignore[attr-defined]
