"""Calls of the functions of a `CDLL`, and pointers to functions."""

from __future__ import absolute_import

import ctypes
import gc
import os

from rpython._c import calls, glue, memory, scalars
from rpython._c.c_types import kinds
from rpython._c.c_types.members import positions
from rpython._c.c_types.owners import STATIC, Owner, fill
from rpython._c.intrinsics import call_c, is_string, misuse, raw_load
from rpython._prelude.intrinsics import allocate, generic, generic_on, is_kind, keep_alive, memo
from rpython.rlib.rarithmetic import intmask
from rpython.rlib.unroll import unrolling_iterable
from rpython.rtyper.lltypesystem import rffi
from rpython.translator.tool.cbuild import ExternalCompilationInfo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
_USES_ERRNO = 8
_INT, _ADDRESS = kinds.kind_of_class(ctypes.c_int), kinds.kind_of_class(ctypes.c_void_p)


class _Foreign(glue.CFunction):
    """Declared by its kinds alone. A structure that it returns goes where one more argument says,
    and if it has no name, its address comes first."""

    def __init__(self, signature, params):
        # type: (_Signature, tuple[Any, ...]) -> None
        self.kinds = params
        self.result_kind = result = signature.result
        self.returns_structure = isinstance(result, kinds.Structure)
        passed = [rffi.VOIDP] * (not signature.name) + [kind.passed for kind in params]
        glue.CFunction.__init__(
            self,
            signature.name,
            passed + [rffi.VOIDP] * self.returns_structure,
            scalars.Void if result is None or self.returns_structure else result.passed,
            signature.eci,
            errno_handling=rffi.RFFI_FULL_ERRNO if signature.uses_errno else 0,
            fixed_count=len(signature.params),
        )

    def expression(self, args, symbol, is_declared):
        # type: (list[str], str, bool) -> tuple[str, str]
        typedefs, names = [], []
        for at, kind in enumerate(self.kinds + (self.result_kind,)):
            if isinstance(kind, kinds.Structure):
                names.append("%s_%d" % (symbol, at))
                typedefs.append("typedef %s;\n" % kind.declaration(names[-1]))
            else:
                names.append(glue.plain_name(kind.passed) if kind else "void")
        result, first = names.pop(), int(not self.name)
        values = [
            "*(%s *)%s" % (name, arg) if isinstance(kind, kinds.Structure) else arg
            for kind, name, arg in zip(self.kinds, names, args[first:])
        ]
        # Every function may be variadic: that only tells it how many floats it is given.
        params = ", ".join(names + ["..."]) if names else "void"
        if self.name:
            callee = symbol + "_target"
            typedefs.append('%s %s(%s) __asm__("%s");\n' % (result, callee, params, self.name))
        else:
            callee = "((%s (*)(%s))%s)" % (result, params, args[0])
        call = "%s(%s)" % (callee, ", ".join(values))
        if self.returns_structure:
            call = "*(%s *)%s = %s" % (result, args[-1], call)
        return "".join(typedefs), call


def _library_of(function):
    # type: (Any) -> Any
    kept = function._objects or {}
    return next((it for it in kept.values() if isinstance(it, ctypes.CDLL)), None)


def _linking(library):
    # type: (Any) -> ExternalCompilationInfo
    path = library._name and str(library._name)
    if not path or "/" not in path:
        return ExternalCompilationInfo(link_extra=["-l:" + path] if path else [])
    path = os.path.abspath(path)
    return ExternalCompilationInfo(
        link_files=[path], link_extra=["-Xlinker", "-rpath=" + os.path.dirname(path)]
    )


class _Signature(object):
    """Of a function of a library, or else of a class of function pointers."""

    def __init__(self, argtypes, restype, flags, function=None):
        # type: (Any, Any, int, Any) -> None
        self.params = tuple(kinds.kind_of_class(cls) for cls in argtypes or ())
        self.result = restype and kinds.kind_of_class(restype)
        self.gives_pointers = any(isinstance(it, kinds.Pointer) for it in self.params) or (
            isinstance(self.result, kinds.Addressing) and not isinstance(self.result, kinds.String)
        )
        self.uses_errno = bool(flags & _USES_ERRNO)
        self.name = function.__name__ if function else ""
        self.eci = _linking(_library_of(function)) if function else None
        self._functions = {}  # type: dict[object, _Foreign]

    def _freeze_(self):
        # type: () -> bool
        return True

    @memo
    def declared(self, at):
        # type: (int) -> Any
        return self.params[at] if at < len(self.params) else None

    @memo
    def function_for(self, *params):
        # type: (*Any) -> _Foreign
        return self._functions.setdefault(params, _Foreign(self, params))

    @generic_on(0)
    def call(self, first, *args):
        # type: (tuple[Any, ...], *Any) -> Any
        if len(args) < len(self.params):
            return misuse("the C function `" + self.name + "` takes more arguments")
        params = ()  # type: Any
        words = ()  # type: Any
        for at in positions(len(args)):
            kind = _kind_for(args[at]) if self.declared(at) is None else self.declared(at)
            params += (kind,)
            words += (kind.argument(args[at]),)
        function = self.function_for(*params)
        if isinstance(self.result, kinds.Structure):
            value = _new(self.result)
            _call(function, first + words + (value._c_at_(),))
        else:
            value = _from_c(self.result, _call(function, first + words))
        for at in positions(len(args)):
            if is_kind(args[at], "instance") and args[at] is not None:
                keep_alive(args[at]._c_owner)
            elif is_string(args[at]) and not isinstance(params[at], kinds.Character):
                _release_copy(words[at], self.gives_pointers)
        return value


# The latest copies of strings that C may have pointed into, as `strtol` does, oldest first.
_LENT = []  # type: list[int]
_LENT_LIMIT = 256


def _release_copy(address, may_be_in_use):
    # type: (int, bool) -> None
    if not may_be_in_use:
        return memory.release(address)
    _LENT.append(address)
    if len(_LENT) > _LENT_LIMIT:
        memory.release(_LENT.pop(0))


@generic_on(0)
def _call(function, words):
    # type: (Any, tuple[Any, ...]) -> Any
    if function.errno_handling:
        return call_c(function, *words + (calls.errno_address(),))
    return call_c(function, *words)


@generic
def _kind_for(value):
    # type: (Any) -> Any
    """How an argument goes that has no declared type."""
    if is_kind(value, "bool", "int"):
        return _INT
    if is_kind(value, "float"):
        return misuse("a float needs `argtypes`, or to be passed as a `c_double`")
    return value._c_kind_ if is_kind(value, "instance") and hasattr(value, "_c_kind_") else _ADDRESS


@generic_on(0)
def _new(kind):
    # type: (Any) -> Any
    value = allocate(kind.cls)
    fill(value, kind.size)
    return value


@generic_on(0)
def _from_c(kind, word):
    # type: (Any, Any) -> Any
    """What the program sees of a result, or of a callback's argument."""
    if kind is None:
        return None
    if kind.is_fundamental:
        return kind.from_c(word)
    value = _new(kind)
    kind.passed.store(value._c_at_(), 0, kind.passed.convert(word))
    return value


def _signature_of_class(cls):
    # type: (Any) -> _Signature
    return _Signature(getattr(cls, "_argtypes_", ()), cls._restype_, cls._flags_)


class FunctionPointer(kinds.Addressing):
    """One that is read from memory is an instance that can be called. The others are constants."""

    def __init__(self, cls):
        # type: (Any) -> None
        kinds.Addressing.__init__(self, cls)

        class Function(object):
            def __init__(self):
                # type: () -> None
                self._c_owner = STATIC  # type: Owner
                self._c_address = None  # type: Any

            def _c_at_(self):
                # type: () -> int
                return scalars.word_of(self._c_address)

            def _c_target_(self):
                # type: () -> int
                return intmask(raw_load(self._c_at_(), 0, 64, True))

            def __bool__(self):
                # type: () -> bool
                return self._c_target_() != 0

            @generic
            def __call__(self, *args):
                # type: (*Any) -> Any
                return _class_signature(cls).call((self._c_target_(),), *args)

        self.cls = Function


_class_signatures = {}  # type: dict[type, _Signature]


@memo
def _class_signature(cls):
    # type: (Any) -> _Signature
    return _class_signatures.setdefault(cls, _signature_of_class(cls))


def _python_function_of(function):
    # type: (Any) -> Any
    """What a callback wraps, which it has no attribute for."""
    return next((it for it in gc.get_referents(function) if hasattr(it, "__code__")), None)


def caller_of(function):
    # type: (Any) -> Any
    """The RPython function that stands for a prebuilt function pointer."""
    if _library_of(function) is None:
        return _python_function_of(function)
    signature = _Signature(function.argtypes, function.restype, function._flags_, function)
    errcheck = function.errcheck

    @generic
    def call(*args):
        # type: (*Any) -> Any
        result = signature.call((), *args)
        return result if errcheck is None else errcheck(result, function, args)

    call.__name__ = signature.name
    return call


_addresses = {}  # type: dict[int, tuple[Any, Any]]


@memo
def address_of_function(function):
    # type: (Any) -> Any
    """A pointer through which C can call a prebuilt function pointer."""
    if not isinstance(function, kinds.CFuncPtr):
        raise TypeError("a function needs a `CFUNCTYPE` before C can call it")
    signature, callee = _Signature(function.argtypes, function.restype, 0), caller_of(function)
    params, result = unrolling_iterable(enumerate(signature.params)), signature.result
    if not all(isinstance(it, kinds.Simple) for it in signature.params + (result or _INT,)):
        raise TypeError("a callback takes and gives only numbers and pointers")

    def convert(*words):
        # type: (*Any) -> Any
        args = ()  # type: Any
        for at, kind in params:
            args += (_from_c(kind, kind.passed.to_word(words[at])),)
        value = callee(*args)
        return None if result is None else result.argument(value)

    convert.__name__ = callee.__name__
    passed = [kind.passed for kind in signature.params]
    pointer_type = rffi.CCallback(passed, result.passed if result else scalars.Void)
    if id(function) not in _addresses:
        _addresses[id(function)] = function, calls.llhelper(pointer_type, convert)
    return _addresses[id(function)][1]
