"""Dicts with their own equality and hash, as they are before translation."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator


class _Key(object):
    __slots__ = ("owner", "key", "hashed")

    def __init__(self, owner, key):
        # type: (r_dict, Any) -> None
        self.owner = owner
        self.key = key
        self.hashed = hash(owner.key_hash(key))

    def __hash__(self):
        # type: () -> int
        return self.hashed

    def __eq__(self, other):
        # type: (Any) -> bool
        return bool(self.owner.key_eq(self.key, other.key))


class r_dict(object):
    """A dict that finds its keys by `key_eq(a, b)` and `key_hash(key)`."""

    __hash__ = None  # type: Any

    def __init__(self, key_eq, key_hash, force_non_null=False, simple_hash_eq=False):
        # type: (Callable[[Any, Any], Any], Callable[[Any], int], bool, bool) -> None
        from collections import OrderedDict

        self.key_eq = key_eq
        self.key_hash = key_hash
        self._entries = OrderedDict()  # type: dict[_Key, Any]

    def _keelback_record_(self):
        # type: () -> tuple[str, dict[str, object]]
        from rpython._prelude.dicts import prebuilt

        return "dicts", prebuilt(self.items(), None, self.key_eq, self.key_hash)

    def __len__(self):
        # type: () -> int
        return len(self._entries)

    def __contains__(self, key):
        # type: (Any) -> bool
        return _Key(self, key) in self._entries

    def __getitem__(self, key):
        # type: (Any) -> Any
        return self._entries[_Key(self, key)]

    def __setitem__(self, key, value):
        # type: (Any, Any) -> None
        self._entries[_Key(self, key)] = value

    def __delitem__(self, key):
        # type: (Any) -> None
        del self._entries[_Key(self, key)]

    def __iter__(self):
        # type: () -> Iterator[Any]
        return (wrapped.key for wrapped in self._entries)

    def __repr__(self):
        # type: () -> str
        return "r_dict(%r)" % self.items()

    def get(self, key, default=None):
        # type: (Any, Any) -> Any
        return self._entries.get(_Key(self, key), default)

    def setdefault(self, key, default=None):
        # type: (Any, Any) -> Any
        return self._entries.setdefault(_Key(self, key), default)

    def pop(self, key, *default):
        # type: (Any, *Any) -> Any
        return self._entries.pop(_Key(self, key), *default)

    def popitem(self):
        # type: () -> tuple[Any, Any]
        wrapped, value = self._entries.popitem()
        return wrapped.key, value

    def clear(self):
        # type: () -> None
        self._entries.clear()

    def update(self, other):
        # type: (Any) -> None
        for key, value in other.items():
            self[key] = value

    def copy(self):
        # type: () -> r_dict
        copy = type(self)(self.key_eq, self.key_hash)
        copy.update(self)
        return copy

    iterkeys = __iter__

    def itervalues(self):
        # type: () -> Iterator[Any]
        return iter(self._entries.values())

    def iteritems(self):
        # type: () -> Iterator[tuple[Any, Any]]
        return ((wrapped.key, value) for wrapped, value in self._entries.items())

    def keys(self):
        # type: () -> list[Any]
        return list(self)

    def values(self):
        # type: () -> list[Any]
        return list(self.itervalues())

    def items(self):
        # type: () -> list[tuple[Any, Any]]
        return list(self.iteritems())


class r_ordereddict(r_dict):
    """The same, since every dict keeps its order."""
