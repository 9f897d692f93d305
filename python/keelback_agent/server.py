"""Answers the compiler's questions, one at a time.

A message is a little-endian length of four bytes, then a value in version 2 of the `marshal`
format. A question is a name from `QUESTIONS` and its arguments. An answer is two messages:
`("Ok", result)` or `("Err", exception)`, then whether the program's code may have run, with the
descriptions that the compiler will probably ask for next.
"""

from __future__ import absolute_import

import gc
import marshal
import os
import sys

from keelback_agent import (
    bodies,
    classes,
    handles,
    importer,
    mixins,
    objects,
    protocol,
    recording,
    sources,
    synthetic,
    target,
    variables,
)
from keelback_agent.handles import decode, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

# How many descriptions one answer may carry unasked.
_DESCRIPTIONS_AHEAD = 512
_CO_FUTURE_ABSOLUTE_IMPORT = 0x4000

_native = getattr(os, "fsdecode", str)

# The handles that have been described. None is described unasked twice.
_described = set()  # type: set[int]


def _describe(handle):
    # type: (int) -> object
    _described.add(handle)
    return objects.describe(handles.objects[handle])


def _describe_ahead(first_new, asked):
    # type: (int, int | None) -> list[tuple[int, object]]
    """Describes the objects that an answer brought up, then the neighbours of the one asked for."""
    descriptions = []  # type: list[tuple[int, object]]
    table = handles.objects
    new, neighbour = first_new, first_new if asked is None else asked + 1
    for _ in range(_DESCRIPTIONS_AHEAD):
        if new < len(table):
            handle, new = new, new + 1
        elif neighbour < first_new and neighbour not in _described:
            handle, neighbour = neighbour, neighbour + 1
        else:
            break
        _described.add(handle)
        try:
            if not objects.has_hooks(table[handle]):
                descriptions.append((handle, objects.describe(table[handle])))
        except Exception:
            # It is reported if the compiler does ask.
            continue
    return descriptions


def _attribute(owner, name):
    # type: (object, str) -> object
    owner = decode(owner)
    if type(owner) is type(sys) and getattr(owner, "__file__", None) in importer.loaded:
        if name in variables.assigned_globals(sources.of_file(vars(owner)["__file__"])):
            return encode(variables.cell(vars(owner), name))
    value = getattr(owner, name)
    if name == "__module__" and sys.version_info[0] > 2:
        value = "__main__" if hasattr(sys.modules.get(value), "_keelback_main_") else value
    if issubclass(type(owner), classes.CLASS_TYPES):
        is_unbound = type(value) is handles.MethodType and value.__self__ is None
        value = mixins.function_for(owner, value.__func__ if is_unbound else value)
        definer = next((it for it in classes.resolution_order(owner) if name in vars(it)), None)
        member = definer and classes.members_of(definer).get(name)
        if hasattr(type(member), "_keelback_global_"):
            value = member
        elif type(member) is classmethod and member is not vars(definer)[name]:
            value = mixins.function_for(owner, member.__func__).__get__(owner)
    return encode(value)


def _module(name):
    # type: (str) -> object
    return encode(__import__(name, globals(), {}, ["__name__"], 0))


def _import(function, module, level, member):
    # type: (int, str, int, str | None) -> object
    importing = handles.objects[function]
    if type(importing) is synthetic.Function:
        importing = importing.parent
    if sys.version_info[0] == 2:
        if not level and not importing.__code__.co_flags & _CO_FUTURE_ABSOLUTE_IMPORT:
            level = -1
    found = __import__(module, importing.__globals__, {}, [member] if member else [], level)
    if member and not hasattr(found, member):
        raise ImportError("cannot import name %r from %r" % (member, found.__name__))
    return encode(getattr(found, member) if member else found)


def _load(path, args, jit, is_extension):
    # type: (bytes, list[bytes], bool, bool) -> object
    return target.load(_native(path), [_native(arg) for arg in args], jit, is_extension)


def _launch(command_line, opt, settings):
    # type: (list[bytes], bytes, list[bytes]) -> bool
    protocol.launch = protocol.Launch(
        [_native(it) for it in command_line], _native(opt), [_native(it) for it in settings]
    )
    return True


QUESTIONS = {
    "launch": _launch,
    "load": _load,
    "describe": _describe,
    "body": lambda function: bodies.body_of(handles.objects[function]),
    "attribute": _attribute,
    "call": lambda callee, args: encode(decode(callee)(*[decode(arg) for arg in args])),
    "module": _module,
    "import": _import,
    "tuple": lambda items: encode(tuple([decode(item) for item in items])),
    "source": lambda name: sources.by_name[name].text(),
    "unreached_drivers": protocol.unreached_drivers,
}  # type: dict[str, Callable[..., Any]]


def _answer(question):
    # type: (tuple[Any, ...]) -> list[bytes]
    first_new = len(handles.objects)
    asked = question[1] if question[0] == "describe" else None
    runs_program = question[0] in ("call", "import", "module")
    try:
        runs_program |= asked is not None and objects.has_hooks(handles.objects[asked])
        result = marshal.dumps(("Ok", QUESTIONS[question[0]](*question[1:])), 2)
    except BaseException as error:
        result = marshal.dumps(("Err", target.describe_error(error)), 2)
    return [result, marshal.dumps((runs_program, _describe_ahead(first_new, asked)), 2)]


def _take_channel():
    # type: () -> int
    """Moves the socket that came as standard input out of the target's way."""
    channel = os.dup(0)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    if sys.version_info[0] == 2:
        import fcntl

        fcntl.fcntl(channel, fcntl.F_SETFD, fcntl.FD_CLOEXEC)
    return channel


def _prepare():
    # type: () -> None
    # Ctrl-C ends the agent without a traceback.
    signal = __import__("signal" if sys.version_info[0] == 2 else "_signal")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Parsing a function again would repeat the warnings of its import.
    __import__("_warnings").filters.insert(0, ("ignore", None, SyntaxWarning, None, 0))
    # Nearly everything that an import allocates stays alive.
    if hasattr(gc, "set_threshold"):
        gc.set_threshold(100000)
    sys.setrecursionlimit(5000)
    recording.install()


def serve():
    # type: () -> None
    channel = _take_channel()
    reader = os.fdopen(channel, "rb")
    own_process = os.getpid()

    def send(parts):
        # type: (list[bytes]) -> None
        if os.getpid() != own_process:
            # The target forked. Only one process may answer.
            os._exit(0)
        unsent = b"".join([marshal.dumps(len(part), 2)[1:] + part for part in parts])
        while unsent:
            unsent = unsent[os.write(channel, unsent) :]

    send([marshal.dumps(tuple(sys.version_info[:2]), 2)])
    _prepare()
    while True:
        header = reader.read(4)
        if not header:
            os._exit(0)
        send(_answer(marshal.loads(reader.read(marshal.loads(b"i" + header)))))
