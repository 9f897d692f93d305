"""Paths as objects."""

from __future__ import absolute_import

import fnmatch
import os
import shutil
import tempfile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator


class local(object):
    def __init__(self, path="."):
        # type: (Any) -> None
        self.strpath = os.path.abspath(str(path))
        self.dirname, self.basename = os.path.split(self.strpath)
        self.purebasename, self.ext = os.path.splitext(self.basename)

    def __str__(self):
        # type: () -> str
        return self.strpath

    __fspath__ = __str__

    def __repr__(self):
        # type: () -> str
        return "local(%r)" % self.strpath

    def __eq__(self, other):
        # type: (Any) -> bool
        return self.strpath == str(other)

    def __ne__(self, other):
        # type: (Any) -> bool
        return not self == other

    def __lt__(self, other):
        # type: (Any) -> bool
        return self.strpath < str(other)

    def __add__(self, suffix):
        # type: (object) -> local
        return local(self.strpath + str(suffix))

    def __hash__(self):
        # type: () -> int
        return hash(self.strpath)

    def join(self, *names):
        # type: (*object) -> local
        return local(os.sep.join([self.strpath] + [str(name) for name in names]))

    __div__ = __truediv__ = join

    def dirpath(self, *names):
        # type: (*object) -> local
        return local(self.dirname).join(*names)

    def realpath(self):
        # type: () -> local
        return local(os.path.realpath(self.strpath))

    def new(self, **parts):
        # type: (**str) -> local
        """With another `dirname`, `basename`, `purebasename` or `ext`."""
        ext = parts.get("ext", self.ext)
        name = parts.get("purebasename", self.purebasename) + ("." + ext.lstrip(".") if ext else "")
        return local(parts.get("dirname", self.dirname)).join(parts.get("basename", name))

    def relto(self, folder):
        # type: (object) -> str
        """The empty string unless it is inside the folder."""
        start = str(folder).rstrip(os.sep) + os.sep
        return self.strpath[len(start) :] if self.strpath.startswith(start) else ""

    def parts(self, reverse=False):
        # type: (bool) -> list[local]
        """Its ancestors from the root down, and itself."""
        above = [] if self.dirpath() == self else self.dirpath().parts()
        return (above + [self])[:: -1 if reverse else 1]

    def fnmatch(self, pattern):
        # type: (str) -> bool
        if os.sep in pattern:
            return fnmatch.fnmatch(self.strpath, "*" + pattern)
        return fnmatch.fnmatch(self.basename, pattern)

    def exists(self):
        # type: () -> bool
        return os.path.exists(self.strpath)

    def isfile(self):
        # type: () -> bool
        return os.path.isfile(self.strpath)

    def isdir(self):
        # type: () -> bool
        return os.path.isdir(self.strpath)

    def islink(self):
        # type: () -> bool
        return os.path.islink(self.strpath)

    def size(self):
        # type: () -> int
        return os.path.getsize(self.strpath)

    def mtime(self):
        # type: () -> float
        return os.path.getmtime(self.strpath)

    def _meets(self, condition, wanted):
        # type: (str, Any) -> bool
        if condition.startswith("not"):
            return not self._meets(condition[3:], wanted)
        if condition == "fnmatch":
            return self.fnmatch(wanted)
        if condition == "ext":
            return bool(self.ext == "." + wanted.lstrip("."))
        if condition in ("basename", "purebasename"):
            return bool(getattr(self, condition) == wanted)
        if condition == "dotfile":
            return self.basename.startswith(".") == bool(wanted)
        test = self.exists if condition == "exists" else getattr(self, "is" + condition)
        return test() == bool(wanted)

    def check(self, **conditions):
        # type: (**Any) -> bool
        return all(self._meets(*condition) for condition in (conditions or {"exists": 1}).items())

    def _is_chosen(self, chooser):
        # type: (str | Callable[[local], bool] | None) -> bool
        if chooser is None:
            return True
        return chooser(self) if callable(chooser) else self.fnmatch(chooser)

    def listdir(self, fil=None, sort=None):
        # type: (Any, object) -> list[local]
        """Always sorted. `fil` is a pattern or a test."""
        entries = [self.join(name) for name in sorted(os.listdir(self.strpath))]
        return [entry for entry in entries if entry._is_chosen(fil)]

    def visit(self, fil=None, rec=None, sort=False):
        # type: (Any, Any, bool) -> Iterator[local]
        """All that is below it, in the folders that `rec` chooses."""
        for entry in self.listdir():
            if entry.isdir() and entry._is_chosen(None if rec is True else rec):
                for below in entry.visit(fil, rec):
                    yield below
        for entry in self.listdir(fil):
            yield entry

    @classmethod
    def sysfind(cls, name):
        # type: (str) -> local | None
        """The program that a shell would run."""
        candidates = [cls(folder).join(name) for folder in os.environ["PATH"].split(os.pathsep)]
        found = [it for it in candidates if it.isfile() and os.access(it.strpath, os.X_OK)]
        return found[0] if found else None

    @classmethod
    def mkdtemp(cls):
        # type: () -> local
        return cls(tempfile.mkdtemp())

    def chdir(self):
        # type: () -> local
        """Gives the folder that was current."""
        previous = local()
        os.chdir(self.strpath)
        return previous

    def mkdir(self, *names):
        # type: (*object) -> local
        os.mkdir(self.join(*names).strpath)
        return self.join(*names)

    def remove(self):
        # type: () -> None
        if self.isdir() and not self.islink():
            shutil.rmtree(self.strpath)
        else:
            os.remove(self.strpath)

    def copy(self, target):
        # type: (local) -> None
        """Of a file."""
        shutil.copy(self.strpath, str(target))

    def ensure(self, *names, **kind):
        # type: (*object, **int) -> local
        """Makes the file, or with `dir=True` the folder, unless it is there."""
        target = self.join(*names)
        folder = target if kind.get("dir") else target.dirpath()
        if not folder.exists():
            os.makedirs(folder.strpath)
        if not target.exists():
            target.write("")
        return target

    def open(self, mode="r"):
        # type: (str) -> Any
        return open(self.strpath, mode)

    def read(self, mode="r"):
        # type: (str) -> Any
        with self.open(mode) as file:
            return file.read()

    def readlines(self):
        # type: () -> list[str]
        return str(self.read()).splitlines(True)

    def write(self, content, mode="w"):
        # type: (Any, str) -> None
        with self.open(mode) as file:
            file.write(content)

    def read_binary(self):
        # type: () -> Any
        return self.read("rb")

    def write_binary(self, data):
        # type: (bytes) -> None
        self.write(data, "wb")

    def read_text(self, encoding):
        # type: (str) -> Any
        return self.read_binary().decode(encoding)

    def write_text(self, text, encoding):
        # type: (str, str) -> None
        self.write_binary(text.encode(encoding))
