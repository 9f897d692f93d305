"""Storage strategies.

A collection has a strategy and erased storage. A strategy is a class with `StrategyMetaclass` that
takes one of the mixins below through `import_from_mixin`, and has `strategy_factory()`. When it
cannot hold a value, the collection switches to the first of its generalisations that can.
"""

import sys
import weakref

from rpython._prelude.intrinsics import mark, per_site
from rpython.rlib.rerased import new_erasing_pair
from rpython.rlib.rstrategies.logger import Logger
from rpython.rlib.unroll import unrolling_iterable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

_unroll_safe = mark(_jit_unroll_safe_=True)


def make_accessors(strategy="strategy", storage="storage"):
    # type: (str, str) -> None
    """In the body of a collection's class, names the fields for its strategy and storage."""
    sys._getframe(1).f_locals.update(
        _get_strategy=lambda self: getattr(self, strategy),
        _set_strategy=lambda self, value: setattr(self, strategy, value),
        _get_storage=lambda self: getattr(self, storage),
        _set_storage=lambda self, value: setattr(self, storage, value),
    )


class StrategyMetaclass(type):
    """Gives each class its own way to erase its storage."""

    def __init__(cls, name, bases, members):
        # type: (str, tuple[type, ...], dict[str, Any]) -> None
        type.__init__(cls, name, bases, members)
        erase, unerase = new_erasing_pair(name)
        cls._is_strategy = cls._is_singleton = False
        cls._generalizations = cls._specializations = ()  # type: Any
        if not hasattr(cls, "generalized_strategy_for"):
            cls.generalized_strategy_for = _generalizer([])
        cls.get_storage = lambda self, owner: unerase(self.strategy_factory().get_storage(owner))
        cls.set_storage = lambda self, owner, storage: self.strategy_factory().set_storage(
            owner, erase(storage)
        )


def _generalizer(classes):
    # type: (list[Any]) -> Callable[[Any, Any], Any]
    candidates = unrolling_iterable(classes)

    def generalized_strategy_for(self, value):
        # type: (Any, Any) -> Any
        for candidate in candidates:
            if (
                self.strategy_factory()
                .strategy_singleton_instance(candidate)
                ._check_can_handle(value)
            ):
                return candidate
        raise ValueError("no generalisation of the strategy can hold the value")

    return generalized_strategy_for


def strategy(generalize=None, singleton=True):
    # type: (list[Any] | None, bool) -> Callable[[Any], Any]
    """Marks a class as a strategy. Unless it is a singleton, each collection gets an instance."""

    def decorate(cls):
        # type: (Any) -> Any
        cls._is_strategy, cls._is_singleton = True, singleton
        cls._generalizations = generalize
        if generalize:
            cls.generalized_strategy_for = _generalizer(generalize)
        for general in generalize or []:
            general._specializations = general._specializations + (cls,)
        return cls

    return decorate


def _descendants(cls):
    # type: (Any) -> list[Any]
    return [each for child in cls.__subclasses__() for each in [child] + _descendants(child)]


def _distance_to_general(cls, path=()):
    # type: (Any, tuple[type, ...]) -> int
    if cls in path:
        raise ValueError("%s is among its own generalisations" % cls.__name__)
    return max(
        [0] + [1 + _distance_to_general(each, path + (cls,)) for each in cls._generalizations or []]
    )


def _add_conversion(root, cls):
    # type: (type, Any) -> None
    """A strategy may have `_convert_storage_from_NAME`, for a faster way from the one so named."""
    name = "_convert_storage_from_" + cls.__name__
    setattr(root, name, lambda self, owner, old: self._convert_storage_from(owner, old))
    cls._convert_storage_to = lambda self, owner, new: getattr(new, name)(owner, self)


class StrategyFactory(object):
    def __init__(self, root_class, all_strategy_classes=None):
        # type: (type, list[Any] | None) -> None
        classes = _descendants(root_class) if all_strategy_classes is None else all_strategy_classes  # type: list[Any]
        self.logger = Logger()
        self._singletons = {}  # type: dict[type, Any]
        for cls in classes:
            _add_conversion(root_class, cls)
            if cls._is_strategy:
                self._singletons[cls] = self.instantiate_strategy(cls)
        chosen = [cls for cls in classes if cls._is_strategy]
        self.strategies = sorted(chosen, key=lambda cls: -_distance_to_general(cls))

    def _freeze_(self):
        # type: () -> bool
        return True

    def decorate_strategies(self, transitions):
        # type: (dict[type, list[type]]) -> None
        """Instead of `@strategy`: maps each strategy to its generalisations."""
        for cls in transitions:
            strategy(transitions[cls])(cls)

    @mark(_elidable_function_=True)
    def strategy_singleton_instance(self, cls):
        # type: (Any) -> Any
        return self._singletons[cls]

    def instantiate_strategy(self, cls, owner=None, initial_size=0):
        # type: (Any, Any, int) -> Any
        return cls()

    def _install(self, owner, cls, size):
        # type: (Any, Any, int) -> Any
        if cls._is_singleton:
            new = self.strategy_singleton_instance(cls)
        else:
            new = self.instantiate_strategy(cls, owner, size)
        self.set_strategy(owner, new)
        return new

    def set_initial_strategy(self, owner, cls, size, elements=None):
        # type: (Any, Any, int, list[Any] | None) -> Any
        assert self.get_strategy(owner) is None
        new = self._install(owner, cls, size)
        new._initialize_storage(owner, size)
        if elements:
            new.store_all(owner, elements)
        new.strategy_switched(owner)
        self.log(owner, new, None, elements[0] if elements else None)
        return new

    def switch_strategy(self, owner, cls, new_element=None):
        # type: (Any, Any, Any) -> Any
        old = self.get_strategy(owner)
        new = self._install(owner, cls, 0 if cls._is_singleton else old.size(owner))
        old._convert_storage_to(owner, new)
        new.strategy_switched(owner)
        self.log(owner, new, old, new_element)
        return new

    @_unroll_safe
    def strategy_type_for(self, objects):
        # type: (list[Any]) -> Any
        """The most special strategy that can hold them all."""
        for cls in self.strategies:
            candidate = self.strategy_singleton_instance(cls)
            held = 0
            while held < len(objects) and candidate._check_can_handle(objects[held]):
                held += 1
            if held == len(objects):
                return cls
        raise ValueError("no strategy can hold the objects")

    def log(self, owner, new, old=None, new_element=None):
        # type: (Any, Any, Any, Any) -> None
        if self.logger.active:
            self.logger.log(
                self.log_string_for_object(new),
                new.size(owner),
                "Created" if old is None else "Switched",
                self.log_string_for_object(old),
                "",
                self.log_string_for_object(new_element),
            )

    @per_site
    def log_string_for_object(self, thing):
        # type: (Any) -> str
        return "" if thing is None else thing.__class__.__name__

    @per_site
    def get_storage(self, owner):
        # type: (Any) -> Any
        return owner._get_storage()

    @per_site
    def set_storage(self, owner, storage):
        # type: (Any, Any) -> None
        owner._set_storage(storage)

    def get_strategy(self, owner):
        # type: (Any) -> Any
        return owner._get_strategy()

    def set_strategy(self, owner, new):
        # type: (Any, Any) -> None
        owner._set_strategy(new)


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
