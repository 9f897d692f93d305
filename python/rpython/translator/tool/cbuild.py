"""What it takes to compile and link some C."""

from __future__ import absolute_import

import os

from rpython.translator.platform import platform as _platform

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
_PATHS = ("include_dirs", "library_dirs", "separate_module_files", "link_files")
_FLAGS = ("compile_extra", "link_extra")
_TEXTS = ("pre_include_bits", "includes", "post_include_bits", "separate_module_sources")
_LISTS = _PATHS + _FLAGS + _TEXTS + ("libraries", "frameworks", "testonly_libraries")


def _take(flags, prefix):
    # type: (list[str], str) -> list[str]
    """Removes the flags with this prefix, and gives the rest of each."""
    taken = [flag[len(prefix) :] for flag in flags if flag.startswith(prefix)]
    flags[:] = [flag for flag in flags if not flag.startswith(prefix)]
    return taken


class ExternalCompilationInfo(object):
    """Each keyword is a list: see `docs/c.md`. Relative paths start where Python is running."""

    pre_include_bits = includes = post_include_bits = include_dirs = ()  # type: tuple[str, ...]
    separate_module_sources = separate_module_files = compile_extra = ()  # type: tuple[str, ...]
    libraries = library_dirs = link_files = link_extra = ()  # type: tuple[str, ...]

    def __init__(self, use_cpp_linker=False, platform=None, **lists):
        # type: (bool, object, **Any) -> None
        self.use_cpp_linker = bool(use_cpp_linker)
        self.platform = _platform
        for name in _LISTS:
            items = lists.pop(name, ())
            if not isinstance(items, (list, tuple)):
                raise TypeError("%s must be a list" % name)
            paths = (os.path.abspath(str(item)) for item in items)
            setattr(self, name, tuple(paths if name in _PATHS else items))
        if lists:
            raise TypeError("ExternalCompilationInfo has no parameter %s" % min(lists))

    def _freeze_(self):
        # type: () -> bool
        return True

    def _lists(self):
        # type: () -> dict[str, Any]
        return {name: getattr(self, name) for name in _LISTS}

    def _key(self):
        # type: () -> object
        return self.use_cpp_linker, tuple(getattr(self, name) for name in _LISTS)

    def __eq__(self, other):
        # type: (object) -> bool
        return isinstance(other, ExternalCompilationInfo) and self._key() == other._key()

    def __ne__(self, other):
        # type: (object) -> bool
        return not self == other

    def __hash__(self):
        # type: () -> int
        return hash(self._key())

    def __repr__(self):
        # type: () -> str
        given = ["%s=%r" % item for item in sorted(self._lists().items()) if item[1]]
        return "ExternalCompilationInfo(%s)" % ", ".join(given)

    @classmethod
    def from_compiler_flags(cls, flags):
        # type: (str) -> ExternalCompilationInfo
        rest = flags.split()
        macros = [(macro.split("=", 1) + ["1"])[:2] for macro in _take(rest, "-D")]
        return cls(
            pre_include_bits=["#define %s %s" % (name, value) for name, value in macros],
            include_dirs=_take(rest, "-I"),
            compile_extra=rest,
        )

    @classmethod
    def from_linker_flags(cls, flags):
        # type: (str) -> ExternalCompilationInfo
        rest = flags.split()
        return cls(libraries=_take(rest, "-l"), library_dirs=_take(rest, "-L"), link_extra=rest)

    @classmethod
    def from_config_tool(cls, *command):
        # type: (*str) -> ExternalCompilationInfo
        """Asks a program such as `sdl2-config`. Raises ImportError if that fails."""
        import subprocess

        try:
            compiling, linking = [
                subprocess.check_output(command + (flag,), universal_newlines=True)
                for flag in ("--cflags", "--libs")
            ]
        except (OSError, subprocess.CalledProcessError) as error:
            raise ImportError("`%s` failed: %s" % (" ".join(command), error))
        return cls.from_compiler_flags(compiling).merge(cls.from_linker_flags(linking))

    @classmethod
    def from_pkg_config(cls, package):
        # type: (str) -> ExternalCompilationInfo
        return cls.from_config_tool("pkg-config", package)

    def merge(self, *others):
        # type: (*ExternalCompilationInfo) -> ExternalCompilationInfo
        """All that any of them has, in order and once. Flags may repeat, as some come in pairs."""
        parts = _distinct((self,) + others)
        lists = {name: [it for part in parts for it in getattr(part, name)] for name in _LISTS}
        lists = {name: it if name in _FLAGS else _distinct(it) for name, it in lists.items()}
        return ExternalCompilationInfo(any(part.use_cpp_linker for part in parts), None, **lists)

    def copy_without(self, *names):
        # type: (*str) -> ExternalCompilationInfo
        lists = {name: items for name, items in self._lists().items() if name not in names}
        return ExternalCompilationInfo(self.use_cpp_linker, None, **lists)

    def without_modules(self, modules):
        # type: (set[str]) -> ExternalCompilationInfo
        lists = self._lists()
        for name in ("separate_module_sources", "separate_module_files"):
            lists[name] = [module for module in lists[name] if module not in modules]
        return ExternalCompilationInfo(self.use_cpp_linker, None, **lists)

    def header(self):
        # type: () -> str
        includes = tuple("#include <%s>" % name for name in self.includes)
        lines = self.pre_include_bits + includes + self.post_include_bits
        return "".join(line + "\n" for line in lines)

    def write_c_header(self, file):
        # type: (Any) -> None
        file.write(self.header())


def _distinct(items):
    # type: (Any) -> list[Any]
    first = {}  # type: dict[Any, int]
    return [item for at, item in enumerate(items) if first.setdefault(item, at) == at]
