"""A dict whose keys are compared by identity, for use at import time."""

from __future__ import absolute_import

import sys

if sys.version_info[0] >= 3:
    from collections.abc import MutableMapping
else:
    from collections import MutableMapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator


class identity_dict(MutableMapping):  # type: ignore[type-arg]
    def __init__(self):
        # type: () -> None
        self._entries = {}  # type: dict[int, tuple[Any, Any]]

    def __getitem__(self, key):
        # type: (Any) -> Any
        return self._entries[id(key)][1]

    def __setitem__(self, key, value):
        # type: (Any, Any) -> None
        self._entries[id(key)] = key, value

    def __delitem__(self, key):
        # type: (Any) -> None
        del self._entries[id(key)]

    def __iter__(self):
        # type: () -> Iterator[Any]
        return (key for key, _ in self._entries.values())

    def __len__(self):
        # type: () -> int
        return len(self._entries)
