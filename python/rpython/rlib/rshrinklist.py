"""A list that drops the items which are no longer wanted, now and then as it grows."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FIRST_PURGE = 16


class AbstractShrinkList(object):
    """A subclass has `must_keep(item)`."""

    _mixin_ = True

    def __init__(self):
        # type: () -> None
        self._list = []  # type: list[Any]
        self._purge_at = _FIRST_PURGE

    def must_keep(self, item):
        # type: (Any) -> bool
        raise NotImplementedError

    def append(self, item):
        # type: (Any) -> None
        if len(self._list) >= self._purge_at:
            self._list = [kept for kept in self._list if self.must_keep(kept)]
            self._purge_at = _FIRST_PURGE + 2 * len(self._list)
        self._list.append(item)

    def items(self):
        # type: () -> list[Any]
        return self._list
