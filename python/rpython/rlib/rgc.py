"""Control of the garbage collector."""

import gc
import sys

from rpython._prelude.intrinsics import (
    downcast,
    generic,
    generic_on,
    mark,
    memo,
    native,
    per_site,
    reject,
    we_are_translated,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable


collect = gc.collect
enable = gc.enable
# It stops only the automatic collection of old objects.
disable = gc.disable
isenabled = gc.isenabled


def collect_step():
    # type: () -> int
    """A whole collection, so the states that it gives are always `is_done`."""
    gc.collect()
    return 1 << 8


def old_state(states):
    # type: (int) -> int
    return states >> 8


def new_state(states):
    # type: (int) -> int
    return states & 0xFF


def is_done(states):
    # type: (int) -> bool
    return old_state(states) != 0 and new_state(states) == 0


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


@generic
def resizable_list_supporting_raw_ptr(characters):
    # type: (list[Any]) -> Any
    return characters


@generic
def nonmoving_raw_ptr_for_resizable_list(characters):
    # type: (list[Any]) -> Any
    reason = "a list has no raw address: use `buffer.RawByteBuffer`"
    if we_are_translated():
        reject(reason)
    raise NotImplementedError(reason)


def increase_root_stack_depth(new_depth):
    # type: (int) -> None
    """The stack of roots is always as deep as the native stack needs."""


def _promise(function):
    # type: (Callable[..., Any]) -> Callable[..., Any]
    """Promises what the original checks and relies on. This collector needs no such promise."""
    return function


no_collect = no_release_gil = must_be_light_finalizer = _promise


class FinalizerQueue(object):
    """A subclass has `Class` and `finalizer_trigger()`, which is called when an object has died."""

    Class = None  # type: Any

    def _freeze_(self):
        # type: () -> bool
        return True

    def finalizer_trigger(self):
        # type: () -> None
        raise NotImplementedError

    @generic_on(0)
    def register_finalizer(self, instance):
        # type: (Any) -> None
        guardian = _guardian_class(self)(instance)
        if we_are_translated():
            native("gc_guard", guardian)
        else:
            _guard_in_host(instance, guardian)

    @generic_on(0)
    def next_dead(self):
        # type: () -> Any
        """A registered object that has become unreachable, or None."""
        dead = _dead_of(self)
        return dead.popleft() if dead else None


@memo
def _dead_of(queue):
    # type: (FinalizerQueue) -> Any
    from collections import deque

    return vars(queue).setdefault("_dead", deque())


@memo
def _guardian_class(queue):
    # type: (FinalizerQueue) -> Any
    dead = _dead_of(queue)

    class Guardian(object):
        """The collector keeps it until its one field is all that refers to the ward."""

        def __init__(self, ward):
            # type: (Any) -> None
            self.ward = ward

        def __del__(self):
            # type: () -> None
            if self.ward is not None:
                dead.append(self.ward)
                queue.finalizer_trigger()

    return vars(queue).setdefault("_guardian", Guardian)


def _guard_in_host(instance, guardian):
    # type: (Any, Any) -> None
    """Python has no guardians, so the class gets a `__del__` that wakes them."""
    guardian.ward = None
    vars(instance).setdefault("_guardians", []).append(guardian)
    cls = type(instance)
    earlier = getattr(cls, "__del__", None)

    def wake(dying):
        # type: (Any) -> None
        guardians = vars(dying).pop("_guardians", [])
        while guardians:
            guardians.pop().ward = dying
        if earlier is not None:
            earlier(dying)

    if not hasattr(earlier, "wakes_guardians"):
        cls.__del__ = mark(wakes_guardians=True)(wake)


(
    TOTAL_MEMORY,
    TOTAL_ALLOCATED_MEMORY,
    TOTAL_MEMORY_PRESSURE,
    PEAK_MEMORY,
    PEAK_ALLOCATED_MEMORY,
    TOTAL_ARENA_MEMORY,
    TOTAL_RAWMALLOCED_MEMORY,
    PEAK_ARENA_MEMORY,
    PEAK_RAWMALLOCED_MEMORY,
    NURSERY_SIZE,
    TOTAL_GC_TIME,
) = range(11)


def get_stats(statistic):
    # type: (int) -> int
    """In bytes or milliseconds. It is 0 untranslated, and for what this collector lacks."""
    if not we_are_translated():
        return 0
    if statistic == TOTAL_GC_TIME:
        return native("gc_time") // 1000000
    if statistic == NURSERY_SIZE:
        return native("gc_nursery_size")
    if statistic in (TOTAL_MEMORY, TOTAL_ALLOCATED_MEMORY, TOTAL_ARENA_MEMORY):
        return native("gc_old_size", False) + native("gc_nursery_size")
    if statistic in (PEAK_MEMORY, PEAK_ALLOCATED_MEMORY, PEAK_ARENA_MEMORY):
        return native("gc_old_size", True) + native("gc_nursery_size")
    return 0


# Walking the heap. A "gcref" is a reference to an object of any type; untranslated, the object.

NULL_GCREF = None


@generic
def cast_instance_to_gcref(instance):
    # type: (Any) -> Any
    return native("gc_untyped", instance) if we_are_translated() else instance


@generic_on(0)
def try_cast_gcref_to_instance(cls, gcref):
    # type: (type, Any) -> Any
    """None unless it is an instance of the class."""
    if we_are_translated():
        return None if gcref is None else downcast(cls, gcref)
    return gcref if isinstance(gcref, cls) else None


@generic
def cast_gcref_to_int(gcref):
    # type: (Any) -> int
    return native("unique_id", gcref) if we_are_translated() else id(gcref)


@per_site
def _listed(count):
    # type: (int) -> list[Any]
    return [native("gc_next_listed") for _ in range(count)]


@per_site
def get_rpy_roots():
    # type: () -> list[Any]
    """What the stack refers to, and the prebuilt objects that have been given a reference."""
    if we_are_translated():
        return _listed(native("gc_list_roots"))
    return [sys.modules, sys._getframe()]


@per_site
def get_rpy_referents(gcref):
    # type: (Any) -> list[Any]
    if we_are_translated():
        return _listed(native("gc_list_referents", gcref))
    return gc.get_referents(gcref)


@generic
def get_rpy_memory_usage(gcref):
    # type: (Any) -> int
    return native("gc_size_of", gcref) if we_are_translated() else sys.getsizeof(gcref, 0)


@generic
def get_rpy_type_index(gcref):
    # type: (Any) -> int
    """-1, as with each of the original's collectors that does not number types."""
    return -1


def dump_rpy_heap(fd):
    # type: (int) -> bool
    """False: nothing is written, as with each of the original's collectors that cannot dump."""
    return False


def get_typeids_z():
    # type: () -> bytes
    """The names of the types in a dump, of which there are none."""
    return b""


_HIDDEN = {}  # type: dict[int, Any]


def hide_nonmovable_gcref(gcref):
    # type: (Any) -> Any
    """An address that stands for the object, which lives from then on."""
    from rpython.rtyper.lltypesystem import llmemory

    _HIDDEN[cast_gcref_to_int(gcref)] = gcref
    return llmemory.cast_int_to_adr(cast_gcref_to_int(gcref))


def reveal_gcref(address):
    # type: (Any) -> Any
    from rpython.rtyper.lltypesystem import llmemory

    return _HIDDEN.get(llmemory.cast_adr_to_int(address), None)


# The identities of the objects that a walk has flagged.
_FLAGGED = {}  # type: dict[int, None]


def has_gcflag_extra():
    # type: () -> bool
    return True


@generic
def get_gcflag_extra(gcref):
    # type: (Any) -> bool
    return cast_gcref_to_int(gcref) in _FLAGGED


@generic
def toggle_gcflag_extra(gcref):
    # type: (Any) -> None
    if get_gcflag_extra(gcref):
        del _FLAGGED[cast_gcref_to_int(gcref)]
    else:
        _FLAGGED[cast_gcref_to_int(gcref)] = None


def assert_no_more_gcflags():
    # type: () -> None
    assert not _FLAGGED


@generic
def clear_gcflag_extra(gcrefs):
    # type: (list[Any]) -> None
    """Of these and of all the flagged objects that they lead to."""
    pending = gcrefs[:]
    while pending:
        gcref = pending.pop()
        if get_gcflag_extra(gcref):
            toggle_gcflag_extra(gcref)
            pending.extend(get_rpy_referents(gcref))


@per_site
def do_get_objects(callback):
    # type: (Callable[[Any], Any]) -> list[Any]
    """What the callback gives for each reachable object, unless that is None."""
    seen = {}  # type: dict[int, None]
    reached = get_rpy_roots()
    found = []
    for gcref in reached:
        if cast_gcref_to_int(gcref) not in seen:
            seen[cast_gcref_to_int(gcref)] = None
            # The walk's own lists grow as it goes, and are no part of the program's heap.
            if gcref is not cast_instance_to_gcref(reached):
                reached.extend(get_rpy_referents(gcref))
    for gcref in reached:
        if cast_gcref_to_int(gcref) in seen:
            del seen[cast_gcref_to_int(gcref)]
            found.append(callback(gcref))
    return [each for each in found if each is not None]
