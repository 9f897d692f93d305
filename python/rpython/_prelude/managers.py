"""The context managers of `contextlib`: a generator, or what `suppress` or `closing` was given."""

from rpython._prelude import generators
from rpython._prelude.intrinsics import generic, is_kind, new_record, per_site

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


@per_site
def _new(generator):
    # type: (Any) -> Any
    manager = new_record("managers")
    manager._generator = generator
    return manager


def maker_for(function):
    # type: (Callable[..., Any]) -> Callable[..., Any]
    """What stands for a function that `contextmanager` has decorated."""
    return per_site(lambda *arguments, **keywords: _new(function(*arguments, **keywords)))


@generic
def _suppressing(classes):
    # type: (Any) -> Any
    try:
        yield
        generators.resume(None)
    except BaseException as error:
        if not isinstance(error, classes):
            raise


@generic
def _closing(thing):
    # type: (Any) -> Any
    try:
        yield thing
        generators.resume(None)
    finally:
        thing.close()


call_suppress = per_site(lambda *classes: _new(_suppressing(classes)))
call_closing = maker_for(_closing)


@generic
def method___enter__(manager):
    # type: (Any) -> Any
    for value in manager._generator:
        return value
    raise RuntimeError("generator didn't yield")


@generic
def method___exit__(manager, cls, error, traceback):
    # type: (Any, Any, Any, None) -> bool
    if is_kind(error, "none"):
        for _ in manager._generator:
            raise RuntimeError("generator didn't stop")
        return False
    try:
        generators.throw(manager._generator, error)
    except StopIteration as stop:
        return stop is not error
    raise RuntimeError("generator didn't stop after throw()")
