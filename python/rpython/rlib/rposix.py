"""The operating system. Most of these are `os`'s own, which a built program can call as well."""

import os

from rpython._c.calls import get_saved_errno as get_saved_errno
from rpython._c.calls import set_saved_errno as set_saved_errno
from rpython.rlib import _libc
from rpython.rlib._rsocket_rffi import fcntl as _fcntl

_FROM_OS = """WCOREDUMP WEXITSTATUS WIFCONTINUED WIFEXITED WIFSIGNALED WIFSTOPPED WSTOPSIG WTERMSIG
access chdir chmod chown chroot close closerange ctermid dup dup2 execv execve fchdir fchmod fchown
fdatasync fork fsync ftruncate getcwd getegid geteuid getgid getgroups getloadavg getlogin getpgid
getpgrp getpid getppid getsid getuid isatty kill killpg lchown link listdir lseek mkdir mkfifo nice
open openpty pipe putenv read readlink rename rmdir setegid seteuid setgid setpgid setpgrp setregid
setreuid setsid setuid spawnv strerror symlink sysconf system tcgetpgrp tcsetpgrp times ttyname
umask uname unlink unsetenv utime waitpid write"""
globals().update({name: getattr(os, name) for name in _FROM_OS.split()})
replace = os.rename
exit = os._exit

_pread = _libc.query("pread", "ipll", "l")
_pwrite = _libc.function("pwrite", "ipll", "l")
_F_GETFD, _F_SETFD, _F_GETFL, _F_SETFL = range(1, 5)
_FD_CLOEXEC = 1


def handle_posix_error(name, result):
    # type: (str, int) -> int
    """Raises OSError with the saved `errno` if the result is negative."""
    return _libc.checked(max(result, -1))


def cpu_count():
    # type: () -> int
    return os.sysconf("SC_NPROCESSORS_ONLN")


def pread(descriptor, count, offset):
    # type: (int, int, int) -> bytes
    with _libc.scratch(count) as buffer:
        return _libc.read(buffer, _pread(descriptor, buffer, count, offset))


def pwrite(descriptor, data, offset):
    # type: (int, bytes, int) -> int
    return _libc.checked(_pwrite(descriptor, data, len(data), offset))


def get_inheritable(descriptor):
    # type: (int) -> bool
    return not _libc.checked(_fcntl(descriptor, _F_GETFD, 0)) & _FD_CLOEXEC


def set_inheritable(descriptor, inheritable):
    # type: (int, bool) -> None
    _libc.checked(_fcntl(descriptor, _F_SETFD, 0 if inheritable else _FD_CLOEXEC))


def get_status_flags(descriptor):
    # type: (int) -> int
    return _libc.checked(_fcntl(descriptor, _F_GETFL, 0))


def set_status_flags(descriptor, flags):
    # type: (int, int) -> None
    _libc.checked(_fcntl(descriptor, _F_SETFL, flags))
