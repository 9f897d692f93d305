"""Raw memory and callbacks that are made before the program is built.

The executable maps them at a fixed address as it starts, so a pointer to one is a plain integer
to the compiler, wherever it is stored. A callback's address is that of a jump to it.
"""

from __future__ import absolute_import

from rpython._c.intrinsics import raw_load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any
# Far from where Linux puts executables, heaps and libraries.
JUMPS = 1 << 44
JUMP_SIZE = 16
DATA = JUMPS + (1 << 20)

_ALIGNMENT = 16
_PROCESS_ADDRESSES = (1 << 16, 1 << 47)
FOREIGN = (
    "a pointer that C gave while the target was imported means nothing in the built program: "
    "get it at run time"
)


class Block(object):
    def __init__(self, start, size):
        # type: (int, int) -> None
        self.start = start
        self.size = size
        # Its type, where it may hold pointers.
        self.layout = None  # type: Any
        self.final_address = 0

    def pointers(self):
        # type: () -> list[tuple[int, int]]
        """The offset and the value of each."""
        offsets = self.layout.pointer_offsets(self.size) if self.layout else []
        return [(at, raw_load(self.start, at, 64, True)) for at in offsets]


_blocks = {}  # type: dict[int, Block]
_starts = []  # type: list[int]
# By the address that each has in the host.
callbacks = {}  # type: dict[int, Any]

# What has a final address, in that order.
placed_blocks = []  # type: list[Block]
placed_callbacks = []  # type: list[Any]


def add_block(start, size):
    # type: (int, int) -> None
    _blocks[start] = Block(start, size)
    del _starts[:]


def set_layout(start, layout):
    # type: (int, Any) -> None
    _blocks[start].layout = layout


def remove_block(start):
    # type: (int) -> None
    _blocks.pop(start, None)
    del _starts[:]


def block_at(address):
    # type: (int) -> Block | None
    import bisect

    if not _starts:
        _starts.extend(sorted(_blocks))
    index = bisect.bisect_right(_starts, address)
    block = _blocks[_starts[index - 1]] if index else None
    return block if block and address <= block.start + block.size else None


def final_address(address):
    # type: (int) -> int | None
    """None for memory that is not the program's own."""
    if address in callbacks:
        if callbacks[address] not in placed_callbacks:
            placed_callbacks.append(callbacks[address])
        return JUMPS + JUMP_SIZE * placed_callbacks.index(callbacks[address])
    block = block_at(address)
    if block is None:
        return None if _PROCESS_ADDRESSES[0] <= address < _PROCESS_ADDRESSES[1] else address
    if not block.final_address:
        block.final_address = end_of_data()
        placed_blocks.append(block)
    return block.final_address + address - block.start


def end_of_data():
    # type: () -> int
    if not placed_blocks:
        return DATA
    last = placed_blocks[-1]
    return last.final_address + (last.size // _ALIGNMENT + 1) * _ALIGNMENT


def _adapters_reached(address):
    # type: (int) -> tuple[Any, ...]
    adapters, pending, seen = [], [address] if callbacks else [], set()
    while pending:
        address = pending.pop()
        block = block_at(address)
        if address in callbacks:
            adapters.append(callbacks[address].adapter)
        elif block and block not in seen:
            seen.add(block)
            pending.extend(value for _, value in block.pointers())
    return tuple(adapters)


def describe(pointer_type, address):
    # type: (Any, int) -> dict[str, object]
    """A prebuilt pointer, as the compiler's `c.rs` files read it."""
    final = final_address(address)
    return {
        "_type": pointer_type.canonical,
        "_address": int(final or 0),
        "_is_static": final != address,
        "_callbacks": _adapters_reached(address),
        "_problem": FOREIGN if final is None else None,
    }
