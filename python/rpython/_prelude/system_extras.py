"""The rarer functions of `os`, which call the C library directly."""

import os
import struct

from rpython._prelude import files
from rpython._prelude.codecs import to_system
from rpython._prelude.intrinsics import PY3, generic
from rpython.rlib import _libc
from rpython.rtyper.lltypesystem import rffi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator


@generic
def _for_c(value):
    # type: (Any) -> Any
    if isinstance(value, int):
        return value
    if b"\0" in to_system(value):
        raise ValueError("embedded null byte")
    return to_system(value)


@generic
def _all_for_c(values):
    # type: (tuple[Any, ...]) -> tuple[Any, ...]
    return () if len(values) == 0 else (_for_c(values[0]),) + _all_for_c(values[1:])


def _plain(name, parameters, gives_number=False):
    # type: (str, str, bool) -> Callable[..., Any]
    in_c = _libc.function(name, parameters)

    @generic
    def call(*arguments):
        # type: (*Any) -> Any
        result = _libc.checked(in_c(*_all_for_c(arguments)))
        return result if gives_number else None

    return call


call_chown = _plain("chown", "pii")
call_chroot = _plain("chroot", "p")
call_fchdir = _plain("fchdir", "i")
call_fchmod = _plain("fchmod", "ii")
call_fchown = _plain("fchown", "iii")
call_fdatasync = _plain("fdatasync", "i")
call_getpgid = _plain("getpgid", "i", gives_number=True)
call_getpgrp = _plain("getpgrp", "", gives_number=True)
call_getsid = _plain("getsid", "i", gives_number=True)
call_killpg = _plain("killpg", "ii")
call_lchown = _plain("lchown", "pii")
call_setegid = _plain("setegid", "i")
call_seteuid = _plain("seteuid", "i")
call_setgid = _plain("setgid", "i")
call_setpgid = _plain("setpgid", "ii")
call_setsid = _plain("setsid", "")
call_setuid = _plain("setuid", "i")
_mkfifo = _plain("mkfifo", "pi")
_ctermid = _libc.function("ctermid", "p", "p")
_getlogin = _libc.function("getlogin", "", "p")
_ttyname = _libc.function("ttyname", "i", "p")
_getloadavg = _libc.function("getloadavg", "pi")
_times = _libc.function("times", "p", "l")
_uname = _libc.function("uname", "p")
_utimes = _libc.function("utimes", "pp")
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


def _timeval(seconds):
    # type: (float) -> bytes
    return struct.pack("qq", *divmod(int(seconds * 1e6), 1000000))


@generic
def call_utime(path, times=None):
    # type: (str, tuple[float, float] | None) -> None
    if times is None:
        _libc.checked(_utimes(_for_c(path), _NULL))
    else:
        _libc.checked(_utimes(_for_c(path), _timeval(times[0]) + _timeval(times[1])))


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
