"""Weak references, and maps that hold their keys or values weakly."""

import weakref

from rpython._prelude.intrinsics import generic_on, memo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ref = weakref.ref


def has_weakref_support():
    # type: () -> bool
    return True


class _Gone(object):
    pass


# A reference whose target has died. It can stand wherever a live one can.
dead_ref = ref(_Gone())
if dead_ref() is not None:
    import gc

    gc.collect()


class _Purging(object):
    """Drops dead entries whenever their number may have doubled."""

    _mixin_ = True
    _purge_at = 16

    def _make_room(self):
        # type: (Any) -> None
        if len(self._entries) >= self._purge_at:
            self._purge()
            self._purge_at = 2 * len(self._entries) + 16


class _WeakValues(_Purging):
    _mixin_ = True

    def __init__(self):
        # type: () -> None
        self._entries = {}  # type: dict[Any, Any]

    def get(self, key):
        # type: (Any) -> Any
        return self._entries[key]() if key in self._entries else None

    def set(self, key, value):
        # type: (Any, Any) -> None
        """None removes the key."""
        if value is not None:
            self._make_room()
            self._entries[key] = ref(value)
        elif key in self._entries:
            del self._entries[key]

    def _purge(self):
        # type: () -> None
        for key in [key for key, target in self._entries.items() if target() is None]:
            del self._entries[key]


def _weak_keys():
    # type: () -> type
    from rpython.rlib.objectmodel import compute_identity_hash, r_dict

    class Key(object):
        """It holds its object strongly only to look it up."""

        weak = dead_ref  # type: Any

        def __init__(self, strong):
            # type: (Any) -> None
            self.strong = strong

        def target(self):
            # type: () -> Any
            return self.weak() if self.strong is None else self.strong

    def is_same(left, right):
        # type: (Key, Key) -> bool
        return left is right or (left.target() is not None and left.target() is right.target())

    def hash_of(key):
        # type: (Key) -> int
        return compute_identity_hash(key.target())

    class WeakKeys(_Purging):
        def __init__(self):
            # type: () -> None
            self._entries = r_dict(is_same, hash_of)

        def get(self, key):
            # type: (Any) -> Any
            return self._entries.get(Key(key), None)

        def set(self, key, value):
            # type: (Any, Any) -> None
            """None removes the key."""
            stored = Key(key)
            if value is None:
                self._entries.pop(stored, None)
                return
            self._make_room()
            self._entries[stored] = value
            stored.weak, stored.strong = ref(key), None

        def length(self):
            # type: () -> int
            self._purge()
            return len(self._entries)

        def _purge(self):
            # type: () -> None
            living = r_dict(is_same, hash_of)
            for key, value in self._entries.items():
                if key.target() is not None:
                    living[key] = value
            self._entries = living

    return WeakKeys


_CLASSES = {}  # type: dict[tuple[bool, type, type], type]


@memo
def _class_for(has_weak_keys, key_class, value_class):
    # type: (bool, type, type) -> type
    """Each pair of types has a class of its own, so that they are not mixed."""
    kind = has_weak_keys, key_class, value_class
    if kind not in _CLASSES:
        _CLASSES[kind] = _weak_keys() if has_weak_keys else type("WeakValues", (_WeakValues,), {})
    return _CLASSES[kind]


@generic_on(0, 1)
def RWeakValueDictionary(key_class, value_class):
    # type: (type, type) -> Any
    """A map with `get` and `set`, which forgets a value that has died."""
    return _class_for(False, key_class, value_class)()


@generic_on(0, 1)
def RWeakKeyDictionary(key_class, value_class):
    # type: (type, type) -> Any
    """A map with `get`, `set` and `length`, which finds keys by identity and forgets the dead."""
    return _class_for(True, key_class, value_class)()
