"""The `print` statement and function. Standard output is buffered by the runtime."""

from rpython._prelude.characters import is_space, whole
from rpython._prelude.formatting import to_str
from rpython._prelude.intrinsics import PY3, generic, has_method, is_kind, keyword_only, native
from rpython._prelude.startup import OUTPUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


@generic
def _encoded(string):
    # type: (Any) -> bytes
    if is_kind(string, "char", "text"):
        from rpython._prelude.codecs import to_system

        return to_system(string)
    return whole(string)


def _write_out(data):
    # type: (bytes) -> None
    if native("stdout_write", whole(data)) < 0:
        OUTPUT.fail()


@generic
def write(descriptor, string):
    # type: (int, Any) -> None
    if descriptor == 1:
        _write_out(_encoded(string))
    elif native("stderr_write", _encoded(string)) < 0:
        OUTPUT.fail()


@generic
def item(value):
    # type: (Any) -> None
    if OUTPUT.owes_space:
        OUTPUT.owes_space = False
        _write_out(b" ")
    if is_kind(value, "char", "text") and value is not None:
        _write_item(_encoded(value))
    else:
        _write_item(_encoded(to_str(value)))


def _write_item(data):
    # type: (Any) -> None
    _write_out(data)
    OUTPUT.owes_space = len(data) == 0 or data[-1] == b" " or not is_space(data[-1])


def newline():
    # type: () -> None
    OUTPUT.owes_space = False
    _write_out(b"\n")


@keyword_only
@generic
def print_values(sep=None, end=None, file=None, flush=False, *values):
    # type: (Any, Any, Any, bool, *Any) -> None
    _write_all(file, " " if sep is None else sep, values, False)
    _write_to(file, "\n" if end is None else end)
    if flush and file is None:
        OUTPUT.flush()
    elif flush:
        file.flush()


@generic
def spread(values):
    # type: (Any) -> Any
    """The arguments that `*values` gives `print`, which may go with others of any type."""
    if is_kind(values, "tuple"):
        return values
    return (_Texts([to_str(value) for value in values]),)


class _Texts(object):
    _is_spread = True

    def __init__(self, texts):
        # type: (list[str]) -> None
        self.texts = texts


@generic
def _write_to(file, string):
    # type: (Any, Any) -> None
    if file is None:
        write(1, string)
    else:
        file.write(string)


@generic
def _write_all(file, separator, values, has_begun):
    # type: (Any, Any, Any, bool) -> None
    if len(values) == 0:
        return
    value = values[0]
    if has_method(value, "_is_spread"):
        for text in value.texts:
            _write_to(file, separator + text if has_begun else text)
            has_begun = True
    else:
        if has_begun:
            _write_to(file, separator)
        _write_to(file, value if not PY3 and is_kind(value, "char", "text") else to_str(value))
        has_begun = True
    _write_all(file, separator, values[1:], has_begun)
