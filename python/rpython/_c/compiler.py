"""Runs the C compiler, which is `$CC` or else `cc`."""

from __future__ import absolute_import

import os
import re
import shutil
import subprocess

from rpython.tool._scratch import make_folder
from rpython.translator.platform import CompilationError
from rpython.translator.tool.cbuild import ExternalCompilationInfo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
# What C that is written for the RPython toolchain takes for granted.
_COMMON_DEFINITIONS = """#ifndef RPY_EXTERN
#ifndef _GNU_SOURCE
#define _GNU_SOURCE 1
#endif
#define RPY_EXTERN extern
#define RPY_EXPORTED extern __attribute__((visibility("default")))
#define RPY_UNUSED __attribute__((unused))
typedef long Signed;
typedef unsigned long Unsigned;
#endif
"""
_FLAGS = ["-O2", "-fPIC", "-ffunction-sections", "-fdata-sections", "-pthread"]
# A wrapper casts to the types that the program declared, which C converts to those of the header.
_WRAPPER_FLAGS = [
    "-Werror=implicit-function-declaration",
    "-Wno-error=int-conversion",
    "-Wno-error=incompatible-pointer-types",
]
_UNDECLARED = re.compile(
    r"(?:implicit declaration of|undeclared|declaring) (?:library )?function '(\w+)'"
)


def _split(variable, default=""):
    # type: (str, str) -> list[str]
    import shlex

    return shlex.split(os.environ.get(variable) or default)


def linker_arguments(eci):
    # type: (ExternalCompilationInfo) -> list[str]
    arguments = ["-L" + folder for folder in eci.library_dirs] + list(eci.link_files)
    # A library may be wanted only for what `dlsym` finds in it.
    arguments += ["-Wl,--push-state,--no-as-needed"] + ["-l" + name for name in eci.libraries]
    arguments += ["-lstdc++"] * eci.use_cpp_linker + ["-Wl,--pop-state"]
    return arguments + list(eci.link_extra) + _split("LDFLAGS")


class Workshop(object):
    """A scratch folder. Files in it go by relative names, so that its own name is in no output."""

    def __init__(self, eci):
        # type: (ExternalCompilationInfo) -> None
        self.eci = eci

    def __enter__(self):
        # type: () -> Workshop
        self.folder, self._lifeline = make_folder("keelback-")
        os.mkdir(self.path("src"))
        self.write("src/precommondefs.h", _COMMON_DEFINITIONS)
        return self

    def __exit__(self, *error):
        # type: (*object) -> None
        shutil.rmtree(self.folder, ignore_errors=True)
        self._lifeline.close()

    def path(self, name):
        # type: (str) -> str
        return os.path.join(self.folder, name)

    def write(self, name, content):
        # type: (str, Any) -> str
        with open(self.path(name), "wb") as file:
            file.write(content if isinstance(content, bytes) else content.encode("utf-8"))
        return name

    def read(self, name):
        # type: (str) -> bytes
        with open(self.path(name), "rb") as file:
            return file.read()

    def _start(self, command):
        # type: (list[str]) -> Any
        environment = dict(os.environ, LC_ALL="C")
        try:
            return subprocess.Popen(
                command,
                cwd=self.folder,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        except OSError as error:
            raise CompilationError("", "cannot run `%s`: %s" % (command[0], error.strerror))

    def _finish(self, process):
        # type: (Any) -> str
        output = process.communicate()[0]
        text = output if isinstance(output, str) else output.decode("utf-8", "replace")
        if process.returncode:
            raise CompilationError("", text.rstrip())
        return text

    def run(self, name):
        # type: (str) -> str
        return self._finish(self._start([self.path(name)]))

    def _cc(self, arguments):
        # type: (list[str]) -> Any
        folders = ["-I" + folder for folder in (".",) + self.eci.include_dirs]
        flags = _FLAGS + folders + _split("CFLAGS") + list(self.eci.compile_extra)
        return self._start(_split("CC", "cc") + flags + arguments)

    def source(self, name, text):
        # type: (str, str) -> str
        """A file that starts with the headers."""
        return self.write(name, '#include "src/precommondefs.h"\n' + self.eci.header() + text)

    def compile(self, name, flags=()):
        # type: (str, Any) -> str
        self._finish(self._cc(list(flags) + ["-c", name, "-o", name + ".o"]))
        return name + ".o"

    def compile_modules(self):
        # type: () -> list[str]
        """The program's own C, several files at a time."""
        sources = enumerate(self.eci.separate_module_sources)
        files = [self.source("module_%d.c" % number, text) for number, text in sources]
        files += self.eci.separate_module_files
        objects = ["module_%d.o" % number for number in range(len(files))]
        running = []  # type: list[Any]
        try:
            for name, made in zip(files, objects):
                if len(running) == os.sysconf("SC_NPROCESSORS_ONLN"):
                    self._finish(running.pop(0))
                running.append(self._cc(["-c", name, "-o", made]))
            while running:
                self._finish(running.pop(0))
        finally:
            for process in running:
                process.communicate()
        return objects

    def compile_wrappers(self, functions):
        # type: (dict[str, Any]) -> str
        """Takes each `glue.CFunction` by its symbol. Only the C compiler can tell which of them the
        headers declare, so it may take two tries."""
        undeclared = set() if self.eci.header() else {it.name for it in functions.values()}
        while True:
            text = "#include <errno.h>\n" + "".join(
                function.definition(symbol, function.name not in undeclared)
                for symbol, function in sorted(functions.items())
            )
            try:
                return self.compile(self.source("wrappers.c", text), _WRAPPER_FLAGS)
            except CompilationError as error:
                found = set(_UNDECLARED.findall(error.err))
                if found <= undeclared:
                    raise
                undeclared |= found

    def link(self, inputs, output):
        # type: (list[str], str) -> str
        found_here = ["-Wl,-rpath," + folder for folder in self.eci.library_dirs]
        arguments = inputs + ["-o", output] + linker_arguments(self.eci) + found_here + ["-lm"]
        self._finish(self._cc(arguments))
        return output
