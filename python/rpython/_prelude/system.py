"""The `os` module. A native call that fails gives a negative number, and `os_errno` says why."""

import errno

from rpython._prelude.characters import EMPTY_BYTES, alike
from rpython._prelude.codecs import from_system, to_system
from rpython._prelude.file_status import StatResult
from rpython._prelude.intrinsics import (
    PY3,
    cast_int,
    generic,
    is_kind,
    native,
    out_of_line,
    per_site,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, NoReturn


@out_of_line
def _raise_errno(filename):
    # type: (str | None) -> NoReturn
    if PY3 and filename is not None and "\0" in filename:
        raise ValueError("embedded null byte")
    code = native("os_errno")
    raise OSError(code, call_strerror(code), filename)


@generic
def _checked(result, path=None):
    # type: (Any, Any) -> Any
    """A native call's result. One that gives bytes has failed if it left an error behind."""
    if native("os_errno") != 0 if is_kind(result, "bytes") else result < 0:
        _raise_errno(from_system(path) if path is not None else None)
    return result


@generic
def _int(number):
    # type: (int) -> int
    return cast_int(number, 64, True)


def call_strerror(code):
    # type: (int) -> str
    return from_system(native("os_strerror", code))


@generic
def call_open(path, flags, mode=0o777):
    # type: (str, int, int) -> int
    name = to_system(path)
    return _checked(native("os_open", name, _int(flags), _int(mode)), name)


@generic
def call_read(descriptor, count):
    # type: (int, int) -> bytes
    return _checked(native("os_read", _int(descriptor), _int(count)))


@generic
def call_write(descriptor, data):
    # type: (int, bytes) -> int
    return _checked(native("os_write", _int(descriptor), alike(EMPTY_BYTES, data)))


@generic
def call_close(descriptor):
    # type: (int) -> None
    _checked(native("os_close", _int(descriptor)))


@generic
def call_lseek(descriptor, offset, whence):
    # type: (int, int, int) -> int
    return _checked(native("os_lseek", _int(descriptor), _int(offset), whence))


def call_ftruncate(descriptor, length):
    # type: (int, int) -> None
    _checked(native("os_ftruncate", descriptor, length))


def call_fsync(descriptor):
    # type: (int) -> None
    _checked(native("os_fsync", descriptor))


def call_isatty(descriptor):
    # type: (int) -> bool
    return native("os_isatty", descriptor)


def call_dup(descriptor):
    # type: (int) -> int
    return _checked(native("os_dup", descriptor))


def call_dup2(descriptor, other):
    # type: (int, int) -> int
    return _checked(native("os_dup2", descriptor, other))


def call_pipe():
    # type: () -> tuple[int, int]
    ends = _checked(native("os_pipe"))
    return ends >> 32, ends & 0xFFFFFFFF


@generic
def call_stat(path):
    # type: (str) -> StatResult
    name = to_system(path)
    return StatResult(_checked(native("os_stat", name), name))


@generic
def call_lstat(path):
    # type: (str) -> StatResult
    name = to_system(path)
    return StatResult(_checked(native("os_lstat", name), name))


def call_fstat(descriptor):
    # type: (int) -> StatResult
    return StatResult(_checked(native("os_fstat", descriptor)))


@generic
def call_access(path, mode):
    # type: (str, int) -> bool
    return native("os_access", to_system(path), mode) == 0


def _on_path(native_name):
    # type: (str) -> Callable[..., None]
    @generic
    def apply(path, *numbers):
        # type: (str, *int) -> None
        name = to_system(path)
        if len(numbers) == 0:
            _checked(native(native_name, name), name)
        else:
            _checked(native(native_name, name, _int(numbers[0])), name)

    return apply


def _on_two_paths(native_name):
    # type: (str) -> Callable[[str, str], None]
    @generic
    def apply(source, target):
        # type: (str, str) -> None
        name = to_system(source)
        _checked(native(native_name, name, to_system(target)), name)

    return apply


call_unlink = call_remove = _on_path("os_unlink")
call_rmdir = _on_path("os_rmdir")
call_chdir = _on_path("os_chdir")
call_chmod = _on_path("os_chmod")
_mkdir = _on_path("os_mkdir")
call_rename = call_replace = _on_two_paths("os_rename")
call_link = _on_two_paths("os_link")
call_symlink = _on_two_paths("os_symlink")


@generic
def call_mkdir(path, mode=0o777):
    # type: (str, int) -> None
    _mkdir(path, mode)


def call_readlink(path):
    # type: (str) -> str
    name = to_system(path)
    return from_system(_checked(native("os_readlink", name), name))


def call_getcwd():
    # type: () -> str
    return from_system(_checked(native("os_getcwd")))


@per_site
def unpacked(data):
    # type: (bytes) -> list[str]
    """The strings of a native list, in which each ends with a zero byte."""
    return [from_system(string) for string in data.split(b"\0")[:-1]]


@per_site
def call_listdir(path="."):
    # type: (str) -> list[str]
    name = to_system(path)
    return unpacked(_checked(native("os_listdir", name), name))


def call_umask(mask):
    # type: (int) -> int
    return native("os_umask", mask)


def call_urandom(count):
    # type: (int) -> bytes
    return _checked(native("os_urandom", count))


@generic
def call_getenv(name, default=None):
    # type: (str, Any) -> str | None
    value = native("os_getenv", to_system(name))
    return from_system(value) if native("os_errno") == 0 else default


def call_putenv(name, value):
    # type: (str, str) -> None
    _checked(native("os_setenv", to_system(name), to_system(value)))


def call_unsetenv(name):
    # type: (str) -> None
    _checked(native("os_unsetenv", to_system(name)))


def _query(name):
    # type: (str) -> Callable[[], int]
    def ask():
        # type: () -> int
        return native(name)

    return ask


call_getpid = _query("os_getpid")
call_getppid = _query("os_getppid")
call_getuid = _query("os_getuid")
call_geteuid = _query("os_geteuid")
call_getgid = _query("os_getgid")
call_getegid = _query("os_getegid")


def call_fork():
    # type: () -> int
    return _checked(native("os_fork"))


@generic
def call_execv(path, arguments):
    # type: (str, list[str]) -> None
    name = to_system(path)
    strings = [to_system(argument) for argument in arguments]
    for string in strings:
        if b"\0" in string:
            raise ValueError("embedded null byte")
    _checked(native("os_execv", name, b"\0".join(strings) + b"\0"), name)


def call_system(command):
    # type: (str) -> int
    return native("os_system", to_system(command))


def call_waitpid(pid, options):
    # type: (int, int) -> tuple[int, int]
    both = _checked(native("os_waitpid", pid, options))
    return both >> 32, both & 0xFFFFFFFF


def call_kill(pid, signal):
    # type: (int, int) -> None
    _checked(native("os_kill", pid, signal))


def call__exit(status):
    # type: (int) -> None
    native("os_exit", status)


def call_WIFEXITED(status):
    # type: (int) -> bool
    return status & 0x7F == 0


def call_WEXITSTATUS(status):
    # type: (int) -> int
    return status >> 8 & 0xFF


def call_WIFSIGNALED(status):
    # type: (int) -> bool
    return 0 < status & 0x7F < 0x7F


def call_WTERMSIG(status):
    # type: (int) -> int
    return status & 0x7F


def call_WCOREDUMP(status):
    # type: (int) -> bool
    return status & 0x80 != 0


def call_WIFSTOPPED(status):
    # type: (int) -> bool
    return status & 0xFF == 0x7F


def call_WIFCONTINUED(status):
    # type: (int) -> bool
    return status == 0xFFFF


call_WSTOPSIG = call_WEXITSTATUS


@generic
def call_fspath(path):
    # type: (Any) -> Any
    return path.__fspath__() if is_kind(path, "instance") else path


@generic
def call_fsencode(filename):
    # type: (Any) -> bytes
    return to_system(filename)


@generic
def call_fsdecode(filename):
    # type: (Any) -> str
    return filename if is_kind(filename, "char", "text") else from_system(filename)
