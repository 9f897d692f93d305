"""Paths as objects."""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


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

    def check(self, **conditions):
        # type: (**int) -> bool
        tests = {
            "exists": os.path.exists,
            "file": os.path.isfile,
            "dir": os.path.isdir,
            "link": os.path.islink,
        }  # type: dict[str, Callable[[str], bool]]
        wanted = conditions or {"exists": 1}
        return all(tests[name](self.strpath) == bool(wanted[name]) for name in wanted)

    def exists(self):
        # type: () -> bool
        return self.check()

    def listdir(self, pattern="*"):
        # type: (str) -> list[local]
        import fnmatch

        return [
            self.join(name) for name in sorted(fnmatch.filter(os.listdir(self.strpath), pattern))
        ]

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
