"""Values that are built once for each key, at import time or in a memo function."""

from rpython._prelude.intrinsics import memo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Cache(object):
    """A subclass has `_build(key)`, and may have `_ready(value)`."""

    def __init__(self):
        # type: () -> None
        self.content = {}  # type: dict[Any, Any]
        self._building = set()  # type: set[Any]

    def _freeze_(self):
        # type: () -> bool
        return True

    def _build(self, key):
        # type: (Any) -> Any
        raise NotImplementedError

    def _ready(self, value):
        # type: (Any) -> None
        pass

    @memo
    def getorbuild(self, key):
        # type: (Any) -> Any
        if key not in self.content:
            if key in self._building:
                raise RuntimeError("%r needs %r in order to build it" % (self, key))
            self._building.add(key)
            try:
                self.content[key] = self._build(key)
            finally:
                self._building.remove(key)
            self._ready(self.content[key])
        return self.content[key]
