"""Imports the program's modules through a cache of our own, and remembers their source.

Python's `.pyc` files would litter the user's folders, and go stale unnoticed when a file changes
twice in a second. An entry of this cache holds the source that it was compiled from.
"""

from __future__ import absolute_import

import _ast
import marshal
import os
import sys

from keelback_agent.handles import Text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any, Iterator

ModuleType = type(sys)
# On Python 2, recording replaces these builtins.
python_compile, python_eval = compile, eval
# The name of the builtin through which Python 2's `exec` statements pass their operand.
EXEC_HOOK = "__keelback_exec__"
# A path always uses the same slot, so the cache cannot grow without bound.
CACHE_SLOTS = 16381
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep

# The source and code of each file that was loaded, by path. One that Python's own importer
# loaded has no code.
loaded = {}  # type: dict[str, tuple[bytes, CodeType | None]]
_cache = ""


def install(cache):
    # type: (str) -> None
    global _cache
    _cache = cache
    if sys.version_info[0] == 2:
        sys.meta_path.append(_Finder())
    else:
        loader = sys.modules["_frozen_importlib_external"].SourceFileLoader
        standard_get_code = loader.get_code

        def get_code(self, name):
            # type: (Any, str) -> Any
            path = self.get_filename(name)
            if path.startswith(STANDARD_LIBRARY) or type(self) is not loader:
                return standard_get_code(self, name)
            return load_code(path)

        loader.get_code = get_code


def is_standard(code):
    # type: (CodeType) -> bool
    """Whether it is from Python's own library."""
    path = code.co_filename
    return path.startswith((STANDARD_LIBRARY, "<frozen ")) and "-packages" not in path


def load_code(path):
    # type: (str) -> CodeType
    with open(path, "rb") as file:
        source = file.read()
    slot = 0
    for character in sys.version + path:
        slot = (slot * 131 + ord(character)) % CACHE_SLOTS
    entry = os.path.join(_cache, str(slot))
    key = (sys.version, path, source)
    code = _read_entry(entry, key)
    if code is None:
        code = compile_source(source, path, "exec", 0)
        if not _has_set_display(code):
            _write_entry(entry, key, code)
    loaded[path] = (source, code)
    return code


def _has_set_display(code):
    # type: (CodeType) -> bool
    """`marshal` changes the order in which such a set iterates."""
    return any(
        type(it) is frozenset or (type(it) is type(code) and _has_set_display(it))
        for it in code.co_consts
    )


def _read_entry(entry, key):
    # type: (str, object) -> CodeType | None
    try:
        with open(entry, "rb") as file:
            found, code = marshal.loads(file.read())
        return marshal.loads(code) if found == key else None
    except (EnvironmentError, EOFError, ValueError, TypeError):
        return None


def _write_entry(entry, key, code):
    # type: (str, tuple[str, str, bytes], CodeType) -> None
    partial = "%s.%d" % (entry, os.getpid())
    try:
        with open(partial, "wb") as file:
            file.write(marshal.dumps((key, marshal.dumps(code)), 2))
        os.rename(partial, entry)
    except (EnvironmentError, ValueError):
        if os.path.exists(partial):
            os.remove(partial)


def compile_source(source, filename, mode, flags):
    # type: (Any, str, str, int) -> Any
    """Python's `compile`, with the operand of each `exec` statement wrapped in `EXEC_HOOK`."""
    if sys.version_info[0] == 2:
        if isinstance(source, (bytes, Text)) and _mentions_exec(source):
            source = python_compile(source, filename, mode, flags | _ast.PyCF_ONLY_AST, True)
            for node in [node for node in walk(source) if type(node) is _ast.Exec]:
                place = {"lineno": node.lineno, "col_offset": node.col_offset}
                hook = _ast.Name(EXEC_HOOK, _ast.Load(), **place)
                node.body = _ast.Call(hook, [node.body], [], None, None, **place)
    return python_compile(source, filename, mode, flags, True)


def _mentions_exec(source):
    # type: (str) -> bool
    parts = source.split("exec")
    return any(not (part[:1].isalnum() or part[:1] == "_") for part in parts[1:])


def children(node):
    # type: (Any) -> Iterator[Any]
    for field in node._fields:
        value = getattr(node, field, None)
        for child in value if type(value) is list else [value]:
            if isinstance(child, _ast.AST):
                yield child


def walk(tree):
    # type: (Any) -> Iterator[Any]
    pending = [tree]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(children(node))


def run_module(name, path, package_path=None):
    # type: (str, str, list[str] | None) -> Any
    code = load_code(path)
    module = sys.modules.setdefault(name, ModuleType(name))
    module.__file__ = path
    if package_path:
        module.__path__ = package_path
    try:
        python_eval(code, module.__dict__)
    except BaseException:
        # Python 2 clears the globals of a module that nothing refers to.
        _failed_modules.append(sys.modules.pop(name, module))
        raise
    return sys.modules.get(name, module)


_failed_modules = []  # type: list[object]

if sys.version_info[0] == 2:
    import imp

    class _Finder(object):
        def find_module(self, name, search_path=None):
            # type: (str, list[str] | None) -> Any
            # This one stands for Python's own, which comes after the program's.
            for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
                loader = finder.find_module(name, search_path)
                if loader is not None:
                    return loader
            try:
                file, path, (_, _, kind) = imp.find_module(name.rpartition(".")[2], search_path)
            except ImportError:
                return None
            if file:
                file.close()
            if (path or "").startswith(STANDARD_LIBRARY):
                return None
            initializer = os.path.join(path or "", "__init__.py")
            if kind == imp.PKG_DIRECTORY and os.path.exists(initializer):
                return _Loader(initializer, [path])
            return _Loader(path, None) if kind == imp.PY_SOURCE else None

    class _Loader(object):
        def __init__(self, path, package_path):
            # type: (str, list[str] | None) -> None
            self.path = path
            self.package_path = package_path

        def load_module(self, name):
            # type: (str) -> Any
            return run_module(name, self.path, self.package_path)

        # `python -m` asks these of a loader.

        def is_package(self, name):
            # type: (str) -> bool
            return self.package_path is not None

        def get_code(self, name):
            # type: (str) -> CodeType
            return load_code(self.path)

        def get_filename(self, name):
            # type: (str) -> str
            return self.path
