"""What keeps memory alive."""

from __future__ import absolute_import

from rpython._c import memory
from rpython._prelude.intrinsics import allocate, generic, generic_on, inline, native
from rpython.rtyper.lltypesystem.llmemory import Address

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

class _Block(object):
    """It refers to nothing, so that no cycle and no chain can hold up its finalizer."""

    def __init__(self, address):
        # type: (int) -> None
        self.address = address

    def __del__(self):
        # type: () -> None
        memory.release(self.address)


class Owner(object):
    """Of a block, and of whatever the pointers in it were set to."""

    def __init__(self):
        # type: () -> None
        self.block = None  # type: _Block | None
        self.targets = None  # type: dict[int, Owner] | None

    def adopt(self, address, size):
        # type: (int, int) -> int
        self.block = _Block(address)
        native("gc_add_memory_pressure", size)
        return address

    def keep(self, place, target):
        # type: (int, Owner) -> None
        if self.targets is None:
            self.targets = {}
        self.targets[place] = target


# Of the memory that was made at import, and of C's own.
STATIC = Owner()


@inline
@generic
def fill(value, size):
    # type: (Any, int) -> None
    """Gives an instance zeroed memory of its own."""
    value._c_owner = owner = Owner()
    value._c_address = Address.convert(owner.adopt(memory.allocate(size, True), size))


@inline
@generic_on(0)
def view(cls, address, owner):
    # type: (Any, int, Owner) -> Any
    value = allocate(cls)
    value._c_owner = owner
    value._c_address = Address.convert(address)
    return value


class Reference(object):
    """What `byref` gives."""

    def __init__(self, address, owner):
        # type: (int, Owner) -> None
        self.address = address
        self._c_owner = owner

    def _c_target_(self):
        # type: () -> int
        return self.address
