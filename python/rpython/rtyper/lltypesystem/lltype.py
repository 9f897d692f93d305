"""C's types, and raw memory that holds them. A built program checks no pointer and no index."""

from __future__ import absolute_import

from rpython._c import memory, statics
from rpython._c.containers import (
    Array,
    ContainerType,
    FixedSizeArray,
    ForwardReference,
    FuncType,
    OpaqueType,
    Ptr,
    Struct,
)
from rpython._c.intrinsics import (
    Pointer,
    address_in,
    is_pointer,
    is_string,
    make_pointer,
    misuse,
    pointer_type,
    raw_store,
)
from rpython._c.scalars import (
    INTEGERS,
    Bool,
    Char,
    Float,
    LongFloat,
    LowLevelType,
    Number,
    Primitive,
    Signed,
    SingleFloat,
    UniChar,
    Unsigned,
    Void,
    word_of,
)
from rpython._prelude.intrinsics import (
    check,
    generic,
    generic_on,
    inline,
    memo,
    native,
    we_are_translated,
)
from rpython.rlib.rarithmetic import intmask, r_singlefloat
from rpython.rlib.unroll import unrolling_iterable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
SignedLongLong, UnsignedLongLong = Signed, Unsigned
_ptr = Pointer

_SIZED = unrolling_iterable(INTEGERS[key] for key in sorted(INTEGERS))
_MOST_ITEMS = 1 << 40


def build_number(name, integer_class):
    # type: (str | None, Any) -> Number
    return INTEGERS[getattr(integer_class, "BITS", 64) // 8, getattr(integer_class, "SIGNED", True)]


@generic
def typeOf(value):
    # type: (Any) -> Any
    if is_pointer(value):
        return pointer_type(value)
    if isinstance(value, bool):
        return Bool
    if isinstance(value, float):
        return Float
    if isinstance(value, r_singlefloat):
        return SingleFloat
    if is_string(value):
        return Char if isinstance(value, str) or isinstance(value, bytes) else UniChar
    for number in _SIZED:
        if isinstance(value, number.integer_class):
            return number
    if value is None:
        return Void
    if not we_are_translated() and isinstance(value, (int, type(1 << 64))):
        return Signed
    return misuse("this value has no low-level type")


@inline
@generic_on(0, 2)
def malloc(
    T,
    n=None,
    flavor="gc",
    immortal=False,
    zero=False,
    track_allocation=True,
    add_memory_pressure=False,
    nonmovable=False,
):
    # type: (Any, int | None, str, bool, bool, bool, bool, bool) -> Any
    """`n` is the length of an array, or of the one that a struct ends in."""
    if flavor != "raw" and not (immortal and not we_are_translated()):
        return misuse("`lltype.malloc` needs flavor='raw': use a class for what the collector owns")
    size = T.size
    if T.tail is not None:
        if n is None:
            return misuse("`lltype.malloc` needs a length for a " + T.spelling)
        if we_are_translated():
            check(0 <= intmask(n) < _MOST_ITEMS, "memory")
        size += intmask(n) * T.tail.OF.size
    address = memory.allocate(size, zero)
    if T.tail is not None and T.tail.has_header:
        raw_store(address, T.tail_offset, 64, n)
    if not we_are_translated():
        statics.set_layout(address, T)
    elif add_memory_pressure:
        native("gc_add_memory_pressure", size)
    return make_pointer(T.pointer, address)


@inline
@generic
def free(pointer, flavor, track_allocation=True):
    # type: (Any, str, bool) -> None
    memory.release(word_of(pointer))


@memo
def nullptr(T):
    # type: (Any) -> Any
    return make_pointer(T.pointer, 0)


@generic
def render_immortal(pointer, track_allocation=True):
    # type: (Any, bool) -> None
    """Nothing looks for leaks, so there is nothing to exempt it from."""


_scopes = {}  # type: dict[object, Any]


@memo
def _scope_class(of_pointer):
    # type: (Ptr) -> Any
    class Scope(object):
        def __init__(self, pointer):
            # type: (Any) -> None
            self.buf = pointer

        def __enter__(self):
            # type: () -> Any
            return self.buf

        def __exit__(self, *error):
            # type: (*Any) -> None
            free(self.buf, flavor="raw")

    return _scopes.setdefault(of_pointer, Scope)


@inline
@generic
def freed_after(pointer):
    # type: (Any) -> Any
    """For a `with`, which gives the pointer and frees it at the end."""
    scope = _scopes.get(pointer_type(pointer)) if not we_are_translated() else None
    return (scope or _scope_class(pointer_type(pointer)))(pointer)


@inline
@generic_on(0)
def scoped_alloc(T, n=None, zero=False):
    # type: (Any, int | None, bool) -> Any
    return freed_after(malloc(T, n, flavor="raw", zero=zero))


@inline
@generic_on(0)
def cast_primitive(T, value):
    # type: (Any, Any) -> Any
    return T.convert(value)


cast_pointer = cast_opaque_ptr = cast_int_to_ptr = cast_primitive


@inline
@generic
def cast_ptr_to_int(pointer):
    # type: (Any) -> int
    return address_in(pointer)


@memo
def _items_of(item):
    # type: (Any) -> Ptr
    return Array(item, hints={"nolength": True}).pointer


@inline
@generic
def direct_arrayitems(array):
    # type: (Any) -> Any
    T = pointer_type(array).TO
    return make_pointer(_items_of(T.OF), intmask(address_in(array) + T.start))


@inline
@generic_on(1)
def direct_fieldptr(struct, name):
    # type: (Any, str) -> Any
    field = pointer_type(struct).field(name)
    return make_pointer(_items_of(field.type), intmask(address_in(struct) + field.offset))


@inline
@generic
def direct_ptradd(pointer, count):
    # type: (Any, int) -> Any
    T = pointer_type(pointer)
    return make_pointer(T, intmask(address_in(pointer) + intmask(count) * T.TO.OF.size))
