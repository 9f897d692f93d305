"""A list of weak references that reuses the places of the dead."""

import weakref

from rpython.rlib.rweakref import dead_ref

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

INITIAL_SIZE = 4


class RWeakListMixin(object):
    _mixin_ = True

    def initialize(self):
        # type: () -> None
        self.handles = []  # type: list[Any]
        self.free_list = []  # type: list[int]

    def get_all_handles(self):
        # type: () -> list[Any]
        return self.handles

    def reserve_next_handle_index(self):
        # type: () -> int
        if not self.free_list:
            length = len(self.handles)
            self.free_list = [at for at in range(length) if self.handles[at]() is None]
            # With a third of the places free, the next search is as many additions away.
            if 3 * len(self.free_list) <= length:
                self.handles = self.handles + [dead_ref] * max(length, INITIAL_SIZE)
                self.free_list.extend(range(length, len(self.handles)))
        return self.free_list.pop()

    def add_handle(self, content):
        # type: (Any) -> int
        index = self.reserve_next_handle_index()
        self.store_handle(index, content)
        return index

    def store_handle(self, index, content):
        # type: (int, Any) -> None
        self.handles[index] = weakref.ref(content)

    def fetch_handle(self, index):
        # type: (int) -> Any
        return self.handles[index]() if 0 <= index < len(self.handles) else None
