"""The members of the built-in exceptions.

Python 2 programs drop an exception's arguments, as the original does. Python 3 programs keep the
message that they make.
"""

from rpython._prelude.intrinsics import PY3, cast_int, class_name, generic, is_kind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@generic
def _keep_message(self, *arguments):
    # type: (Any, *Any) -> None
    if PY3 and len(arguments) == 1:
        self._message = str(arguments[0])
    elif PY3 and len(arguments) > 1:
        self._message = str(arguments)


@generic
def _keep_key(self, *arguments):
    # type: (Any, *Any) -> None
    if PY3 and len(arguments) == 1:
        self._message = repr(arguments[0])
    else:
        _keep_message(self, *arguments)


@generic
def _message(self):
    # type: (Any) -> str
    return self._message


@generic
def _call_that_makes(self):
    # type: (Any) -> str
    return class_name(self) + "(" + (repr(self._message) if self._message else "") + ")"


@generic
def _keep_errno(self, *arguments):
    # type: (Any, *Any) -> None
    if len(arguments) < 2 or not is_kind(arguments[0], "int"):
        _keep_message(self, *arguments)
        return
    self.errno = cast_int(arguments[0], 64, True)
    self.strerror = arguments[1]
    if len(arguments) > 2:
        self.filename = arguments[2]
    if PY3:
        self._message = "[Errno %d] %s" % (self.errno, self.strerror)
        if self.filename is not None:
            self._message += ": " + repr(self.filename)


@generic
def _keep_status(self, status=None):
    # type: (Any, Any) -> None
    if is_kind(status, "bool", "int", "uint"):
        self.code = cast_int(status, 64, True)
    elif status is not None:
        from rpython._prelude.codecs import to_system

        self.code = 1
        self._complaint = to_system(str(status) + "\n")


MEMBERS = {
    "BaseException": {"__init__": _keep_message},
    "OSError" if PY3 else "EnvironmentError": {
        "__init__": _keep_errno,
        "errno": 0,
        "strerror": None,
        "filename": None,
    },
    "SystemExit": {"__init__": _keep_status, "code": 0, "_complaint": None},
}  # type: dict[str, dict[str, object]]
if PY3:
    MEMBERS["BaseException"].update(_message="", __str__=_message, __repr__=_call_that_makes)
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
        fields["code"] = error.code
    return fields
