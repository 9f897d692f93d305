"""Control of the garbage collector."""

import gc

from rpython._prelude.intrinsics import generic, native, we_are_translated

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


def collect(generation=2):
    # type: (int) -> None
    """Frees what is unreachable and runs finalizers. Generation 0 is only the nursery."""
    if not we_are_translated():
        gc.collect()
    elif generation <= 0:
        native("gc_collect_young")
    else:
        native("gc_collect")


def enable():
    # type: () -> None
    if we_are_translated():
        native("gc_set_enabled", True)
    else:
        gc.enable()


def disable():
    # type: () -> None
    """Stops the automatic collection of old objects."""
    if we_are_translated():
        native("gc_set_enabled", False)
    else:
        gc.disable()


def isenabled():
    # type: () -> bool
    return native("gc_is_enabled") if we_are_translated() else gc.isenabled()


def set_max_heap_size(nbytes):
    # type: (int) -> None
    if we_are_translated():
        native("gc_set_max_heap_size", nbytes)


@generic
def add_memory_pressure(estimate, object=None):
    # type: (int, Any) -> None
    """Counts memory outside the heap towards the next collection."""
    if we_are_translated():
        native("gc_add_memory_pressure", estimate)


@generic
def can_move(reference):
    # type: (Any) -> bool
    return native("gc_can_move", reference) if we_are_translated() else True


@generic
def move_out_of_nursery(reference):
    # type: (Any) -> Any
    if we_are_translated() and can_move(reference):
        native("gc_collect_young")
    return reference


@generic
def pin(reference):
    # type: (Any) -> bool
    """Says that the object was not pinned, which callers must always be ready for."""
    return False


@generic
def unpin(reference):
    # type: (Any) -> None
    raise AssertionError("the object is not pinned")


@generic
def may_ignore_finalizer(instance):
    # type: (Any) -> None
    """Allows the collector to skip a finalizer. This one runs them all."""


def increase_root_stack_depth(new_depth):
    # type: (int) -> None
    """The stack of roots is always as deep as the native stack needs."""


def _promise(function):
    # type: (Callable[..., Any]) -> Callable[..., Any]
    """Promises what the original checks and relies on. This collector needs no such promise."""
    return function


no_collect = no_release_gil = must_be_light_finalizer = _promise
