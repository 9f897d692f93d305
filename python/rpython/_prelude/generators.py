"""What passes between a generator and the code that resumes it, other than what it yields.

It goes through one mailbox, whose fields take no space or time until a program uses them.
"""

from rpython._prelude.intrinsics import generic, inline, is_kind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Mailbox(object):
    def __init__(self):
        # type: () -> None
        self.sent = None  # type: Any
        self.thrown = None  # type: Any
        self.returned = None  # type: Any


_MAIL = _Mailbox()


@inline
def resume(_):
    # type: (None) -> Any
    """Follows each `yield`, and gives its value."""
    error, value = _MAIL.thrown, _MAIL.sent
    _MAIL.thrown = _MAIL.sent = None
    if error is not None:
        raise error
    return value


@inline
@generic
def resume_delegation(iterable):
    # type: (Any) -> None
    """Follows each item of a `yield from`. A generator takes the mail itself."""
    if not is_kind(iterable, "generator"):
        resume(None)


@inline
@generic
def finish(result):
    # type: (Any) -> None
    _MAIL.returned = result


@inline
def take_result(_):
    # type: (None) -> Any
    result, _MAIL.returned = _MAIL.returned, None
    return result


@generic
def send(generator, value):
    # type: (Any, Any) -> Any
    _MAIL.sent = value
    try:
        return next(generator)
    finally:
        _MAIL.sent = None


@generic
def throw(generator, error):
    # type: (Any, Any) -> Any
    _MAIL.thrown = error() if is_kind(error, "class") else error
    for value in generator:
        resume(None)
        return value
    resume(None)
    raise StopIteration


@generic
def close(generator):
    # type: (Any) -> None
    try:
        throw(generator, GeneratorExit)
    except (GeneratorExit, StopIteration):
        return
    raise RuntimeError("generator ignored GeneratorExit")
