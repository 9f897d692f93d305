"""Storage strategies.

A collection has a strategy and erased storage. A strategy is a class with `StrategyMetaclass` that
takes one of the mixins below through `import_from_mixin`, and has `strategy_factory()`. When it
cannot hold a value, the collection switches to the first of its generalisations that can.
"""

import weakref

from rpython._prelude.intrinsics import mark
from rpython.rlib.rstrategies._factory import (
    StrategyFactory,
    StrategyMetaclass,
    make_accessors,
    strategy,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_unroll_safe = mark(_jit_unroll_safe_=True)


class AbstractStrategy(object):
    """What every strategy can do to the collection `owner`."""

    if TYPE_CHECKING:

        def __getattr__(self, name):
            # type: (str) -> Any
            """The class that takes the mixin has the rest."""

    def size(self, owner):
        # type: (Any) -> int
        raise NotImplementedError

    def fetch(self, owner, index):
        # type: (Any, int) -> Any
        raise NotImplementedError

    def store(self, owner, index, value):
        # type: (Any, int, Any) -> None
        raise NotImplementedError

    def insert(self, owner, index, values):
        # type: (Any, int, list[Any]) -> None
        raise NotImplementedError

    def delete(self, owner, start, end):
        # type: (Any, int, int) -> None
        raise NotImplementedError

    def _initialize_storage(self, owner, size):
        # type: (Any, int) -> None
        raise NotImplementedError

    def _check_can_handle(self, value):
        # type: (Any) -> bool
        raise NotImplementedError

    def strategy_switched(self, owner):
        # type: (Any) -> None
        """Called once the collection has taken this strategy."""

    def slice(self, owner, start, end):
        # type: (Any, int, int) -> list[Any]
        return [self.fetch(owner, index) for index in range(start, end)]

    def fetch_all(self, owner):
        # type: (Any) -> list[Any]
        return self.slice(owner, 0, self.size(owner))

    def store_all(self, owner, values):
        # type: (Any, list[Any]) -> None
        # Any store may switch the strategy.
        for index in range(len(values)):
            self.strategy_factory().get_strategy(owner).store(owner, index, values[index])

    def append(self, owner, values):
        # type: (Any, list[Any]) -> None
        self.insert(owner, self.size(owner), values)

    def pop(self, owner, index):
        # type: (Any, int) -> Any
        value = self.fetch(owner, index)
        self.delete(owner, index, index + 1)
        return value

    def _convert_storage_from(self, owner, old):
        # type: (Any, Any) -> None
        values = old.fetch_all(owner)
        self._initialize_storage(owner, len(values))
        self.store_all(owner, values)

    def _generalize_for_value(self, owner, value):
        # type: (Any, Any) -> Any
        return self.strategy_factory().switch_strategy(
            owner, self.generalized_strategy_for(value), value
        )

    def _cannot_handle_store(self, owner, index, value):
        # type: (Any, int, Any) -> None
        self._generalize_for_value(owner, value).store(owner, index, value)

    def _cannot_handle_insert(self, owner, index, values):
        # type: (Any, int, list[Any]) -> None
        self._generalize_for_value(owner, values[0]).insert(owner, index, values)

    @_unroll_safe
    def _count_held(self, values):
        # type: (list[Any]) -> int
        """How many it can hold before the first that it cannot."""
        count = 0
        while count < len(values) and self._check_can_handle(values[count]):
            count += 1
        return count


class EmptyStrategy(AbstractStrategy):
    def _initialize_storage(self, owner, size):
        # type: (Any, int) -> None
        assert size == 0
        self.set_storage(owner, None)

    def _convert_storage_from(self, owner, old):
        # type: (Any, Any) -> None
        self._initialize_storage(owner, 0)

    def _check_can_handle(self, value):
        # type: (Any) -> bool
        return False

    def size(self, owner):
        # type: (Any) -> int
        return 0

    def fetch(self, owner, index):
        # type: (Any, int) -> Any
        raise IndexError

    def store(self, owner, index, value):
        # type: (Any, int, Any) -> None
        self._cannot_handle_store(owner, index, value)

    def insert(self, owner, index, values):
        # type: (Any, int, list[Any]) -> None
        if values:
            self._cannot_handle_insert(owner, index, values)

    def delete(self, owner, start, end):
        # type: (Any, int, int) -> None
        self.check_index_range(owner, start, end)


class SingleValueStrategyStorage(object):
    def __init__(self, size=0):
        # type: (int) -> None
        self.size = size


class SingleValueStrategy(AbstractStrategy):
    """Every element is `self.value()`, so only their number is stored."""

    def _initialize_storage(self, owner, size):
        # type: (Any, int) -> None
        self.set_storage(owner, SingleValueStrategyStorage(size))

    def _convert_storage_from(self, owner, old):
        # type: (Any, Any) -> None
        self._initialize_storage(owner, old.size(owner))

    def _check_can_handle(self, value):
        # type: (Any) -> bool
        return value is self.value()

    def size(self, owner):
        # type: (Any) -> int
        return self.get_storage(owner).size

    def fetch(self, owner, index):
        # type: (Any, int) -> Any
        self.check_index_fetch(owner, index)
        return self.value()

    def store(self, owner, index, value):
        # type: (Any, int, Any) -> None
        self.check_index_store(owner, index)
        if not self._check_can_handle(value):
            self._cannot_handle_store(owner, index, value)

    def insert(self, owner, index, values):
        # type: (Any, int, list[Any]) -> None
        held = self._count_held(values)
        self.get_storage(owner).size += held
        if held < len(values):
            self._cannot_handle_insert(owner, index + held, values[held:])

    def delete(self, owner, start, end):
        # type: (Any, int, int) -> None
        self.check_index_range(owner, start, end)
        self.get_storage(owner).size -= end - start


class StrategyWithStorage(AbstractStrategy):
    """A list of `_unwrap(element)`, in which new places hold `self.default_value()`."""

    def _wrap(self, stored):
        # type: (Any) -> Any
        raise NotImplementedError

    def _unwrap(self, value):
        # type: (Any) -> Any
        raise NotImplementedError

    def _initialize_storage(self, owner, size):
        # type: (Any, int) -> None
        self.set_storage(owner, [self._unwrap(self.default_value())] * size)

    @_unroll_safe
    def _convert_storage_from(self, owner, old):
        # type: (Any, Any) -> None
        self.set_storage(
            owner, [self._unwrap(old.fetch(owner, at)) for at in range(old.size(owner))]
        )

    def size(self, owner):
        # type: (Any) -> int
        return len(self.get_storage(owner))

    def fetch(self, owner, index):
        # type: (Any, int) -> Any
        self.check_index_fetch(owner, index)
        return self._wrap(self.get_storage(owner)[index])

    def store(self, owner, index, value):
        # type: (Any, int, Any) -> None
        self.check_index_store(owner, index)
        if self._check_can_handle(value):
            self.get_storage(owner)[index] = self._unwrap(value)
        else:
            self._cannot_handle_store(owner, index, value)

    @_unroll_safe
    def insert(self, owner, index, values):
        # type: (Any, int, list[Any]) -> None
        start = min(index, self.size(owner))
        held = self._count_held(values)
        for at in range(held):
            self.get_storage(owner).insert(start + at, self._unwrap(values[at]))
        if held < len(values):
            self._cannot_handle_insert(owner, start + held, values[held:])

    def delete(self, owner, start, end):
        # type: (Any, int, int) -> None
        self.check_index_range(owner, start, end)
        del self.get_storage(owner)[start:end]


class GenericStrategy(StrategyWithStorage):
    def _check_can_handle(self, value):
        # type: (Any) -> bool
        return True

    def _wrap(self, stored):
        # type: (Any) -> Any
        return stored

    def _unwrap(self, value):
        # type: (Any) -> Any
        return value


class WeakGenericStrategy(GenericStrategy):
    """An element that has died reads as the default."""

    def _wrap(self, stored):
        # type: (Any) -> Any
        value = stored()
        return self.default_value() if value is None else value

    def _unwrap(self, value):
        # type: (Any) -> Any
        return weakref.ref(value)


class SpecializedStrategy(StrategyWithStorage):
    """The class has `wrap` and `unwrap`."""

    def _wrap(self, stored):
        # type: (Any) -> Any
        return self.wrap(stored)

    def _unwrap(self, value):
        # type: (Any) -> Any
        return self.unwrap(value)


class SingleTypeStrategy(SpecializedStrategy):
    """It holds instances of `contained_type`."""

    def _check_can_handle(self, value):
        # type: (Any) -> bool
        return isinstance(value, self.contained_type)


class TaggingStrategy(SingleTypeStrategy):
    """It also holds `wrapped_tagged_value()`, as `unwrapped_tagged_value()`."""

    def _check_can_handle(self, value):
        # type: (Any) -> bool
        if isinstance(value, self.contained_type):
            return self.unwrap(value) != self.unwrapped_tagged_value()
        return value is self.wrapped_tagged_value()

    def _wrap(self, stored):
        # type: (Any) -> Any
        is_tag = stored == self.unwrapped_tagged_value()
        return self.wrapped_tagged_value() if is_tag else self.wrap(stored)

    def _unwrap(self, value):
        # type: (Any) -> Any
        is_tagged = value is self.wrapped_tagged_value()
        return self.unwrapped_tagged_value() if is_tagged else self.unwrap(value)


class UnsafeIndexingMixin(object):
    def check_index_fetch(self, owner, index):
        # type: (Any, int) -> None
        pass

    check_index_store = check_index_fetch

    def check_index_range(self, owner, start, end):
        # type: (Any, int, int) -> None
        pass


class SafeIndexingMixin(object):
    def check_index(self, owner, index):
        # type: (Any, Any, int) -> None
        if not 0 <= index < self.size(owner):
            raise IndexError

    check_index_fetch = check_index_store = check_index

    def check_index_range(self, owner, start, end):
        # type: (Any, Any, int, int) -> None
        if not 0 <= start <= end <= self.size(owner):
            raise IndexError
