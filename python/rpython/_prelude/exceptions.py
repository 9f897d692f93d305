"""The members of the built-in exceptions.

Python 2 programs drop an exception's arguments, as the original does. Python 3 programs keep the
message that they make, and each argument as text if anything asks for `args` or `repr`.
"""

import errno

from rpython._prelude.intrinsics import PY3, allocate, cast_int, class_name, generic, is_kind, memo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Demand(object):
    """Whether any code asks for something. The type of `_mark` knows, before that code runs."""

    def __init__(self):
        # type: () -> None
        self._mark = None  # type: Any

    @generic
    def make(self):
        # type: () -> None
        self._mark = self

    @generic
    def exists(self):
        # type: () -> bool
        return not is_kind(self._mark, "none")


def _new_demand():
    # type: () -> _Demand
    return type("demand", (_Demand,), {})()


_FOR_ARGUMENTS = _new_demand()
_FOR_CODE = _new_demand()
_FOR_VALUE = _new_demand()


class Argument(object):
    """An item of `args`. Those of all exceptions have this one type."""

    def __init__(self, text, shown):
        # type: (str, str) -> None
        self._text = text
        self._shown = shown

    def _keelback_plain_(self):
        # type: () -> str
        if self._shown == self._text:
            raise TypeError("only a string in `args` can be used as itself")
        return self._text

    @generic
    def __eq__(self, other):
        # type: (Any) -> bool
        return self._shown == repr(other)

    @generic
    def __format__(self, spec):
        # type: (str) -> str
        return format(self._keelback_plain_(), spec) if spec else self._text

    def __int__(self):
        # type: () -> int
        return int(self._text)

    def __str__(self):
        # type: () -> str
        return self._text

    def __repr__(self):
        # type: () -> str
        return self._shown


@generic
def _as_arguments(values):
    # type: (Any) -> list[Argument]
    if len(values) == 0:
        return []
    return [Argument(str(values[0]), repr(values[0]))] + _as_arguments(values[1:])


@generic
def _arguments(self):
    # type: (Any) -> tuple[Argument, ...]
    _FOR_ARGUMENTS.make()
    if self._kept is not None:
        return tuple(self._kept)
    return tuple(_as_arguments((self._message,)) if self._message else [])


@generic
def _keep_message(self, *arguments):
    # type: (Any, *Any) -> None
    if PY3 and _FOR_ARGUMENTS.exists():
        self._kept = _as_arguments(arguments)
    if PY3 and len(arguments) == 1:
        self._message = str(arguments[0])
    elif PY3 and len(arguments) > 1:
        self._message = str(arguments)


@generic
def _keep_key(self, *arguments):
    # type: (Any, *Any) -> None
    _keep_message(self, *arguments)
    if len(arguments) == 1:
        self._message = repr(arguments[0])


@generic
def missing_key(key):
    # type: (Any) -> Any
    from rpython._prelude.formatting import mention

    error = KeyError()  # type: Any
    error._message = mention(key)
    if _FOR_ARGUMENTS.exists():
        text = key if is_kind(key, "char", "text") and key is not None else error._message
        error._kept = [Argument(text, error._message)]
    return error


@generic
def caused(error, cause):
    # type: (Any, Any) -> Any
    """What `raise error from cause` raises."""
    made = error() if is_kind(error, "class") else error
    made.__cause__ = cause() if is_kind(cause, "class") else cause
    made.__suppress_context__ = True
    return made


@generic
def refuse(cls, message):
    # type: (Any, str) -> None
    """Stands for what is an error at build time, unless the program has a handler for it."""
    raise cls(message)


@memo
def expected_error(code, subject, name):
    # type: (str, Any, str) -> tuple[type, str]
    """What Python raises when an abstract class is called, or a frozen instance is changed."""
    try:
        if code == "abstract":
            object.__new__(subject)
        else:
            is_tuple = issubclass(subject, tuple)
            setattr((tuple if is_tuple else object).__new__(subject), name, None)
    except Exception as error:
        return type(error), str(error)
    return AttributeError, name


def class_members(cls, members):
    # type: (Any, dict[str, Any]) -> dict[str, object]
    """For a class whose `__init__` does not call that of its base, and so keeps all its arguments.

    They are turned into text only if the program asks such an exception for any.
    """
    inits = [members.get("__init__")] + [vars(it).get("__init__") for it in cls.__mro__[1:]]
    names = [getattr(getattr(it, "__code__", None), "co_names", None) for it in inits if it]
    if inits[0] is None or all(it is None or "__init__" in it for it in names[1:] + names[:1]):
        if inits[0] is None or names[0] is not None:
            return {}
    initialise, demand = inits[0], _new_demand()

    @generic
    def keep_and_initialise(self, *arguments, **keywords):
        # type: (Any, *Any, **Any) -> None
        if demand.exists() and not self._message:
            _keep_message(self, *arguments)
        initialise(self, *arguments, **keywords)

    def demanding(function):
        # type: (Any) -> Any
        return generic(lambda self: demand.make() or function(self))

    keep_and_initialise.__name__ = "__init__"
    added = {"__init__": keep_and_initialise, "args": property(demanding(_arguments))}
    for name, function in [("__str__", _message), ("__repr__", _call_that_makes)]:
        if not hasattr(getattr(cls, name), "__code__"):
            added[name] = demanding(function)
    return added


@generic
def _message(self):
    # type: (Any) -> str
    return self._message


@generic
def _call_that_makes(self):
    # type: (Any) -> str
    return class_name(self) + "(" + ", ".join([repr(it) for it in _arguments(self)]) + ")"


@generic
def _keep_errno(self, *arguments):
    # type: (Any, *Any) -> None
    if len(arguments) < 2 or not is_kind(arguments[0], "int"):
        _keep_message(self, *arguments)
        return
    _keep_message(self, *arguments[:2])
    self.errno = cast_int(arguments[0], 64, True)
    self.strerror = arguments[1]
    if len(arguments) > 2:
        self.filename = arguments[2]
    if PY3:
        self._message = "[Errno %d] %s" % (self.errno, self.strerror)
        if self.filename is not None:
            self._message += ": " + repr(self.filename)


_CLASS_OF_ERRNO = [(code, type(OSError(code, ""))) for code in sorted(errno.errorcode)]
_OS_ERROR_SUBCLASSES = [(code, cls) for code, cls in _CLASS_OF_ERRNO if cls is not OSError]


@generic
def os_error(number, *details):
    # type: (int, *Any) -> OSError
    """What `OSError(number, ...)` makes in Python 3."""
    chosen = OSError
    for code, subclass in _OS_ERROR_SUBCLASSES:
        if code == number:
            chosen = subclass
    error = allocate(chosen)
    _keep_errno(error, number, *details)
    return error


@generic
def _keep_codec_error(self, encoding, *details):
    # type: (Any, str, *Any) -> None
    if len(details) == 0:
        return _keep_message(self, encoding)
    subject, start, end, reason = details
    _keep_message(self, encoding, *details)
    self.encoding, self.object, self.reason = encoding, subject, reason
    self.start, self.end = start, end
    is_text = is_kind(subject, "char", "text")
    verb, unit = ("encode", "character") if is_text else ("decode", "byte")
    if end != start + 1:
        culprit = "%ss in position %d-%d" % (unit, start, end - 1)
    elif is_text:
        code = ord(subject[start])
        escape = "\\x%02x" % code if code < 256 else ascii(subject[start])[1:-1]
        culprit = "character '%s' in position %d" % (escape, start)
    else:
        culprit = "byte 0x%02x in position %d" % (subject[start], start)
    self._message = "'%s' codec can't %s %s: %s" % (encoding, verb, culprit, reason)


@generic
def _code(self):
    # type: (Any) -> Any
    _FOR_CODE.make()
    return self._code if PY3 else self._status


@generic
def _keep_status(self, status=None):
    # type: (Any, Any) -> None
    if PY3 and _FOR_CODE.exists():
        self._code = status
    if status is not None:
        _keep_message(self, status)
    if is_kind(status, "bool", "int", "uint"):
        self._status = cast_int(status, 64, True)
    elif status is not None:
        from rpython._prelude.codecs import to_system

        self._status = 1
        self._complaint = to_system(str(status) + "\n")


@generic
def _value(self):
    # type: (Any) -> Any
    _FOR_VALUE.make()
    return self._result


@generic
def _keep_value(self, *arguments):
    # type: (Any, *Any) -> None
    _keep_message(self, *arguments)
    if len(arguments) > 0 and _FOR_VALUE.exists():
        self._result = arguments[0]


MEMBERS = {
    "BaseException": {"__init__": _keep_message},
    "OSError" if PY3 else "EnvironmentError": {
        "__init__": _keep_errno,
        "errno": 0,
        "strerror": None,
        "filename": None,
    },
    "SystemExit": {
        "__init__": _keep_status,
        "code": property(_code),
        "_code": None,
        "_status": 0,
        "_complaint": None,
    },
}  # type: dict[str, dict[str, object]]
if PY3:
    MEMBERS["BaseException"].update(_message="", __str__=_message, __repr__=_call_that_makes)
    MEMBERS["BaseException"].update(_kept=None, args=property(_arguments))
    MEMBERS["BaseException"].update(__cause__=None, __suppress_context__=False)
    MEMBERS["UnicodeEncodeError"] = MEMBERS["UnicodeDecodeError"] = {"__init__": _keep_codec_error}
    MEMBERS["StopIteration"] = dict(__init__=_keep_value, value=property(_value), _result=None)
    MEMBERS["KeyError"] = {"__init__": _keep_key}


def prebuilt(error):
    # type: (BaseException) -> dict[str, object]
    """The fields that the `__init__` here would have given an exception made at import time."""
    fields = {}  # type: dict[str, object]
    if PY3 and error.args:
        builtin = next(cls for cls in type(error).__mro__ if cls.__module__ == "builtins")
        fields["_message"] = builtin.__str__(error)  # type: ignore[call-arg]
    if isinstance(error, EnvironmentError) and isinstance(error.errno, int):
        fields.update(errno=error.errno, strerror=error.strerror, filename=error.filename)
    if isinstance(error, SystemExit) and isinstance(error.code, int):
        fields["_code"] = fields["_status"] = error.code
    return fields
