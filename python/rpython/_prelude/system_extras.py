"""The rarer functions of `os`, which call the C library directly."""

import os
import struct

from rpython._prelude import files
from rpython._prelude.intrinsics import PY3, generic
from rpython.rlib import _libc
from rpython.rtyper.lltypesystem import rffi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

call_chown = _libc.procedure("chown", "pii")
call_chroot = _libc.procedure("chroot", "p")
call_fchdir = _libc.procedure("fchdir", "i")
call_fchmod = _libc.procedure("fchmod", "ii")
call_fchown = _libc.procedure("fchown", "iii")
call_fdatasync = _libc.procedure("fdatasync", "i")
call_getpgid = _libc.query("getpgid", "i")
call_getpgrp = _libc.query("getpgrp", "")
call_getsid = _libc.query("getsid", "i")
call_killpg = _libc.procedure("killpg", "ii")
call_lchown = _libc.procedure("lchown", "pii")
call_nice = _libc.query("nice", "i")
call_setpgrp = _libc.procedure("setpgrp", "")
call_setregid = _libc.procedure("setregid", "ii")
call_setreuid = _libc.procedure("setreuid", "ii")
call_sync = _libc.function("sync", "", "v")
call_tcgetpgrp = _libc.query("tcgetpgrp", "i")
call_tcsetpgrp = _libc.procedure("tcsetpgrp", "ii")
call_truncate = _libc.procedure("truncate", "pl")
call_abort = _libc.function("abort", "", "v")
call_setegid = _libc.procedure("setegid", "i")
call_seteuid = _libc.procedure("seteuid", "i")
call_setgid = _libc.procedure("setgid", "i")
call_setpgid = _libc.procedure("setpgid", "ii")
call_setsid = _libc.procedure("setsid", "")
call_setuid = _libc.procedure("setuid", "i")
_mkfifo = _libc.procedure("mkfifo", "pi")
_ctermid = _libc.function("ctermid", "p", "p")
_getlogin = _libc.function("getlogin", "", "p")
_ttyname = _libc.function("ttyname", "i", "p")
_getloadavg = _libc.function("getloadavg", "pi")
_times = _libc.function("times", "p", "l")
_uname = _libc.function("uname", "p")
_utimes = _libc.function("utimes", "pp")
_execve = _libc.function("execve", "ppp")
_getgroups = _libc.query("getgroups", "ip")
_openpty = _libc.procedure("openpty", "ppppp")
_statvfs = _libc.procedure("statvfs", "pp")
_fstatvfs = _libc.procedure("fstatvfs", "ip")
_sysconf = _libc.function("sysconf", "i", "l")
_SYSCONF_NAMES = dict(os.sysconf_names)
_STATVFS_SIZE = 112
_NULL = rffi.cast(rffi.CCHARP, 0)
_TICKS_PER_SECOND = 100.0
_UNAME_FIELD = 65


def call_mkfifo(path, mode=0o666):
    # type: (str, int) -> None
    _mkfifo(path, mode)


def _string(pointer):
    # type: (Any) -> str
    _libc.checked(0 if pointer else -1)
    return rffi.charp2str(pointer)


def call_ctermid():
    # type: () -> str
    return _string(_ctermid(_NULL))


def call_getlogin():
    # type: () -> str
    return _string(_getlogin())


def call_ttyname(descriptor):
    # type: (int) -> str
    return _string(_ttyname(descriptor))


def call_getloadavg():
    # type: () -> tuple[float, ...]
    with _libc.scratch(24) as loads:
        _libc.checked(_getloadavg(loads, 3))
        return struct.unpack("3d", _libc.read(loads, 24))


def call_times():
    # type: () -> tuple[float, ...]
    with _libc.scratch(32) as ticks:
        elapsed = _libc.checked(_times(ticks))
        times = [count / _TICKS_PER_SECOND for count in struct.unpack("4q", _libc.read(ticks, 32))]
    return times[0], times[1], times[2], times[3], elapsed / _TICKS_PER_SECOND


def call_uname():
    # type: () -> tuple[str, ...]
    with _libc.scratch(6 * _UNAME_FIELD) as fields:
        _libc.checked(_uname(fields))
        names = [_string(rffi.ptradd(fields, at * _UNAME_FIELD)) for at in range(5)]
    return names[0], names[1], names[2], names[3], names[4]


class StatvfsResult(object):
    def __init__(self, raw):
        # type: (Any) -> None
        words = struct.unpack("11q", _libc.read(raw, 88))
        self.f_bsize, self.f_frsize = words[:2]
        self.f_blocks, self.f_bfree, self.f_bavail = words[2:5]
        self.f_files, self.f_ffree, self.f_favail = words[5:8]
        self.f_fsid, self.f_flag, self.f_namemax = words[8:]
        self._indexed = list(words[:8] + words[9:])

    def __getitem__(self, index):
        # type: (int) -> int
        return self._indexed[index]


def call_statvfs(path):
    # type: (str) -> StatvfsResult
    with _libc.scratch(_STATVFS_SIZE) as raw:
        _statvfs(path, raw)
        return StatvfsResult(raw)


def call_fstatvfs(descriptor):
    # type: (int) -> StatvfsResult
    with _libc.scratch(_STATVFS_SIZE) as raw:
        _fstatvfs(descriptor, raw)
        return StatvfsResult(raw)


@generic
def call_sysconf(name):
    # type: (Any) -> int
    if isinstance(name, int):
        return _sysconf(name)
    if name not in _SYSCONF_NAMES:
        raise ValueError("unrecognized configuration name")
    return _sysconf(_SYSCONF_NAMES[name])


def call_cpu_count():
    # type: () -> int
    return call_sysconf("SC_NPROCESSORS_ONLN")


def call_getgroups():
    # type: () -> list[int]
    count = _getgroups(0, _NULL)
    with _libc.scratch(4 * count) as groups:
        return [_libc.read_int(groups, 4 * at) for at in range(_getgroups(count, groups))]


def call_openpty():
    # type: () -> tuple[int, int]
    with _libc.scratch(4) as master, _libc.scratch(4) as slave:
        _openpty(master, slave, _NULL, _NULL, _NULL)
        return _libc.read_int(master), _libc.read_int(slave)


def call_stat_float_times(wanted=True):
    # type: (bool) -> bool
    if not wanted:
        raise ValueError("the times of a file are always floats")
    return True


def call_closerange(low, high):
    # type: (int, int) -> None
    for descriptor in range(low, high):
        try:
            os.close(descriptor)
        except OSError:
            pass


@generic
def call_execve(path, arguments, environment):
    # type: (str, list[str], dict[str, str]) -> None
    program = _libc.argument(path)
    words = [_libc.argument(argument) for argument in arguments]
    settings = [_libc.argument(name + "=" + value) for name, value in environment.items()]
    raw_words, raw_settings = rffi.liststr2charpp(words), rffi.liststr2charpp(settings)
    result = _execve(program, raw_words, raw_settings)
    rffi.free_charpp(raw_words)
    rffi.free_charpp(raw_settings)
    _libc.checked(result)


def _timeval(seconds):
    # type: (float) -> bytes
    return struct.pack("qq", *divmod(int(seconds * 1e6), 1000000))


@generic
def call_utime(path, times=None):
    # type: (str, tuple[float, float] | None) -> None
    if times is None:
        _libc.checked(_utimes(_libc.argument(path), _NULL))
    else:
        _libc.checked(_utimes(_libc.argument(path), _timeval(times[0]) + _timeval(times[1])))


def call_makedirs(name, mode=0o777, exist_ok=False):
    # type: (str, int, bool) -> None
    parent = os.path.dirname(name.rstrip("/"))
    if parent and not os.path.exists(parent):
        call_makedirs(parent, 0o777 if PY3 else mode, True)
    if not (exist_ok and os.path.isdir(name)):
        os.mkdir(name, mode)


def call_walk(top):
    # type: (str) -> Iterator[Any]
    """From the top down. The caller may prune the list of folders."""
    pending = [top]
    while pending:
        folder = pending.pop()
        try:
            names = os.listdir(folder)
        except OSError:
            continue
        folders = [name for name in names if os.path.isdir(os.path.join(folder, name))]
        yield (
            folder,
            folders,
            [name for name in names if not os.path.isdir(os.path.join(folder, name))],
        )
        paths = [os.path.join(folder, name) for name in reversed(folders)]
        pending += [path for path in paths if not os.path.islink(path)]


def call_spawnv(mode, file, args):
    # type: (int, str, list[str]) -> int
    child = os.fork()
    if child == 0:
        try:
            os.execv(file, args)
        finally:
            os._exit(127)
    if mode == os.P_NOWAIT:
        return child
    status = os.waitpid(child, 0)[1]
    return -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


if not PY3:
    call_tmpnam = files.unlikely_path

    def call_tmpfile():
        # type: () -> Any
        from rpython.rlib.rfile import create_temp_rfile

        return create_temp_rfile()

    def call_fdopen(descriptor, mode="r", buffering=-1):
        # type: (int, str, int) -> Any
        from rpython.rlib.rfile import create_fdopen_rfile

        return create_fdopen_rfile(descriptor, mode, buffering)
