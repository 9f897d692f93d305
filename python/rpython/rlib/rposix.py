"""The operating system. Most of these are `os`'s own, which a built program can call as well."""

import os

from rpython._c.calls import get_saved_errno as get_saved_errno
from rpython._c.calls import set_saved_errno as set_saved_errno
from rpython.rlib import _libc

_FROM_OS = """WEXITSTATUS WIFEXITED WIFSIGNALED WTERMSIG access chdir chmod chown chroot close
ctermid dup dup2 execv fchdir fchmod fchown fdatasync fork fsync ftruncate getcwd getegid geteuid
getgid getloadavg getlogin getpgid getpgrp getpid getppid getsid getuid isatty kill killpg lchown
link listdir lseek mkdir mkfifo open pipe putenv read readlink rename rmdir setegid seteuid setgid
setpgid setsid setuid spawnv strerror symlink system times ttyname umask uname unlink unsetenv utime
waitpid write"""
globals().update({name: getattr(os, name) for name in _FROM_OS.split()})
replace = os.rename
exit = os._exit

_fcntl = _libc.function("fcntl", "iii", natural_arity=2)
_F_GETFD, _F_SETFD, _F_GETFL, _F_SETFL = range(1, 5)
_FD_CLOEXEC = 1


def handle_posix_error(name, result):
    # type: (str, int) -> int
    """Raises OSError with the saved `errno` if the result is negative."""
    return _libc.checked(max(result, -1))


def closerange(low, high):
    # type: (int, int) -> None
    for descriptor in range(low, high):
        try:
            os.close(descriptor)
        except OSError:
            pass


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
