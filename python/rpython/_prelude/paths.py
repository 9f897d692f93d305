"""The `os.path` module."""

import os
import stat

from rpython._prelude.intrinsics import generic


@generic
def call_join(path, *others):
    # type: (str, *str) -> str
    if len(others) == 0:
        return path
    other = others[0]
    if call_isabs(other) or path == "":
        return call_join(other, *others[1:])
    return call_join(path + other if path.endswith("/") else path + "/" + other, *others[1:])


def call_isabs(path):
    # type: (str) -> bool
    return path.startswith("/")


def call_split(path):
    # type: (str) -> tuple[str, str]
    at = path.rfind("/") + 1
    folder = path[:at]
    return folder.rstrip("/") or folder, path[at:]


def call_dirname(path):
    # type: (str) -> str
    return call_split(path)[0]


def call_basename(path):
    # type: (str) -> str
    return call_split(path)[1]


def call_splitext(path):
    # type: (str) -> tuple[str, str]
    if "." not in call_basename(path).lstrip("."):
        return path, ""
    at = path.rfind(".")
    return path[:at], path[at:]


def call_normpath(path):
    # type: (str) -> str
    slashes = len(path) - len(path.lstrip("/"))
    # POSIX leaves the meaning of exactly two leading slashes open, so they stay.
    root = "/" * (slashes if slashes <= 2 else 1)
    names = []  # type: list[str]
    for name in path.split("/"):
        if name == ".." and names and names[-1] != "..":
            names.pop()
        elif name != "" and name != "." and not (name == ".." and root):
            names.append(name)
    return root + "/".join(names) or "."


def call_abspath(path):
    # type: (str) -> str
    return call_normpath(path if call_isabs(path) else call_join(os.getcwd(), path))


# Linux gives up on a path after as many.
_MOST_LINKS = 40


def call_realpath(path):
    # type: (str) -> str
    resolved = "/" if call_isabs(path) else os.getcwd()
    pending = path.split("/")
    links = 0
    while pending:
        candidate = call_normpath(call_join(resolved, pending.pop(0)))
        if links < _MOST_LINKS and call_islink(candidate):
            links += 1
            target = os.readlink(candidate)
            pending = target.split("/") + pending
            if call_isabs(target):
                resolved = "/"
        else:
            resolved = candidate
    return resolved


def _mode(path, follow_links):
    # type: (str, bool) -> int
    """The file's mode, or 0 if it cannot be had."""
    try:
        return (os.stat(path) if follow_links else os.lstat(path)).st_mode
    except (OSError, ValueError):
        return 0


def call_exists(path):
    # type: (str) -> bool
    return _mode(path, True) != 0


def call_lexists(path):
    # type: (str) -> bool
    return _mode(path, False) != 0


def call_isdir(path):
    # type: (str) -> bool
    return stat.S_ISDIR(_mode(path, True))


def call_isfile(path):
    # type: (str) -> bool
    return stat.S_ISREG(_mode(path, True))


def call_islink(path):
    # type: (str) -> bool
    return stat.S_ISLNK(_mode(path, False))


def call_getsize(path):
    # type: (str) -> int
    return os.stat(path).st_size


def call_getmtime(path):
    # type: (str) -> float
    return os.stat(path).st_mtime


def call_getatime(path):
    # type: (str) -> float
    return os.stat(path).st_atime


def call_getctime(path):
    # type: (str) -> float
    return os.stat(path).st_ctime


def call_samefile(path, other):
    # type: (str, str) -> bool
    first, second = os.stat(path), os.stat(other)
    return first.st_dev == second.st_dev and first.st_ino == second.st_ino


def call_normcase(path):
    # type: (str) -> str
    return path


def call_relpath(path, start="."):
    # type: (str, str) -> str
    if not path:
        raise ValueError("no path specified")
    names = [name for name in call_abspath(path).split("/") if name]
    above = [name for name in call_abspath(start).split("/") if name]
    while names and above and names[0] == above[0]:
        del names[0], above[0]
    return "/".join([".."] * len(above) + names) or "."


def call_expanduser(path):
    # type: (str) -> str
    user, slash, rest = path.partition("/")
    home = os.getenv("HOME")
    return (home.rstrip("/") + slash + rest or "/") if user == "~" and home is not None else path
