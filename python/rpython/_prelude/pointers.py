"""Raw pointers. What each operation means is up to the pointer's type."""

from rpython._c.intrinsics import address_in, pointer_type
from rpython._prelude.intrinsics import generic, generic_on, inline

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

def compile_c(functions, callbacks):
    # type: (tuple[Any, ...], tuple[Any, ...]) -> tuple[list[bytes], list[bytes]]
    """The object files and the linker's arguments for the program's C. It runs in the host."""
    from rpython._c import building

    return building.compile_program(functions, callbacks)


@inline
@generic_on(1)
def op_getattr(pointer, name):
    # type: (Any, str) -> Any
    return pointer_type(pointer).get_field(pointer, name)


@inline
@generic_on(1)
def op_setattr(pointer, name, value):
    # type: (Any, str, Any) -> None
    pointer_type(pointer).set_field(pointer, name, value)


@inline
@generic
def op_getitem(pointer, index):
    # type: (Any, int) -> Any
    return pointer_type(pointer).get_item(pointer, index)


@inline
@generic
def op_setitem(pointer, index, value):
    # type: (Any, int, Any) -> None
    pointer_type(pointer).set_item(pointer, index, value)


@inline
@generic
def op_len(pointer):
    # type: (Any) -> int
    return pointer_type(pointer).length(pointer)


@inline
@generic
def op_call(pointer, *args):
    # type: (Any, *Any) -> Any
    return pointer_type(pointer).TO.caller(pointer, *args)


@inline
@generic
def op_add(pointer, offset):
    # type: (Any, int) -> Any
    return pointer_type(pointer).add(pointer, offset)


@inline
@generic
def op_sub(pointer, other):
    # type: (Any, Any) -> Any
    return pointer_type(pointer).subtract(pointer, other)


@inline
@generic
def method___hash__(pointer):
    # type: (Any) -> int
    return address_in(pointer)


@generic
def method___repr__(pointer):
    # type: (Any) -> str
    return "<%s 0x%x>" % (pointer_type(pointer).spelling, address_in(pointer))


@inline
@generic
def op_bool(pointer):
    # type: (Any) -> bool
    return address_in(pointer) != 0


@inline
@generic
def op_eq(left, right):
    # type: (Any, Any) -> bool
    return address_in(left) == address_in(right)


@inline
@generic
def op_lt(left, right):
    # type: (Any, Any) -> bool
    return address_in(left) < address_in(right)


@inline
@generic
def op_le(left, right):
    # type: (Any, Any) -> bool
    return address_in(left) <= address_in(right)
